package main

import (
	"context"
	"errors"
	"strings"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/test262"
	"github.com/kiln/kiln/ports/rv32"
)

// host is the engine in this process.
type host struct {
	heap   int
	stress bool
}

func (host) Device() bool { return false }

func (h host) Run(ctx context.Context, images [][]byte, code *machinecode.Code) (_ test262.Outcome, err error) {
	var library string
	if code != nil {
		if library, err = machinecode.Library(ctx, code.C, strings.Fields(*cFlags)...); err != nil {
			return test262.Outcome{}, err
		}
	}
	var output strings.Builder
	js, err := cgo.New(cgo.Options{Heap: h.heap, Stdout: &output, Stress: h.stress})
	if err != nil {
		return test262.Outcome{}, err
	}
	defer js.Close()
	for _, image := range images {
		program, err := js.Load(image)
		if err == nil {
			err = js.UseCompiled(library)
		}
		if err != nil {
			return test262.Outcome{}, err
		}
		_, err = program.Run(ctx)
		if thrown, ok := errors.AsType[*cgo.Exception](err); ok {
			return test262.Outcome{Output: output.String(), Thrown: describe(ctx, thrown)}, nil
		} else if err != nil {
			return test262.Outcome{}, err
		}
	}
	for {
		err := js.RunJobs(ctx)
		if _, rejected := errors.AsType[*cgo.Exception](err); !rejected {
			return test262.Outcome{Output: output.String()}, err
		}
	}
}

// describe asks the value itself, because the harness's Test262Error is no Error.
func describe(ctx context.Context, thrown *cgo.Exception) string {
	if thrown.Stack == "" && thrown.Value.Kind() == cgo.Object {
		if text, err := thrown.Value.CallMethod(ctx, "toString"); err == nil && text.String() != "" {
			return text.String()
		}
	}
	if thrown.Error() == "" {
		return "an empty string"
	}
	return thrown.Error()
}

// emulator is the engine on rv32.
type emulator struct{ heap int }

func (emulator) Device() bool { return true }

func (e emulator) Run(ctx context.Context, images [][]byte, code *machinecode.Code) (_ test262.Outcome, err error) {
	var output strings.Builder
	options := rv32.Options{Heap: e.heap, Stdout: &output}
	if code != nil {
		code.Flags = strings.Fields(*cFlags)
		if options.Firmware, err = machinecode.Firmware(ctx, "", code); err != nil {
			return test262.Outcome{}, err
		}
	}
	_, err = rv32.Run(ctx, images[0], options)
	if thrown, ok := errors.AsType[*rv32.Exception](err); ok {
		return test262.Outcome{Output: output.String(), Thrown: thrown.Text}, nil
	}
	return test262.Outcome{Output: output.String()}, err
}
