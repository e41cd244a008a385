// Package remote does what the commands do to a device, over package link.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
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
	// sources. A .kbc file has none.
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
	recipe := program.Recipe{
		Loaded:   func(unit *frontend.Unit) { built.Files = unit.Files },
		Compiled: func(compiled *image.Image) { built.Imports = importsOf(compiled) },
	}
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

// importsOf reads the calls into which the compiler turns import statements. Those of import() lie
// outside the main function.
func importsOf(compiled *image.Image) (modules []string) {
	main := compiled.Functions[0]
	constants := map[int]int{} // The index of the one that was last loaded into each register.
	for pc := 0; pc < len(main.Code); {
		instruction, err := main.InstructionAt(pc)
		if err != nil {
			break // The device's verifier says what is wrong.
		}
		pc = instruction.Next
		operands, callee := instruction.Operands, 0
		switch instruction.Op {
		case isa.LoadConst, isa.LoadConstWide:
			constants[operands[1]] = main.Window + operands[0]
			continue
		case isa.CallConst1, isa.CallConst2:
			callee = main.Window + operands[0]
		case isa.Call1, isa.Call2:
			callee = constants[operands[0]]
		default:
			if last := len(operands) - 1; last >= 0 && instruction.Op.Info().Operands[last] == isa.Dst {
				delete(constants, operands[last])
			}
			continue
		}
		specifier, known := constants[operands[1]]
		if known && max(callee, specifier) < len(compiled.Strings)+len(compiled.Constants) &&
			compiled.Constant(callee) == image.RuntimeRef(isa.ImportNative) && compiled.Constant(specifier) == nil {
			modules = append(modules, string(compiled.Strings[compiled.Original(specifier)]))
		}
		delete(constants, operands[len(operands)-1])
	}
	return modules
}
