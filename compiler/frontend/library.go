package frontend

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/grafana/sobek/ast"
)

const libraryNamespace = "library"

// library is the modules of LoadLibrary, by file name.
type library map[string]*source

// LoadLibrary bundles every .ts file at the root of files, .d.ts files aside, and exports all that
// they export. Enums are folded away, and free names are left as they are.
func LoadLibrary(files fs.FS) (*Unit, error) {
	names, err := fs.Glob(files, "*.ts")
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, ".d.ts") })
	modules := library{}
	var index strings.Builder
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		if modules[name], err = newSource(name, name, data); err != nil {
			return nil, err
		}
		fmt.Fprintf(&index, "export * from %q;\n", "./"+name)
	}
	if err := modules.checkExportsAreUnique(names); err != nil {
		return nil, err
	}

	options := buildOptions(os.TempDir(), func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "^"}, modules.resolve)
		build.OnLoad(api.OnLoadOptions{Filter: "^"}, modules.load)
	})
	options.Stdin = &api.StdinOptions{Contents: index.String()}
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return nil, convertMessage(result.Errors[0], locateBy(modules.find))
	}
	unit, err := readBundle(result, libraryNamespace, modules.find)
	if err != nil {
		return nil, err
	}
	unit.dropEnums()
	return unit, nil
}

func (l library) find(name string) *source { return l[strings.TrimPrefix(name, libraryNamespace+":")] }

func (l library) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	name := strings.TrimSuffix(strings.TrimSuffix(path.Clean(args.Path), ".js"), ".ts") + ".ts"
	if l[name] == nil {
		return api.OnResolveResult{}, fmt.Errorf("the library has no module %s", name)
	}
	return api.OnResolveResult{Path: name, Namespace: libraryNamespace}, nil
}

func (l library) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	contents := l[args.Path].text + moduleMarker
	return api.OnLoadResult{Contents: &contents, Loader: api.LoaderTS}, nil
}

// checkExportsAreUnique reports a name that `export *` would drop without a word.
func (l library) checkExportsAreUnique(names []string) error {
	declaration := regexp.MustCompile(`(?m)^export (?:async )?(?:function\*?|const|let|class) \*?([\w$]+)`)
	exporters := map[string]string{}
	for _, name := range names {
		module := l[name]
		for _, match := range declaration.FindAllStringSubmatchIndex(module.text, -1) {
			exported := module.text[match[2]:match[3]]
			if other := exporters[exported]; other != "" && other != name && exported != "enum" {
				return module.errorAt(match[2], fmt.Sprintf("%s exports %s too", other, exported))
			}
			exporters[exported] = name
		}
	}
	return nil
}

// dropEnums removes the objects that exported enums leave behind. Their members have been inlined.
func (u *Unit) dropEnums() {
	bindings, names := map[*ast.Binding]bool{}, map[string]bool{}
	u.Program.Body = slices.DeleteFunc(u.Program.Body, func(statement ast.Statement) bool {
		variable, ok := statement.(*ast.VariableStatement)
		if !ok || u.writtenKeyword(variable) != "enum" {
			return false
		}
		bindings[variable.List[0]] = true
		if name, ok := variable.List[0].Target.(*ast.Identifier); ok {
			names[name.Name.String()] = true
		}
		return true
	})
	u.forgetVariables(bindings)
	u.Exports = slices.DeleteFunc(u.Exports, func(export Export) bool { return names[export.Local] })
}
