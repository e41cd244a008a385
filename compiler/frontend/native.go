package frontend

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
	"github.com/grafana/sobek/unistring"
)

// A Unit calls these free names for what only the device has.
const (
	// ImportNative takes a module's specifier, and optionally the name of one export.
	ImportNative = "__kilnImportNative"
	// ImportEnvironment gives import.meta.env.
	ImportEnvironment = "__kilnImportEnvironment"
)

const nativeNamespace = "native-module"

// deviceModule matches the specifiers of modules that the device has, and the bundle does not.
var deviceModule = regexp.MustCompile("^(kiln|embedded|native):")

// routeNativeModules leaves their import statements in the bundle, for bindNativeImports. Only import()
// and require get a wrapper, which costs RAM.
func routeNativeModules(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: deviceModule.String()}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		if args.Kind == api.ResolveJSImportStatement {
			return api.OnResolveResult{Path: args.Path, External: true}, nil
		}
		return api.OnResolveResult{Path: args.Path, Namespace: nativeNamespace}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: "^", Namespace: nativeNamespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		contents := fmt.Sprintf("module.exports = %s(%q);", ImportNative, args.Path)
		return api.OnLoadResult{Contents: &contents}, nil
	})
}

var importMeta = regexp.MustCompile(`(?m)^( *(?:var )?import_meta\d* = )\{\};$`)

// withEnvironment fills the object that the bundler makes for import.meta. It adds no line, so the
// source map holds.
func withEnvironment(bundle string) string {
	if !strings.Contains(bundle, "import_meta") {
		return bundle
	}
	return importMeta.ReplaceAllString(bundle, "${1}{ get env() { return "+ImportEnvironment+"(); } };")
}

// bindNativeImports turns the import statements that bundling left into constants, before all else.
func (u *Unit) bindNativeImports() error {
	var imports, rest []ast.Statement
	for _, statement := range u.Program.Body {
		declaration, ok := statement.(*ast.ImportDeclaration)
		if !ok {
			rest = append(rest, statement)
			continue
		}
		at, specifier := declaration.Idx, declaration.ModuleSpecifier
		if declaration.FromClause != nil {
			specifier = declaration.FromClause.ModuleSpecifier
		}
		if !deviceModule.MatchString(specifier.String()) {
			return u.Errorf(at, "cannot import %q: a program is made of local files", specifier)
		}
		call := func(name ...unistring.String) ast.Expression {
			call := &ast.CallExpression{Callee: &ast.Identifier{Name: ImportNative, Idx: at}, LeftParenthesis: at, RightParenthesis: at}
			for _, text := range append([]unistring.String{specifier}, name...) {
				call.ArgumentList = append(call.ArgumentList, &ast.StringLiteral{Idx: at, Value: text})
			}
			return call
		}
		bind := func(local unistring.String, value ast.Expression) {
			binding := &ast.Binding{Target: &ast.Identifier{Name: local, Idx: at}, Initializer: value}
			imports = append(imports, &ast.LexicalDeclaration{Idx: at, Token: token.CONST, List: []*ast.Binding{binding}})
		}
		clause := declaration.ImportClause
		if clause == nil {
			imports = append(imports, &ast.ExpressionStatement{Expression: call()})
			continue
		}
		if clause.ImportedDefaultBinding != nil {
			bind(clause.ImportedDefaultBinding.Name, call("default"))
		}
		if clause.NameSpaceImport != nil {
			bind(clause.NameSpaceImport.ImportedBinding, call())
		}
		if clause.NamedImports != nil {
			for _, named := range clause.NamedImports.ImportsList {
				local := named.Alias
				if local == "" {
					local = named.IdentifierName
				}
				bind(local, call(named.IdentifierName))
			}
		}
	}
	u.Program.Body, u.Program.ImportEntries = append(imports, rest...), nil
	return nil
}
