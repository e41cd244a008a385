// Package remote does what the commands do to a device, over package link.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/grafana/sobek/ast"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/native"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/snapshot"
)

// DefaultHeap is the heap of an app on a device, if nothing states one.
const DefaultHeap = 48 << 10

// Program is an app that is ready to be signed.
type Program struct {
	App apps.Config
	// Imports are the ROM's modules without which it cannot start. Files are the absolute paths of its
	// sources. Neither is known for a .kbc file.
	Imports, Files []string
	// Code, if not nil, is the machine code that a firmware may have for it.
	Code *machinecode.Code
}

// Compile makes the image of a project's entry. If the project wants a snapshot, its start-up prints to log.
// Source that has been edited since its profile has no machine code in any firmware, so it gets a note
// in log and a plain image.
func Compile(ctx context.Context, p project.Project, log io.Writer) (Program, error) {
	built, err := CompileForFirmware(ctx, p, log)
	if !errors.Is(err, program.ErrProfile) {
		return built, err
	}
	if log != nil {
		_, _ = fmt.Fprintf(log, "%v\nThe app will run as bytecode.\n", err) // It is only a note.
	}
	p.Machine = machinecode.Settings{}
	return CompileForFirmware(ctx, p, log)
}

// CompileForFirmware is Compile without that allowance.
func CompileForFirmware(ctx context.Context, p project.Project, log io.Writer) (built Program, err error) {
	built.App = p.App
	built.App.Heap = cmp.Or(p.App.Heap, DefaultHeap)
	recipe := program.Recipe{Loaded: func(unit *frontend.Unit) { built.Imports, built.Files = importsOf(unit), unit.Files }}
	if p.Machine.On() {
		// The image must be the same from every folder of the project.
		recipe.Machine, recipe.Root, recipe.Notes = p.Machine, p.Folder, log
	}
	if p.Snapshot {
		recipe.Snapshot = &snapshot.Options{Stdout: log, Stderr: log}
		if p.Native != "" {
			if recipe.Snapshot.Native, err = native.Build(ctx, p.Native, run.Host); err != nil {
				return built, err
			}
		}
	}
	made, err := recipe.Make(ctx, p.Entry)
	built.App.Image, built.Code = made.Image, made.Code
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
