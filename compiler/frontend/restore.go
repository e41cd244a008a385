package frontend

import (
	"slices"
	"strings"
	"unicode"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
	"github.com/grafana/sobek/unistring"
)

// Name is what a binding was called before bundling, which is the name of a function that it
// declares or is given. An anonymous default export is called "default".
func (u *Unit) Name(id *ast.Identifier) string {
	name := id.Name.String()
	if u.origins == nil {
		return name
	}
	found := u.origins.at(id.Idx)
	if found == nil {
		return name
	}
	if found.name != 0 {
		name = strings.TrimPrefix(u.origins.names[found.name-1], "#")
	}
	written, _ := nextWord(found.text())
	switch {
	case name == written:
	case name == "_"+written:
		// A class that mentions itself is given this second name.
		return written
	case strings.HasSuffix(name, "_default"):
		return "default"
	}
	return name
}

// nextWord splits off the identifier or keyword that follows any spaces and comments.
func nextWord(text string) (word, rest string) {
	for {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		if strings.HasPrefix(text, "//") {
			_, text, _ = strings.Cut(text, "\n")
		} else if strings.HasPrefix(text, "/*") {
			_, text, _ = strings.Cut(text[2:], "*/")
		} else {
			break
		}
	}
	rest = strings.TrimLeftFunc(text, func(point rune) bool {
		return point == '_' || point == '$' || unicode.In(point, unicode.L, unicode.N, unicode.M)
	})
	return text[:len(text)-len(rest)], rest
}

// writtenKeyword is what the declaration that became this var started with.
func (u *Unit) writtenKeyword(statement *ast.VariableStatement) string {
	found := u.origins.at(statement.Var)
	if found == nil || u.origins.at(statement.List[0].Target.Idx0()) == nil {
		// The bundler made it up.
		return "var"
	}
	word, rest := nextWord(found.text())
	for word == "export" || word == "abstract" {
		word, rest = nextWord(rest)
	}
	if following, _ := nextWord(rest); word == "const" && following == "enum" {
		return following
	}
	return word
}

// restoreDeclarations undoes the bundler's change of every top-level let, const and class into a
// var, so that using one too early is an error again.
func (u *Unit) restoreDeclarations() {
	restored := map[*ast.Binding]bool{}
	beforeLazyModule := false
	for index, statement := range slices.Backward(u.Program.Body) {
		statement, ok := statement.(*ast.VariableStatement)
		if !ok {
			continue
		}
		// A module that starts on demand has all of its variables hoisted into one var.
		hoisted := beforeLazyModule && statement.List[0].Initializer == nil
		beforeLazyModule = isLazyModule(statement)
		kind := token.LET
		switch keyword := u.writtenKeyword(statement); {
		case hoisted:
			continue
		case keyword == "const":
			kind = token.CONST
		case keyword != "let" && keyword != "class" && keyword != "default":
			continue
		}
		u.Program.Body[index] = &ast.LexicalDeclaration{Idx: statement.Var, Token: kind, List: statement.List}
		restored[statement.List[0]] = true
	}
	u.forgetVariables(restored)
}

func isLazyModule(statement *ast.VariableStatement) bool {
	call, ok := statement.List[0].Initializer.(*ast.CallExpression)
	return ok && isNamed(call.Callee, "__esm")
}

// forgetVariables takes declarations out of the parser's index of them, by their first bindings.
func (u *Unit) forgetVariables(first map[*ast.Binding]bool) {
	u.Program.DeclarationList = slices.DeleteFunc(u.Program.DeclarationList, func(declaration *ast.VariableDeclaration) bool {
		return first[declaration.List[0]]
	})
}

// withModuleNamespaces extends the bundler's helper that fills in a namespace object. It adds no line,
// so the source map holds.
func withModuleNamespaces(bundle string) string {
	const helper = `var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });`
	addition := ` __defProp(Object.setPrototypeOf(target, null), Symbol.toStringTag, { value: "Module" });`
	// What `export *` takes from CommonJS is added later.
	if !strings.Contains(bundle, "\nvar __reExport = ") {
		addition += " Object.preventExtensions(target);"
	}
	return strings.Replace(bundle, helper, helper+addition, 1)
}

// deferImports makes import() of a module with top-level await start it in a job, as for any other
// module. The bundler writes init().then(...), which becomes Promise.resolve().then(init).then(...).
func (u *Unit) deferImports() {
	if !strings.Contains(u.parsed.text, "__esm({\n  async ") {
		return
	}
	walk(u.Program.Body, func(node ast.Node) {
		then, ok := node.(*ast.DotExpression)
		if !ok || then.Identifier.Name != "then" {
			return
		}
		start, ok := then.Left.(*ast.CallExpression)
		if !ok {
			return
		}
		init, ok := start.Callee.(*ast.Identifier)
		if !ok || !strings.HasPrefix(init.Name.String(), "init_") {
			return
		}
		if source, offset := u.locate(init.Idx); !strings.HasPrefix(source.text[offset:], "import") {
			return
		}
		method := func(object ast.Expression, name unistring.String, arguments ...ast.Expression) ast.Expression {
			callee := &ast.DotExpression{Left: object, Identifier: ast.Identifier{Name: name, Idx: init.Idx}}
			return &ast.CallExpression{Callee: callee, LeftParenthesis: init.Idx, ArgumentList: arguments, RightParenthesis: init.Idx}
		}
		then.Left = method(method(&ast.Identifier{Name: "Promise", Idx: init.Idx}, "resolve"), "then", init)
	})
}

// takeExports moves a bundle's export statements out of its tree. There are two forms: a list, and
// the default export of a CommonJS entry file.
func (u *Unit) takeExports() error {
	var body []ast.Statement
	for _, statement := range u.Program.Body {
		export, ok := statement.(*ast.ExportDeclaration)
		switch {
		case !ok:
			body = append(body, statement)
		case export.ExportFromClause != nil:
			return u.Errorf(export.Idx, "export * cannot be used with a module in ROM; name its exports")
		case export.AssignExpression != nil:
			// No program can declare this name.
			binding := &ast.Binding{Target: &ast.Identifier{Name: "default", Idx: export.Idx}, Initializer: export.AssignExpression}
			body = append(body, &ast.LexicalDeclaration{Idx: export.Idx, Token: token.CONST, List: []*ast.Binding{binding}})
			u.Exports = append(u.Exports, Export{Name: "default", Local: "default"})
		case export.NamedExports != nil:
			for _, specifier := range export.NamedExports.ExportsList {
				entry := Export{Name: specifier.Alias.String(), Local: specifier.IdentifierName.String()}
				if entry.Name == "" {
					entry.Name = entry.Local
				}
				u.Exports = append(u.Exports, entry)
			}
		}
	}
	u.Program.Body, u.Program.ExportEntries = body, nil
	return nil
}
