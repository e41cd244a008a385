// Package testrun finds test files, runs each as an app, and reports what kiln:test says.
package testrun

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/internal/remote"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/ports/rv32"
)

// Options configure a run of tests.
type Options struct {
	// Target is as in run.Options. It is not used with a Device.
	Target string
	// Device, if not nil, runs the tests, in real time. Its client must follow the log.
	Device *remote.Device
	// Heap is 0 for that of each file's project, or else the target's default.
	Heap int
	// Native is as in run.Options.
	Native string
	// Timeout is the real time that one file may take.
	Timeout        time.Duration
	Stdout, Stderr io.Writer
}

// IsTest reports whether a file is named as a test.
func IsTest(path string) bool {
	return strings.HasSuffix(path, ".test.ts") || strings.HasSuffix(path, ".test.js")
}

// Find lists the files that are named, and the *.test.ts and *.test.js below the folders that are.
func Find(paths []string) (files []string, err error) {
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
			case entry.IsDir():
				if path != root && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")) {
					return fs.SkipDir
				}
			case path == root || IsTest(path):
				files = append(files, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("there is no *.test.ts or *.test.js in %s", strings.Join(paths, ", "))
	}
	return files, nil
}

// Run runs the files in turn, and returns an error unless every test passed.
func Run(ctx context.Context, files []string, options Options) error {
	if options.Target == run.RV32 && options.Native == "" {
		// Compiling it is no part of a file's time.
		if _, err := rv32.Firmware(ctx); err != nil {
			return err
		}
	}
	r := &report{output: options.Stdout}
	for _, file := range files {
		r.print("%s\n", file)
		if err := r.runFile(ctx, file, options); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			r.fail(err.Error())
		}
	}
	r.print("%d passed, %d failed\n", r.passed, r.failed)
	if r.failed > 0 {
		return errors.New("some tests failed")
	}
	return nil
}

// report reads a file's output, in which kiln:test's lines start with a record separator.
type report struct {
	output         io.Writer
	passed, failed int
	// current is the name of the test that is running, or else of the file.
	current string
	started bool
	partial []byte
	end     func()
}

var errEnded = errors.New("the tests have ended")

func (r *report) runFile(ctx context.Context, file string, options Options) error {
	r.current, r.started, r.partial = file, false, nil
	p, err := project.Of(file)
	if err != nil {
		return err
	}
	p.Entry, p.Snapshot, p.App.Name, p.App.Heap = file, false, "test", cmp.Or(options.Heap, p.App.Heap)
	ctx, cancel := context.WithTimeoutCause(ctx, options.Timeout, fmt.Errorf("the file took more than %s", options.Timeout))
	defer cancel()
	// A timer that a test left running would go on for ever.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r.end = func() { stop(errEnded) }

	if options.Device != nil {
		err = r.runOnDevice(ctx, p, options.Device)
	} else {
		err = r.runHere(ctx, p, options)
	}
	r.print("%s", r.partial)
	_, threw := errors.AsType[*run.Uncaught](err)
	_, threwOnDevice := errors.AsType[remote.Uncaught](err)
	switch {
	case threw || threwOnDevice:
		return err
	case errors.Is(context.Cause(ctx), errEnded):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return err
	case r.started:
		return errors.New("it waits for something that can never happen")
	}
	return errors.New(`it declares no test: import { test } from "kiln:test"`)
}

func (r *report) runHere(ctx context.Context, p project.Project, options Options) (err error) {
	app := p.App
	if app.Image, err = program.Load(p.Entry, compiler.Options{}); err != nil {
		return err
	}
	if app.DataFolder, err = os.MkdirTemp("", "kiln-test-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(app.DataFolder) }()
	_, err = run.Apps(ctx, []apps.Config{app}, run.Options{
		Target: options.Target, Native: options.Native, SimulatedClock: true, Stdout: r, Stderr: options.Stderr,
	})
	return err
}

func (r *report) runOnDevice(ctx context.Context, p project.Project, device *remote.Device) error {
	// No installed app has the name, so none shares its data with a test.
	p.App.Name = fmt.Sprintf("test-%08x", rand.Uint32())
	built, err := remote.Compile(ctx, p, nil)
	if err != nil {
		return err
	}
	return device.RunOnce(ctx, built, r)
}

func (r *report) print(format string, arguments ...any) {
	_, _ = fmt.Fprintf(r.output, format, arguments...) // The exit status still gives the result.
}

func (r *report) fail(text string) {
	r.failed++
	r.print("  FAIL %s\n    %s\n", r.current, strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    "))
}

func (r *report) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if r.partial = append(r.partial, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			r.readLine(string(r.partial))
			r.partial = r.partial[:0]
		}
	}
	return len(data), nil
}

func (r *report) readLine(line string) {
	before, record, _ := strings.Cut(line, "\x1e")
	kind, argument, _ := strings.Cut(strings.TrimSpace(record), " ")
	var text string
	_ = json.Unmarshal([]byte(argument), &text) // Some records have none.
	r.print("%s", before)
	switch kind {
	case "start":
		r.current, r.started = text, true
	case "pass":
		r.passed++
		r.print("  ok   %s\n", r.current)
	case "fail":
		r.fail(text)
	case "end":
		r.current = "after the last test"
		r.end()
	default:
		r.print("%s", line[len(before):])
	}
}
