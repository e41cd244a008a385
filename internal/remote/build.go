// Package remote does what the commands do to a device, over package link.
package remote

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/grafana/sobek/ast"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/project"
)

// DefaultHeap is the heap of an app on a device, if nothing states one.
const DefaultHeap = 48 << 10

// Program is an app that is ready to be signed.
type Program struct {
	App apps.Config
	// Imports are the ROM's modules without which it cannot start. They are not known for a .kbc file.
	Imports []string
	// Files are the absolute paths of its sources.
	Files []string
}

// Build compiles a project's entry.
func Build(p project.Project) (built Program, err error) {
	built.App = p.App
	built.App.Heap = cmp.Or(p.App.Heap, DefaultHeap)
	if strings.EqualFold(filepath.Ext(p.Entry), ".kbc") {
		path, _ := filepath.Abs(p.Entry) // Load fails too without a working directory.
		built.Files = []string{path}
		built.App.Image, err = program.Load(p.Entry, compiler.Options{})
		return built, err
	}
	unit, err := frontend.LoadFile(p.Entry, frontend.Options{})
	if err != nil {
		return built, err
	}
	built.Imports, built.Files = importsOf(unit), unit.Files
	compiled, err := compiler.CompileUnit(unit, compiler.Options{})
	if err == nil {
		built.App.Image, err = compiled.Encode()
	}
	return built, err
}

// importsOf reads the statements into which the front end turns imports, and with which a unit starts.
func importsOf(unit *frontend.Unit) (modules []string) {
	for _, statement := range unit.Program.Body {
		var value ast.Expression
		switch statement := statement.(type) {
		case *ast.LexicalDeclaration:
			value = statement.List[0].Initializer
		case *ast.ExpressionStatement:
			value = statement.Expression
		}
		call, ok := value.(*ast.CallExpression)
		if !ok || len(call.ArgumentList) == 0 {
			break
		}
		callee, _ := call.Callee.(*ast.Identifier)
		specifier, _ := call.ArgumentList[0].(*ast.StringLiteral)
		if callee == nil || callee.Name != frontend.ImportNative || specifier == nil {
			break
		}
		modules = append(modules, specifier.Value.String())
	}
	return modules
}
