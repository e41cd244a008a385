// Package run runs one image to its end, on the host or on rv32.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/internal/size"
	"github.com/kiln/kiln/ports/rv32"
)

// The targets.
const (
	Host = "host"
	RV32 = "rv32"
)

// DefaultHeap is the heap's size when Options has none.
const DefaultHeap = cgo.DefaultHeap

// Options configure a run.
type Options struct {
	// Target is Host, which is the default, or RV32.
	Target string
	// Heap is the size of the engine's buffer in bytes.
	Heap int
	// Stdout and Stderr receive the program's output. Nil discards it.
	Stdout, Stderr io.Writer
	// Profile fills Stats.Profile, on the host. A run that fails or is cancelled has one too.
	Profile bool
}

// Uncaught is an exception that ended the program, or the reason that its image was refused.
type Uncaught struct {
	// Text has the error's name, message and stack.
	Text string
	// OutOfMemory says that the heap, of Heap bytes, or the stack within it was full.
	OutOfMemory bool
	Heap        int
}

// Error is the text to show the user.
func (u *Uncaught) Error() string {
	if !u.OutOfMemory {
		return u.Text
	}
	return fmt.Sprintf("%s\nThe heap, which also holds the stack, was %s. Raise it with --heap.",
		u.Text, describeSize(u.Heap))
}

func describeSize(bytes int) string {
	if bytes%1024 != 0 {
		return fmt.Sprintf("%d bytes", bytes)
	}
	return fmt.Sprintf("%s (%d bytes)", size.Bytes(bytes), bytes)
}

// Image runs an image until nothing is pending. The figures are valid if the error is nil or an
// *Uncaught.
func Image(ctx context.Context, image []byte, options Options) (Stats, error) {
	stats := Stats{
		Target:     cmp.Or(options.Target, Host),
		HeapBytes:  cmp.Or(options.Heap, DefaultHeap),
		ImageBytes: len(image),
	}
	var err error
	switch stats.Target {
	case Host:
		err = onHost(ctx, image, options, &stats)
	case RV32:
		err = onRV32(ctx, image, options, &stats)
	default:
		err = fmt.Errorf("unknown target %q: the targets are %s and %s", stats.Target, Host, RV32)
	}
	return stats, err
}

func onHost(ctx context.Context, image []byte, options Options, stats *Stats) error {
	start := time.Now()
	engine, err := cgo.New(cgo.Options{Heap: stats.HeapBytes, Stdout: options.Stdout, Stderr: options.Stderr})
	if err != nil {
		return err
	}
	defer engine.Close()
	if options.Profile {
		if err := engine.StartProfile(); err != nil {
			return err
		}
	}
	exports, err := engine.Run(ctx, image)
	stats.Time = time.Since(start)
	if options.Profile {
		// It fails only without a profile or within a run.
		stats.Profile, _ = engine.StopProfile()
	}
	if thrown, ok := errors.AsType[*cgo.Exception](err); ok {
		thrown.Value.Release()
		err = &Uncaught{Text: thrown.Error(), OutOfMemory: thrown.OutOfMemory, Heap: stats.HeapBytes}
	} else if errors.Is(err, cgo.ErrPending) {
		err = &Uncaught{Text: "Error: " + err.Error()}
	}

	exports.Release()
	stats.Collections = engine.Memory().Collections
	engine.Collect()
	memory := engine.Memory()
	stats.LiveBytes, stats.LinkBytes = memory.Used, memory.LinkData
	return err
}

func onRV32(ctx context.Context, image []byte, options Options, stats *Stats) error {
	// The first use compiles the firmware, which is no part of the run's time.
	if _, err := rv32.Firmware(ctx); err != nil {
		return err
	}
	start := time.Now()
	result, err := rv32.Run(ctx, image, rv32.Options{Heap: stats.HeapBytes, Stdout: options.Stdout, Stderr: options.Stderr})
	stats.Time = time.Since(start)
	if thrown, ok := errors.AsType[*rv32.Exception](err); ok {
		err = &Uncaught{Text: thrown.Text, OutOfMemory: thrown.OutOfMemory, Heap: stats.HeapBytes}
	}

	stats.LiveBytes, stats.Collections, stats.LinkBytes = result.LiveBytes, result.Collections, result.LinkBytes
	stats.Instructions, stats.FlashBytes, stats.CStackBytes = result.Instructions, result.FlashBytes, result.StackBytes
	return err
}
