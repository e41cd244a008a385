package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/run"
	vendorc "github.com/kiln/kiln/vendor-c"
)

// Program is an image with the output that it must print.
type Program struct {
	Image, Output []byte
	// Code is as in run.Options.
	Code []*machinecode.Code
}

// ErrWrongOutput is the cause of the error for a run that ended normally but printed something else.
var ErrWrongOutput = errors.New("wrong output")

// Run runs the program, and checks its output.
func (p Program) Run(ctx context.Context, target string, heap int) (run.Stats, error) {
	var output bytes.Buffer
	stats, err := run.Image(ctx, p.Image, run.Options{Target: target, Heap: heap, Stdout: &output, Code: p.Code})
	if err == nil && !bytes.Equal(output.Bytes(), p.Output) {
		err = fmt.Errorf("%w: %q, not %q", ErrWrongOutput, output.Bytes(), p.Output)
	}
	return stats, err
}

// Fits says whether the program runs rightly in a heap. One that catches its own errors can go wrong
// in any way when memory runs out.
func (p Program) Fits(ctx context.Context, target string, heap int) (bool, error) {
	_, err := p.Run(ctx, target, heap)
	if _, uncaught := errors.AsType[*run.Uncaught](err); uncaught || errors.Is(err, ErrWrongOutput) {
		return false, nil
	}
	return err == nil, err
}

// SmallestHeap bisects, on the host, for a multiple of step in which the program fits, while it does
// not in one step less. The program must fit in limit, which is a multiple of step.
func (p Program) SmallestHeap(ctx context.Context, step, limit int) (int, error) {
	if _, err := p.Run(ctx, run.Host, limit); err != nil {
		return 0, err
	}
	low, high := (vendorc.MinHeapSize-1)/step, limit/step
	for high-low > 1 {
		middle := (low + high) / 2
		fits, err := p.Fits(ctx, run.Host, middle*step)
		if err != nil {
			return 0, err
		}
		if fits {
			high = middle
		} else {
			low = middle
		}
	}
	return high * step, nil
}
