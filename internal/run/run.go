// Package run runs apps to their end, on the host or on rv32.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/machinecode"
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
	// Heap is the size of the buffer, in bytes, of each app that states none.
	Heap int
	// Stdin is what kiln:stdio reads on the host. Nil is empty.
	Stdin io.Reader
	// Stdout and Stderr receive the program's output. Nil discards it.
	Stdout, Stderr io.Writer
	// SimulatedClock makes time jump to the next timer whenever every app is idle.
	SimulatedClock bool
	// Profile fills Stats.Profile, on the host. A run that fails or is cancelled has one too.
	Profile bool
	// Plan, if not nil, is filled by a profiled run of one app.
	Plan *compiler.Plan
	// Native, if not empty, is what package native built for Target.
	Native string
	// Code is empty, or has the machine code of each app.
	Code []*machinecode.Code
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
		return WithAdvice(u.Text)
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

// Image runs one image until nothing is pending. The figures are valid if the error is nil or an
// *Uncaught.
func Image(ctx context.Context, image []byte, options Options) (Stats, error) {
	return Apps(ctx, []apps.Config{{Name: "app", Image: image}}, options)
}

// Apps runs apps together until none can go on by itself. A lone app's failure is returned. With
// several, each failure goes to Stderr as it happens, and the *Uncaught only names the apps.
func Apps(ctx context.Context, configs []apps.Config, options Options) (Stats, error) {
	r := runner{options: options, configs: slices.Clone(configs), stats: Stats{Target: cmp.Or(options.Target, Host)}}
	for i := range r.configs {
		config := &r.configs[i]
		config.Heap = cmp.Or(config.Heap, options.Heap, DefaultHeap)
		r.stats.HeapBytes += config.Heap
		r.stats.ImageBytes += len(config.Image)
	}
	for _, code := range options.Code {
		r.stats.Functions += code.Functions
		r.stats.CompiledFunctions += code.Compiled
		r.stats.InlineCacheBytes += code.CacheBytes
	}
	var err error
	switch r.stats.Target {
	case Host:
		err = r.onHost(ctx)
	case RV32:
		err = r.onRV32(ctx)
	default:
		err = fmt.Errorf("unknown target %q: the targets are %s and %s", r.stats.Target, Host, RV32)
	}
	for _, app := range r.stats.Apps {
		r.stats.LiveBytes += app.HeapUsed
		r.stats.Collections += app.Collections
		r.stats.LinkBytes += app.LinkBytes
	}
	if err == nil && r.uncaught != nil {
		err = r.uncaught
	}
	return r.stats, err
}

type runner struct {
	options  Options
	configs  []apps.Config
	stats    Stats
	uncaught *Uncaught
	failed   []string
}

func (r *runner) report(name, text string, outOfMemory bool) {
	index := slices.IndexFunc(r.configs, func(config apps.Config) bool { return config.Name == name })
	r.uncaught = &Uncaught{Text: text, OutOfMemory: outOfMemory, Heap: r.configs[index].Heap}
	if len(r.configs) == 1 {
		return
	}
	if r.options.Stderr != nil {
		_, _ = fmt.Fprintf(r.options.Stderr, "%s: %v\n", name, r.uncaught) // The result still says that it failed.
	}
	if !slices.Contains(r.failed, name) {
		r.failed = append(r.failed, name)
	}
	r.uncaught = &Uncaught{Text: fmt.Sprintf("%d of %d apps failed: %s", len(r.failed), len(r.configs), strings.Join(r.failed, ", "))}
}

