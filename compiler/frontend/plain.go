package frontend

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/parser"
	"github.com/grafana/sobek/token"
)

// need is why a JavaScript file cannot be compiled as it is written.
type need int

const (
	needsNothing need = iota
	needsBundler
	needsCommonJS
)

// loadPlain parses a file as it is written, or says what it needs instead. A file that may be a module
// is one, which keeps its variables to itself, unless only a script makes sense of it.
func loadPlain(entry *source, options Options) (*Unit, need, error) {
	// Old programs write "\033". It has one meaning, so only code that asks for strictness is refused.
	allowOctal := !options.Script && !strings.Contains(entry.text, "use strict")
	unit, needs, err := loadPlainAs(entry, options, allowOctal)
	if options.Script || needs != needsNothing || extension(entry.name) == ".mjs" || err == nil && !usesOuterThis(unit.Program) {
		return unit, needs, err
	}
	script, _, _ := loadPlainAs(entry, Options{Script: true}, allowOctal)
	if script == nil {
		return unit, needs, err
	}
	// Nobody asked for its completion value, which could be taken for a module's promise.
	end := idxOf(len(entry.text))
	nothing := &ast.UnaryExpression{Operator: token.VOID, Idx: end, Operand: &ast.NullLiteral{Idx: end}}
	script.Program.Body = append(script.Program.Body, &ast.ExpressionStatement{Expression: nothing})
	return script, needsNothing, nil
}

// usesOuterThis reports whether a program has a `this` outside all functions and classes.
func usesOuterThis(program *ast.Program) (found bool) {
	inspect(program.Body, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.ThisExpression:
			found = true
		case *ast.FunctionLiteral, *ast.ClassLiteral:
			return false
		}
		return !found
	})
	return found
}

func loadPlainAs(entry *source, options Options, allowOctal bool) (*Unit, need, error) {
	program, parseError := parse(entry, !options.Script)
	needs := needsNothing
	if parseError == nil {
		needs = whatItNeeds(program, entry.text, options)
	}
	if needs != needsNothing {
		return nil, needs, nil
	}

	wrapper := moduleWrapper
	if options.Script {
		wrapper = scriptWrapper
	}
	err := checkEarlyErrors(entry, wrapper, allowOctal)
	if err != nil && parseError == nil && options.Script && strings.Contains(entry.text, "await") {
		err = checkEarlyErrors(entry, functionWrapper, allowOctal)
	}
	switch {
	case err != nil:
		return nil, needsNothing, err
	case parseError == nil:
		return &Unit{Program: program, File: entry.name, Script: options.Script, parsed: entry}, needsNothing, nil
	case options.Script:
		return nil, needsNothing, parseError
	}
	// It is valid, in syntax that the parser lacks and esbuild lowers, such as decorators.
	return nil, needsBundler, nil
}

func parse(text *source, module bool) (program *ast.Program, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Error{Position: Position{File: text.path}, Message: fmt.Sprint("the parser failed: ", cause)}
		}
	}()
	options := []parser.Option{parser.WithDisableSourceMaps}
	if module {
		options = append(options, parser.IsModule)
	}
	program, err = parser.ParseFile(nil, text.name, text.text, parser.IgnoreRegExpErrors, options...)
	if list, ok := errors.AsType[parser.ErrorList](err); ok {
		return nil, text.errorAt(list[0].Offset, list[0].Message)
	}
	return program, err
}

// whatItNeeds looks for anything that reaches beyond the file. It goes by names alone: bundling a
// file that has an `exports` of its own does no harm.
func whatItNeeds(program *ast.Program, text string, options Options) need {
	if len(program.ImportEntries)+len(program.ExportEntries) > 0 {
		return needsBundler
	}
	needs := needsNothing
	if !strings.Contains(text, "import") && !strings.Contains(text, "require") && !strings.Contains(text, "exports") {
		return needs
	}
	walk(program.Body, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.DynamicImportExpression:
			needs = max(needs, needsBundler)
		case *ast.MetaProperty:
			if isNamed(node.Meta, "import") {
				needs = max(needs, needsBundler)
			}
		case *ast.CallExpression:
			if !options.Script && isNamed(node.Callee, "require") {
				needs = needsCommonJS
			}
		case *ast.DotExpression:
			if !options.Script && (isNamed(node.Left, "exports") || isNamed(node.Left, "module") && node.Identifier.Name == "exports") {
				needs = needsCommonJS
			}
		}
	})
	return needs
}

func isNamed(expression ast.Expression, name string) bool {
	identifier, ok := expression.(*ast.Identifier)
	return ok && identifier.Name.String() == name
}

// wrapper is text around a file that tells esbuild how to read it. The prefix is whole lines.
type wrapper struct{ prefix, suffix string }

var (
	moduleWrapper = wrapper{prefix: "export {};\n"}
	scriptWrapper = wrapper{prefix: "'use strict';\n"}
	// At the top level esbuild always takes await for a keyword, which in a script it is not.
	functionWrapper = wrapper{prefix: "'use strict'; function script() {\n", suffix: "\n}"}
)

func checkEarlyErrors(entry *source, around wrapper, allowOctal bool) error {
	result := api.Transform(around.prefix+entry.text+around.suffix, api.TransformOptions{
		LogLevel: api.LogLevelSilent, MinifyWhitespace: true, LegalComments: api.LegalCommentsNone,
	})
	if allowOctal {
		result.Errors = slices.DeleteFunc(result.Errors, func(message api.Message) bool {
			return strings.HasPrefix(message.Text, "Legacy octal escape sequences") && !strings.Contains(message.Text, "template")
		})
	}
	if len(result.Errors) == 0 {
		return nil
	}
	return convertMessage(result.Errors[0], func(location *api.Location) (*source, int) {
		line := location.Line - 1 - strings.Count(around.prefix, "\n")
		if line < 0 {
			return nil, 0
		}
		return entry, entry.lineStart(line) + location.Column
	})
}
