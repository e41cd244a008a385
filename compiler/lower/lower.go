// Package lower turns a syntax tree into the SSA form, in one walk. Every binding becomes an
// ssa.Variable; where each one lives is left to the passes.
package lower

import (
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/unistring"

	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/resolve"
	"github.com/kiln/kiln/compiler/ssa"
)

// Limits on nesting, which bound both the Go stack and the work for each jump or capture.
const (
	maxDepth   = 10000 // of statements and expressions
	maxRegions = 256   // of loops, labels and try statements in a function, and of functions
)

type lowerer struct {
	unit    *frontend.Unit
	program *ssa.Program
	scopes  resolve.Scopes
	// constants are the library's free names that stand for integers.
	constants map[string]int32
	privates  []map[unistring.String]*privateName
	main      *function
	*function
	offset file.Idx
	depth  int
}

// failure unwinds the walk.
type failure struct{ err error }

// Module lowers a program whose top-level bindings are its own.
func Module(unit *frontend.Unit) (*ssa.Program, error) {
	return run(unit, func(l *lowerer) {
		body := unit.Program.Body
		if unit.Program.HasTLA {
			l.fn.Flags = isa.FlagAsync
			l.coroutine = l.emit(ssa.Coroutine)
		}
		l.this = l.declareHidden("this", ssa.UndefinedValue)
		l.declareVars(unit.Program.DeclarationList)
		l.hoist(body)
		l.statements(body)
		l.end(ssa.Return, l.namespace())
	})
}

// Script lowers a program whose var and function declarations are globals, and which returns its
// completion value. The globals of eval code can be deleted, and with "use strict" it makes none.
func Script(unit *frontend.Unit, eval bool) (*ssa.Program, error) {
	return run(unit, func(l *lowerer) {
		body := unit.Program.Body
		l.program.Script = true
		l.completion = l.declareHidden("completion", ssa.UndefinedValue)
		if eval && saysUseStrict(body) {
			l.declareVars(unit.Program.DeclarationList)
			l.hoist(body)
		} else {
			l.declareLexicals(body)
			l.declareGlobals(ssa.BoolValue(eval))
		}
		l.statements(body)
		l.end(ssa.Return, l.load(l.completion))
	})
}

func (l *lowerer) declareGlobals(configurable *ssa.Value) {
	for _, literal := range resolve.Functions(l.unit.Program.Body) {
		closure := l.ordinaryFunction(literal, l.nameOf(literal.Name), false)
		l.runtime(isa.DeclareGlobalFunction, stringValue(literal.Name.Name), closure, configurable)
	}
	declared := make(map[unistring.String]bool)
	resolve.VarNames(l.unit.Program.DeclarationList, func(id *ast.Identifier) {
		if !declared[id.Name] {
			declared[id.Name] = true
			l.runtime(isa.DeclareGlobalVar, stringValue(id.Name), configurable)
		}
	})
}

// directive is the source of a statement that is only a string, without its quotes.
func directive(s ast.Statement) (string, bool) {
	if statement, ok := s.(*ast.ExpressionStatement); ok {
		if literal, ok := statement.Expression.(*ast.StringLiteral); ok {
			return strings.Trim(literal.Literal, `"'`), true
		}
	}
	return "", false
}

func saysUseStrict(body []ast.Statement) bool {
	for _, s := range body {
		if text, ok := directive(s); !ok || text == "use strict" {
			return ok
		}
	}
	return false
}

func run(unit *frontend.Unit, body func(*lowerer)) (program *ssa.Program, err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case failure:
			program, err = nil, reason.err
		default:
			panic(reason)
		}
	}()
	l := &lowerer{unit: unit, offset: 1}
	l.program = &ssa.Program{Locate: func(offset int) (string, int, int) {
		position := unit.Position(file.Idx(offset))
		return position.File, position.Line, position.Column
	}}
	l.inFunction(l.newFunc("", 0), &function{}, func() {
		l.main = l.function
		body(l)
	})
	return l.program, nil
}

// namespace is what a module gives to whoever runs it.
func (l *lowerer) namespace() *ssa.Value {
	if len(l.unit.Exports) == 0 {
		return ssa.UndefinedValue
	}
	entries := l.newList()
	for _, export := range l.unit.Exports {
		entries.add(ssa.StringValue(image.Text(export.Name)))
		entries.add(l.closure(l.newFunc("", 0), &function{}, func() {
			l.end(ssa.Return, l.identifier(&ast.Identifier{Name: unistring.NewFromString(export.Local), Idx: l.offset}))
		}))
	}
	return l.runtime(isa.MakeNamespace, entries.finish())
}

func (l *lowerer) fail(at file.Idx, format string, args ...any) {
	panic(failure{l.unit.Errorf(at, format, args...)})
}

// descend counts a level of the tree. The caller defers ascend.
func (l *lowerer) descend() {
	if l.depth++; l.depth > maxDepth {
		l.fail(l.offset, "the code is nested more than %d deep", maxDepth)
	}
}

func (l *lowerer) ascend() { l.depth-- }

func (l *lowerer) nameOf(id *ast.Identifier) image.Text { return image.Text(l.unit.Name(id)) }

func text(s unistring.String) image.Text {
	if units := s.AsUtf16(); units != nil {
		return image.FromUnits(units[1:])
	}
	return image.Text(s)
}

func stringValue(s unistring.String) *ssa.Value { return ssa.StringValue(text(s)) }
