// Package compiler turns JavaScript and TypeScript into images. Its packages read in order:
// frontend, lower (with resolve), passes over ssa, then bytecode and image. docs/compiler.md has
// the design.
package compiler

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"slices"

	"github.com/grafana/sobek/file"

	"github.com/kiln/kiln/compiler/aot"
	"github.com/kiln/kiln/compiler/bytecode"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/lower"
	"github.com/kiln/kiln/compiler/passes"
	"github.com/kiln/kiln/compiler/ssa"
)

// Options change how a program is compiled. The zero value compiles a module, optimised.
type Options struct {
	// Script makes top-level var and function declarations globals, and has the main function
	// return the completion value.
	Script bool
	// Eval is Script, with globals that can be deleted.
	Eval bool
	// NoOptimize runs only the passes that are needed.
	NoOptimize bool
	// Verify checks the intermediate form after every pass.
	Verify bool
	// Dump receives the intermediate form after the pass named DumpAfter, or after "all".
	Dump      io.Writer
	DumpAfter string
}

// CompileFile compiles the program at path, with all that it imports.
func CompileFile(path string, options Options) (*image.Image, error) {
	unit, err := frontend.LoadFile(path, frontend.Options{Script: options.Script || options.Eval})
	if err != nil {
		return nil, err
	}
	return CompileUnit(unit, options)
}

// CompileSource compiles source as if it were the file of that name.
func CompileSource(name string, source []byte, options Options) (*image.Image, error) {
	unit, err := frontend.LoadSource(name, source, frontend.Options{Script: options.Script || options.Eval})
	if err != nil {
		return nil, err
	}
	return CompileUnit(unit, options)
}

// CompileUnit compiles what the front end has loaded.
func CompileUnit(unit *frontend.Unit, options Options) (img *image.Image, err error) {
	defer recoverBug(&err)
	program, err := lowerUnit(unit, options)
	if err != nil {
		return nil, err
	}
	img, _, err = generate(unit, program, options.passes())
	return img, err
}

// MachineOptions say what becomes machine code.
type MachineOptions struct {
	// Everything includes the code that runs only once, which is otherwise left as bytecode.
	Everything bool
	// Checking has the code count the guards that fail.
	Checking bool
	// Profile, if not nil, is what a run of the same source saw. Code that never ran stays bytecode.
	Profile map[ssa.Site]*ssa.Sighting
	// StartUp, if not nil, is what a snapshot holds. Code that only start-up runs stays bytecode.
	StartUp *ssa.StartUp
	Budget  ssa.Budget
	// Ceiling, if not 0, is the budget of a program that has none, and whose code is estimated to be larger.
	Ceiling int
}

// Compiled is an image and its machine code.
type Compiled struct {
	*aot.Program
	// CacheBytes is the RAM of the inline caches.
	CacheBytes int
	// Limited is true if the ceiling left some code out.
	Limited bool
	// Estimates are by the function's index, if there was a budget.
	Estimates []Estimate
}

// Estimate is what a function's machine code was expected to take and to save.
type Estimate struct {
	Name ssa.FuncName
	ssa.Estimate
}

// CompileAhead compiles to an image and to C. The image also runs without the C.
func CompileAhead(unit *frontend.Unit, options Options, machine MachineOptions) (compiled *Compiled, err error) {
	defer recoverBug(&err)
	program, err := lowerUnit(unit, options)
	if err != nil {
		return nil, err
	}
	program.Guide = ssa.Guide{Profile: machine.Profile, StartUp: machine.StartUp, Budget: machine.Budget, PlaceOf: placesOf(unit, program)}
	steps := options.passes()
	steps.MachineCode, steps.Everything = true, machine.Everything
	img, listings, err := generate(unit, program, steps)
	if err != nil {
		return nil, err
	}
	if machine.Budget.Bytes == 0 && machine.Ceiling > 0 && passes.EstimateBytes(program) > machine.Ceiling {
		machine.Budget.Bytes = machine.Ceiling
		if compiled, err = CompileAhead(unit, options, machine); err == nil {
			compiled.Limited = true
		}
		return compiled, err
	}
	statics := img.Statics
	translated, err := aot.Translate(program, img, listings, machine.Checking)
	if err != nil {
		return nil, err
	}
	compiled = &Compiled{Program: translated, CacheBytes: 4 * (img.Statics - statics)}
	if machine.Budget.Bytes > 0 {
		for _, listing := range listings {
			compiled.Estimates = append(compiled.Estimates, Estimate{program.Guide.NameOf(listing.Source), listing.Source.Estimate})
		}
	}
	return compiled, nil
}

// recoverBug lets a program that embeds the engine, and compiles whatever reaches eval, outlive a bug here.
func recoverBug(err *error) {
	if reason := recover(); reason != nil {
		*err = fmt.Errorf("internal error in the compiler: %v\n%s", reason, debug.Stack())
	}
}

func lowerUnit(unit *frontend.Unit, options Options) (*ssa.Program, error) {
	if unit.Script {
		return lower.Script(unit, options.Eval)
	}
	return lower.Module(unit)
}

func (o Options) passes() passes.Options {
	return passes.Options{NoOptimize: o.NoOptimize, Verify: o.Verify, Dump: o.Dump, DumpAfter: o.DumpAfter}
}

// Library is the part of the standard library that is written in TypeScript.
type Library struct {
	// Image has a main function that does nothing.
	Image *image.Image
	// Exports has the index of each exported function.
	Exports map[string]int
}

// CompileLibrary compiles the modules in library. A free name in them is one of constants, an
// intrinsic, or else an image.External.
func CompileLibrary(library fs.FS, constants map[string]int32) (*Library, error) {
	unit, err := frontend.LoadLibrary(library)
	if err != nil {
		return nil, err
	}
	program, err := lower.Library(unit, constants)
	if err != nil {
		return nil, err
	}
	img, listings, err := generate(unit, program, passes.Options{Verify: true})
	if err != nil {
		return nil, err
	}
	exports := make(map[string]int)
	for name, f := range program.Exports {
		exports[name] = slices.IndexFunc(listings, func(l bytecode.Listing) bool { return l.Source == f })
	}
	return &Library{img, exports}, nil
}

func generate(unit *frontend.Unit, program *ssa.Program, options passes.Options) (*image.Image, []bytecode.Listing, error) {
	if err := passes.Run(program, options); err != nil {
		return nil, nil, err
	}
	img, listings, err := bytecode.Generate(program)
	if limit, ok := errors.AsType[*bytecode.LimitError](err); ok {
		err = unit.Errorf(file.Idx(limit.Offset), "%s", limit)
	}
	return img, listings, err
}
