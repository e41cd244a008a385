// Command test262 runs ECMAScript's conformance suite on Kiln, and compares the failures with those
// that are known. `go tool mage conformance` runs it; docs/conformance.md has its flags.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/test262"
	"github.com/kiln/kiln/ports/rv32"
)

const (
	heapSize = 64 << 20
	// A collection at every allocation costs time in proportion to the heap.
	stressHeapSize   = 1 << 20
	progressInterval = 5 * time.Second
)

var (
	checkout = flag.String("checkout", "", "the `folder` of a test262 checkout")
	list     = flag.String("list", "", "a `file` with the path in the checkout of each test to run")
	known    = flag.String("known", "tests/test262", "the `folder` with the lists of known failures")
	update   = flag.Bool("update", false, "rewrite the known failures from this run")
	target   = flag.String("target", "host", "host or rv32")
	bundle   = flag.Bool("bundle", false, "send each test through the bundler")
	stress   = flag.Bool("stress", false, "move every object at every allocation; needs -tags kiln_stress")
	plain    = flag.Bool("no-optimize", false, "compile without the optimiser")
	ahead    = flag.Bool("aot", false, "compile each test and its harness, top level included, to machine code")
	cFlags   = flag.String("cflags", "-O0 -g0 -DKILN_COMPACT -Wall -Wextra -Werror", "the C compiler's `flags` for -aot, after the usual ones")
	sample   = flag.Int("sample", 1, "run one test in every `N`")
	depth    = flag.Int("depth", 2, "the levels of directories in the table")
	workers  = flag.Int("jobs", runtime.NumCPU(), "how many tests run at once")
	timeout  = flag.Duration("timeout", time.Minute, "the limit for one test")
	serve    = flag.Bool("serve", false, "run the tests that stdin names (the command starts itself so)")
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: test262 -checkout FOLDER -list FILE [FLAG...] [PATH-PREFIX...]")
		flag.PrintDefaults()
	}
	flag.Parse()
	runner, err := newRunner()
	if err != nil {
		fmt.Fprintln(os.Stderr, "test262:", err)
		os.Exit(2)
	}
	if *serve {
		// Compiling makes much garbage and keeps little.
		debug.SetGCPercent(800)
		err = runner.Serve(os.Stdin, os.Stdout, *timeout)
	} else {
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "test262:", err)
		os.Exit(1)
	}
}

func newRunner() (*test262.Runner, error) {
	runner := &test262.Runner{Checkout: os.DirFS(*checkout), Engine: host{heap: heapSize}, Bundle: *bundle, NoOptimize: *plain}
	if *ahead {
		runner.Machine = machinecode.All
	}
	switch _, err := os.Stat(filepath.Join(*checkout, "harness", "assert.js")); {
	case *checkout == "" || *list == "":
		return nil, errors.New("-checkout and -list are both needed")
	case err != nil:
		return nil, fmt.Errorf("%s is no test262 checkout: %w", *checkout, err)
	case *target != "host" && *target != "rv32":
		return nil, fmt.Errorf("the target is host or rv32, not %q", *target)
	case *stress && (*target != "host" || !cgo.StressBuild):
		return nil, errors.New("-stress needs the host target, and a build with -tags kiln_stress")
	case *stress:
		runner.Engine = host{heap: stressHeapSize, stress: true}
	case *target == "rv32":
		runner.Engine = emulator{heap: heapSize}
	}
	return runner, nil
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	listed, err := os.ReadFile(*list)
	if err != nil {
		return err
	}
	paths, err := test262.Select(string(listed), flag.Args(), *sample)
	if err != nil {
		return err
	}
	// The bundler's list has only the failures that it adds.
	file := filepath.Join(*known, "known_failures.txt")
	failures, err := readKnown(file)
	var inherited test262.Known
	if err == nil && *bundle {
		inherited, file = failures, filepath.Join(*known, "known_failures_bundled.txt")
		failures, err = readKnown(file)
	}
	if err != nil {
		return err
	}
	if *target == "rv32" {
		// Building the firmware must not count against the first tests' time.
		if _, err := rv32.Firmware(ctx); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	results, err := test262.RunAll(ctx, test262.Pool{
		Command: append([]string{self, "-serve"}, os.Args[1:]...),
		Workers: *workers, Timeout: *timeout, Progress: progress(len(paths)),
	}, paths)
	if err != nil {
		return err
	}
	fmt.Print(test262.Table(results, *depth))
	tooFew := reportShare(results)
	results = slices.DeleteFunc(results, func(result test262.Result) bool {
		return result.Status == test262.Failed && inherited[result.Path] != ""
	})
	if *update {
		failures.Update(results)
		if err := os.WriteFile(file, failures.Format(), 0o644); err != nil {
			return err
		}
	}
	return errors.Join(judge(file, failures, results), tooFew)
}

func reportShare(results []test262.Result) error {
	if !*ahead {
		return nil
	}
	compiled, functions := test262.CompiledShare(results)
	fmt.Printf("%d of %d functions were compiled\n", compiled, functions)
	if 100*compiled < 95*functions {
		return errors.New("under 95% of the functions were compiled")
	}
	return nil
}

func readKnown(file string) (test262.Known, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return test262.ParseKnown(file, text)
}

func progress(total int) func(test262.Result) {
	done, failed, shown := 0, 0, time.Now()
	return func(result test262.Result) {
		done++
		if result.Bad() {
			failed++
		}
		if time.Since(shown) >= progressInterval {
			shown = time.Now()
			fmt.Fprintf(os.Stderr, "%d of %d tests, %d failed\n", done, total, failed)
		}
	}
}

func judge(file string, failures test262.Known, results []test262.Result) error {
	regressions, mended := failures.Compare(results)
	for _, result := range regressions {
		fmt.Printf("%s: %s\n", result.Path, result.Reason())
	}
	if len(mended) > 0 {
		fmt.Printf("%d known failures now pass; -update takes them out of %s\n", len(mended), file)
	}
	if len(regressions) > 0 {
		return fmt.Errorf("%d failures are not in %s", len(regressions), file)
	}
	return nil
}
