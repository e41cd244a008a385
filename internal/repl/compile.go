package repl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/parser"
	"github.com/grafana/sobek/token"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/resolve"
)

// An entry is compiled as a module, so that it can import and await. What it declares is then turned into
// properties of the global object, which is all that one image shares with the next.

const (
	// sourceName has the extension that lets an entry be TypeScript.
	sourceName = "repl.ts"
	// exportPrefix marks the exports that keep an entry's names in use, and tell what the bundler calls them.
	exportPrefix = "__kilnRepl_"
)

// errIncomplete says that more lines may make an entry whole.
var errIncomplete = errors.New("the input ends in the middle of a statement")

// outline is what an entry declares at its top level.
type outline struct {
	names              []string
	constant, imported map[string]bool
	endsWithValue      bool
}

// compile gives an image that runs an entry and prints its value.
func compile(entry string) ([]byte, error) {
	found, err := outlineOf(entry)
	// At a prompt, {a: 1} is an object and not a block.
	if trimmed := strings.TrimSpace(entry); strings.HasPrefix(trimmed, "{") {
		if object, objectError := outlineOf("(" + trimmed + "\n)"); objectError == nil {
			entry, found, err = "("+trimmed+"\n)", object, nil
		} else if _, openError := outlineOf("(" + trimmed); err != nil && errors.Is(openError, errIncomplete) {
			err = openError
		}
	}
	if errors.Is(err, errIncomplete) {
		return nil, err
	}
	if err == nil {
		entry += found.suffix()
	}
	// The front end words a mistake better.
	unit, loadError := frontend.LoadSource(sourceName, []byte(entry), frontend.Options{Script: true})
	if loadError != nil {
		return nil, loadError
	} else if err != nil {
		return nil, err
	}
	found.rewrite(unit)
	compiled, err := compiler.CompileUnit(unit, compiler.Options{})
	if err != nil {
		return nil, err
	}
	return compiled.Encode()
}

func outlineOf(entry string) (outline, error) {
	o := outline{constant: map[string]bool{}, imported: map[string]bool{}}
	result := api.Transform(entry+"\n", api.TransformOptions{
		Loader: api.LoaderTS, Target: api.ES2023, LogLevel: api.LogLevelSilent,
		TsconfigRaw: `{"compilerOptions": {"verbatimModuleSyntax": true}}`,
	})
	if len(result.Errors) > 0 {
		return o, classify(entry, result.Errors[0])
	}
	program, err := parser.ParseFile(nil, sourceName, result.Code, parser.IgnoreRegExpErrors, parser.IsModule, parser.WithDisableSourceMaps)
	if err != nil {
		return o, err
	}
	add := func(id *ast.Identifier) { o.names = append(o.names, id.Name.String()) }
	resolve.VarNames(program.DeclarationList, add)
	for _, statement := range program.Body {
		o.endsWithValue = isExpression(statement)
		for _, name := range importedNames(statement) {
			o.names, o.imported[name] = append(o.names, name), true
		}
		one := []ast.Statement{withoutExport(statement)}
		resolve.LexicalNames(one, func(id *ast.Identifier, kind resolve.Kind) {
			if id != nil {
				add(id)
				o.constant[id.Name.String()] = kind == resolve.Const
			}
		})
		for _, function := range resolve.Functions(one) {
			add(function.Name)
		}
	}
	slices.Sort(o.names)
	o.names = slices.Compact(o.names)
	return o, nil
}

// classify takes a mistake on the empty line after an entry for a sign that there is more to come.
func classify(entry string, message api.Message) error {
	if at := message.Location; at != nil && at.Line > strings.Count(entry, "\n")+1 {
		return errIncomplete
	}
	return errors.New(message.Text)
}

func isExpression(statement ast.Statement) bool {
	_, is := statement.(*ast.ExpressionStatement)
	return is
}

func withoutExport(statement ast.Statement) ast.Statement {
	export, ok := statement.(*ast.ExportDeclaration)
	switch {
	case !ok || export.IsDefault:
	case export.LexicalDeclaration != nil:
		return export.LexicalDeclaration
	case export.ClassDeclaration != nil:
		return export.ClassDeclaration
	case export.HoistableDeclaration != nil:
		return export.HoistableDeclaration.FunctionDeclaration
	}
	return statement
}

