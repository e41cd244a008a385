// Package snapshot runs a module's top level at build time, and adds what it built to the image.
// docs/snapshots.md is the manual, and docs/image-format.md has the section's format.
//
// The steps are: run start-up; read the heap (memory.go, cells.go); find what the device can still
// reach (reach.go, imports.go, changes.go); choose what stays in flash (zones.go); and write the
// section (encode.go, index.go).
package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/image"
)

// The limits on start-up, where Options has none.
const (
	DefaultHeap  = 64 << 20
	DefaultTicks = 1_000_000_000
)

// Options configure start-up. The zero value is usable.
type Options struct {
	// Heap is in bytes. It need not be the device's: most of what is built will lie in flash.
	Heap int
	// Ticks bounds the time, in calls and taken jumps, so that the limit is the same on any machine.
	Ticks uint64
	// Stdout and Stderr receive what start-up prints. Nil discards it.
	Stdout, Stderr io.Writer
	// Native, if not empty, is the shared library of a project's native modules. Start-up can then
	// import them and read their constants, but not call them.
	Native string
	// Stress is as in [cgo.Options].
	Stress bool

	// twinsOnly lets no cell move when it is written, so that tests reach the other path.
	twinsOnly bool
}

// Result is a program whose start-up has run.
type Result struct {
	// Image has the functions, constants and statics of the one that was given, and the snapshot.
	Image *image.Image
	// Statics has, by index, each static that the device may read, will never store, and that holds
	// a function of the image or a primitive other than a symbol or a BigInt.
	Statics map[int]Known
	// Survey has the kinds of all that the device starts with.
	Survey compiler.Survey
}

// Known is one of [Closure], [Undefined], [Null], bool, float64 and [image.Text].
type Known any

// Closure is a function object.
type Closure struct {
	// Function indexes the image's functions.
	Function int
	// Constant says that the object is that of the [image.FunctionRef]. Any other may move, and must
	// be read from its static.
	Constant bool
}

// Undefined and Null are those values.
type (
	Undefined struct{}
	Null      struct{}
)

// Compile compiles source as if it were the file of that name, and takes its snapshot.
func Compile(ctx context.Context, name string, source []byte, compile compiler.Options, options Options) (*Result, error) {
	unit, err := frontend.LoadSource(name, source, frontend.Options{Script: compile.Script || compile.Eval})
	if err != nil {
		return nil, err
	}
	img, err := compiler.CompileUnit(unit, compile)
	if err != nil {
		return nil, err
	}
	return Take(ctx, unit, img, options)
}

// Take runs the top level of an image that was compiled from unit. The same image gives the same
// result every time.
func Take(ctx context.Context, unit *frontend.Unit, img *image.Image, options Options) (*Result, error) {
	if !slices.ContainsFunc(unit.Exports, func(export frontend.Export) bool { return export.Name == "main" }) {
		return nil, explainMain(unit, "the program exports no main function")
	}
	options.Heap, options.Ticks = cmp.Or(options.Heap, DefaultHeap), cmp.Or(options.Ticks, DefaultTicks)
	startUp, err := cgo.NewStartUp(cgo.Options{
		Heap: options.Heap, Stdout: options.Stdout, Stderr: options.Stderr, Stress: options.Stress,
	}, options.Native, options.Ticks)
	if err != nil {
		return nil, err
	}
	defer startUp.Close()
	main, err := runTopLevel(ctx, startUp, img)
	if err != nil {
		return nil, explainFailure(unit, startUp, options, err)
	}
	if main.Kind() != cgo.Function {
		return nil, explainMain(unit, "the program's export main is not a function")
	}

	result, err := capture(img, startUp.Map(main, img.Statics), options.twinsOnly)
	if err != nil {
		return nil, wholeProgram(unit, err.Error())
	}
	// What the engine would refuse on the device is better refused here.
	encoded, err := result.Image.Encode()
	if err == nil {
		_, err = startUp.Load(encoded)
	}
	if err != nil {
		return nil, wholeProgram(unit, "the engine cannot load the snapshot: "+err.Error())
	}
	return result, nil
}

func runTopLevel(ctx context.Context, startUp *cgo.StartUp, img *image.Image) (cgo.Value, error) {
	encoded, err := img.Encode()
	if err != nil {
		return cgo.Value{}, err
	}
	exports, err := startUp.Run(ctx, encoded)
	if err != nil {
		return cgo.Value{}, err
	}
	return exports.Get("main")
}

func capture(img *image.Image, heap *cgo.HeapMap, twinsOnly bool) (*Result, error) {
	g, err := reach(img, heap)
	if err != nil {
		return nil, err
	}
	if err := g.chooseZones(twinsOnly); err != nil {
		return nil, err
	}
	withSnapshot := *img
	withSnapshot.Snapshot = g.encode()
	return &Result{&withSnapshot, g.knownStatics(), g.survey()}, nil
}

func wholeProgram(unit *frontend.Unit, message string, notes ...string) error {
	err := unit.ErrorAt(frontend.Position{File: unit.File}, message)
	err.Notes = notes
	return err
}

func explainMain(unit *frontend.Unit, message string) error {
	return wholeProgram(unit, message,
		"With a snapshot the top level runs when the program is built, and the device runs only main.",
		"Put what the device must do in `export function main() { ... }`.")
}

var trespasses = map[cgo.Trespass]string{
	cgo.TrespassDevice:      "the hardware, the network, storage or anything else of the device",
	cgo.TrespassClock:       "the clock",
	cgo.TrespassTimer:       "timers",
	cgo.TrespassRandomness:  "randomness",
	cgo.TrespassEnvironment: "the environment",
}

func explainFailure(unit *frontend.Unit, startUp *cgo.StartUp, options Options, cause error) error {
	const advice = "With a snapshot the top level runs when the program is built. Move this into main."
	thrown, threw := errors.AsType[*cgo.Exception](cause)
	if errors.Is(cause, cgo.ErrPending) {
		return wholeProgram(unit, "start-up awaits a promise that never settles", advice)
	} else if !threw {
		return cause
	}
	var stack []string
	for line := range strings.Lines(thrown.Stack) {
		stack = append(stack, strings.TrimSpace(line))
	}
	trespass, file, line, column := startUp.Trespass()
	message := "start-up cannot use " + trespasses[trespass]
	switch {
	case trespass == cgo.TrespassTimeLimit:
		message = fmt.Sprintf("start-up takes more than its limit of %d calls and jumps", options.Ticks)
	case trespass != cgo.TrespassNone:
	case thrown.OutOfMemory:
		return wholeProgram(unit, fmt.Sprintf("start-up needs more than its heap of %d bytes: %s", options.Heap, thrown.Message), stack...)
	default:
		return wholeProgram(unit, "start-up threw "+thrown.Message, stack...)
	}
	err := unit.ErrorAt(frontend.Position{File: cmp.Or(file, unit.File), Line: line, Column: column}, message)
	if len(stack) > 1 {
		err.Notes = stack
	}
	err.Notes = append(err.Notes, advice)
	return err
}