func (r *runner) onHost(ctx context.Context) error {
	library, err := cgo.LoadNative(r.options.Native)
	if err != nil {
		return err
	}
	if err := r.buildLibraries(ctx); err != nil {
		return err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	start := time.Now()
	runtime := cgo.NewRuntime(cgo.RuntimeOptions{
		Stdin: r.options.Stdin, Stdout: r.options.Stdout, Stderr: r.options.Stderr,
		SimulatedClock: r.options.SimulatedClock, Batch: true,
		OnError: func(app *cgo.App, err error) {
			if thrown, ok := errors.AsType[*cgo.Exception](err); ok {
				r.report(app.Status().Name, thrown.Error(), thrown.OutOfMemory)
			} else {
				abort(err)
			}
		},
	})
	defer runtime.Close()
	for _, config := range r.configs {
		options := cgo.AppOptions{Config: config, Library: library}
		options.OnEnd = func(engine *cgo.Context) {
			r.stats.Time = time.Since(start)
			if r.options.Profile {
				// It fails only without a profile or within a run.
				r.stats.Profile, _ = engine.StopProfile()
			}
		}
		if r.options.Profile {
			options.OnStart = func(engine *cgo.Context) error { return engine.StartWatching(r.options.Plan) }
		}
		if _, err := runtime.Add(options); err != nil {
			return err
		}
	}
	err = runtime.Run(ctx)
	for _, app := range runtime.Apps() {
		state := app.Status().State
		app.Stop()
		status := app.Status()
		status.State = state
		r.stats.Apps = append(r.stats.Apps, status)
	}
	return cmp.Or(err, r.reportGuards())
}

func (r *runner) buildLibraries(ctx context.Context) error {
	for i, code := range r.options.Code {
		library, err := machinecode.Library(ctx, code.C, code.Flags...)
		if err != nil {
			return err
		}
		r.configs[i].Compiled = library
		if err := r.measureCode(library); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) measureCode(path string) error {
	bytes, err := machinecode.Size(path)
	r.stats.MachineCodeBytes += bytes
	return err
}

func (r *runner) reportGuards() error {
	for i, code := range r.options.Code {
		if !code.Checking || r.options.Stderr == nil {
			continue
		}
		if len(r.configs) > 1 {
			_, _ = fmt.Fprintf(r.options.Stderr, "%s: ", r.configs[i].Name) // The next write fails too.
		}
		if err := machinecode.ReportGuards(r.options.Stderr, r.configs[i].Compiled, code.Guards); err != nil {
			return err
		}
	}
	return nil
}

// firmware links one with the run's natives and machine code, or gives "" for the standard one.
func (r *runner) firmware(ctx context.Context) (string, error) {
	if r.options.Native == "" && len(r.options.Code) == 0 {
		_, err := rv32.Firmware(ctx)
		return "", err
	}
	firmware, err := machinecode.Firmware(ctx, r.options.Native, r.options.Code...)
	if err != nil {
		return "", err
	}
	return firmware, r.measureCode(firmware)
}

func (r *runner) onRV32(ctx context.Context) error {
	// The first use compiles the firmware, which is no part of the run's time.
	firmware, err := r.firmware(ctx)
	if err != nil {
		return err
	}
	start := time.Now()
	result, err := rv32.RunApps(ctx, r.configs, rv32.Options{
		Firmware: firmware,
		Stdout:   r.options.Stdout, Stderr: r.options.Stderr, SimulatedClock: r.options.SimulatedClock,
		OnError: func(app string, thrown *rv32.Exception) { r.report(app, thrown.Text, thrown.OutOfMemory) },
	})
	if trap, ok := errors.AsType[*rv32.Trap](err); ok && r.options.Native != "" {
		err = fmt.Errorf("%w\nThe fault may be in your native code. The firmware is %s", trap, firmware)
	}
	if firmware != "" && r.options.Native == "" {
		result.FlashBytes = rv32.EngineFlash(ctx)
	}
	stats := &r.stats
	stats.Time, stats.Apps = time.Since(start), result.Apps
	stats.Instructions, stats.FlashBytes, stats.CStackBytes = result.Instructions, result.FlashBytes, result.StackBytes
	stats.LinkInstructions = result.LinkInstructions
	stats.LongestSlice, stats.RAMBytes = result.LongestSlice, result.RAMBytes
	return err
}