func importedNames(statement ast.Statement) (names []string) {
	declaration, ok := statement.(*ast.ImportDeclaration)
	if !ok || declaration.ImportClause == nil {
		return nil
	}
	clause := declaration.ImportClause
	if clause.ImportedDefaultBinding != nil {
		names = append(names, clause.ImportedDefaultBinding.Name.String())
	}
	if clause.NameSpaceImport != nil {
		names = append(names, clause.NameSpaceImport.ImportedBinding.String())
	}
	if clause.NamedImports != nil {
		for _, named := range clause.NamedImports.ImportsList {
			if named.Alias != "" {
				names = append(names, named.Alias.String())
			} else {
				names = append(names, named.IdentifierName.String())
			}
		}
	}
	return names
}

// The statements that suffix has for each name.
const (
	asVariable = iota
	asView
	asConstant
	statementsForName
)

// suffix follows the entry's own text, so that positions hold. rewrite picks from its statements, and
// moves them to where they belong.
func (o outline) suffix() string {
	var text strings.Builder
	text.WriteString("\n;globalThis._ = null;\n")
	text.WriteString(`globalThis.console.log("%O", globalThis._);` + "\n")
	for _, name := range o.names {
		define := fmt.Sprintf("globalThis.Object.defineProperty(globalThis, %q, ", name)
		fmt.Fprintf(&text, "%s{ writable: true, configurable: true });\n", define)
		fmt.Fprintf(&text, "%s{ get: () => %s, configurable: true });\n", define, name)
		fmt.Fprintf(&text, "%s{ writable: false });\n", define)
		fmt.Fprintf(&text, "export { %s as %s%[1]s };\n", name, exportPrefix)
	}
	return text.String()
}

func (o outline) rewrite(unit *frontend.Unit) {
	program := unit.Program
	// After the suffix, the bundler declares the var statements of inner blocks.
	last := len(program.Body) - 1
	for !isExpression(program.Body[last]) {
		last--
	}
	end := last - 1 - statementsForName*len(o.names)
	body, keep, show, definitions := program.Body[:end], program.Body[end], program.Body[end+1], program.Body[end+2:]

	var before, after []ast.Statement
	global := map[string]bool{}
	for i, name := range o.names {
		define := definitions[i*statementsForName:]
		// An import is a view of its module's variable. So is a name that the bundler had to change.
		if o.imported[name] || !slices.Contains(unit.Exports, frontend.Export{Name: exportPrefix + name, Local: name}) {
			after = append(after, define[asView])
			continue
		}
		global[name], before = true, append(before, define[asVariable])
		if o.constant[name] {
			after = append(after, define[asConstant])
		}
	}
	isGlobal := func(bindings []*ast.Binding) (found bool) {
		for _, binding := range bindings {
			resolve.BoundNames(binding.Target, func(id *ast.Identifier) { found = found || global[id.Name.String()] })
		}
		return found
	}

	// A var statement whose names are declared nowhere assigns to globals.
	program.DeclarationList = slices.DeleteFunc(program.DeclarationList, func(declaration *ast.VariableDeclaration) bool {
		return isGlobal(declaration.List)
	})
	assignment := func(name *ast.Identifier, value ast.Expression) ast.Statement {
		return &ast.VariableStatement{Var: name.Idx, List: []*ast.Binding{{Target: name, Initializer: value}}}
	}
	var rest []ast.Statement
	for _, statement := range body {
		switch declaration := statement.(type) {
		case *ast.LexicalDeclaration:
			if isGlobal(declaration.List) {
				for _, binding := range declaration.List {
					if binding.Initializer == nil {
						binding.Initializer = &ast.UnaryExpression{Operator: token.VOID, Idx: declaration.Idx, Operand: &ast.NullLiteral{Idx: declaration.Idx}}
					}
				}
				statement = &ast.VariableStatement{Var: declaration.Idx, List: declaration.List}
			}
		case *ast.ClassDeclaration:
			if name := declaration.Class.Name; global[name.Name.String()] {
				statement = assignment(name, declaration.Class)
			}
		case *ast.FunctionDeclaration:
			if name := declaration.Function.Name; global[name.Name.String()] {
				// Without a name of its own, it finds itself through the global, which may be replaced.
				declaration.Function.Name = nil
				before = append(before, assignment(name, declaration.Function))
				continue
			}
		}
		rest = append(rest, statement)
	}

	if o.endsWithValue && len(rest) > 0 {
		if value, ok := rest[len(rest)-1].(*ast.ExpressionStatement); ok {
			keep.(*ast.ExpressionStatement).Expression.(*ast.AssignExpression).Right = value.Expression
			rest[len(rest)-1], after = keep, append(after, show)
		}
	}
	program.Body, unit.Script, unit.Exports = slices.Concat(before, rest, after), false, nil
}
