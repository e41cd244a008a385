package tests

// These tests hold machine code to the interpreter's results. The C compiler takes most of their time,
// so each program is compiled once, without optimisation, and then run in every way.

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/profile"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/randprog"
	"github.com/kiln/kiln/internal/run"
)

var (
	compileAll = flag.Bool("compile-all", false, "compile every script to machine code in every way, and not a selection")
	firstSeed  = flag.Uint64("first-seed", 0, "the first seed of the random programs that become machine code")
	seeds      = flag.Uint64("seeds", 7, "how many random programs become machine code")
)

// The flags of the C compiler. KILN_COMPACT leaves the engine's inline functions as calls. A trap needs
// no library, so the same code loads into this process and into the driver.
var (
	noWarnings = []string{"-Wall", "-Wextra", "-Werror", "-g0"}
	quickBuild = append([]string{
		"-O0", "-DKILN_COMPACT", "-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error",
	}, noWarnings...)
)

// weakPoints are the scripts that were written against machine code.
const weakPoints = "conformance/compiled/"

// selected keeps one name in about `every`, the same ones each time, or all with -compile-all.
func selected(name string, every uint32) bool {
	return *compileAll || crc32.ChecksumIEEE([]byte(name))%every == 0
}

func compileFileAhead(t *testing.T, path string, recipe program.Recipe, flags []string) program.Program {
	t.Helper()
	made, err := recipe.Make(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	made.Code.Flags = append(made.Code.Flags, flags...)
	return made
}

func inScope(scope machinecode.Scope) program.Recipe {
	return program.Recipe{Options: compiler.Options{Verify: true}, Machine: machinecode.Settings{Scope: scope}}
}

func compileTextAhead(t *testing.T, name, source string, scope machinecode.Scope, flags []string) program.Program {
	t.Helper()
	unit, err := frontend.LoadSource(name, []byte(source), frontend.Options{})
	if err != nil {
		t.Fatal(err)
	}
	made, err := inScope(scope).Compile(t.Context(), name, unit)
	if err != nil {
		t.Fatal(err)
	}
	made.Code.Flags = append(made.Code.Flags, flags...)
	return made
}

func libraryOf(t *testing.T, made program.Program) string {
	t.Helper()
	library, err := machinecode.Library(t.Context(), made.Code.C, made.Code.Flags...)
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func printedBy(t *testing.T, config apps.Config, options run.Options) ([]byte, run.Stats) {
	t.Helper()
	var output bytes.Buffer
	config.Name, options.Stdout = "app", &output
	stats, err := run.Apps(withTimeout(t), []apps.Config{config}, options)
	if err != nil {
		t.Error(err)
	}
	return output.Bytes(), stats
}

// compiledRun is a program, and what it must print.
type compiledRun struct {
	program.Program
	want []byte
	heap int
	// withGo says that it needs the compiler, which the driver lacks.
	withGo bool
	// long says that it allocates too often to collect each time.
	long bool
}

// check runs the machine code under the sanitizers, suspended at every point, and with every cell moved at
// every allocation. The driver is a 64-bit program, so a 386 test runs the code in its own process.
func (r compiledRun) check(t *testing.T) {
	t.Helper()
	library := libraryOf(t, r.Program)
	if r.withGo || strconv.IntSize == 32 {
		r.checkInProcess(t, library)
		return
	}
	ways := [][]string{{}, {"--budget", "1"}, {"--budget", "2"}, {"--budget", "7"}, {"--stress"}}
	common := []string{"--heap", strconv.Itoa(r.heap), "--compiled", library, writeImage(t, r.Image)}
	for _, way := range ways {
		if !r.long || len(way) == 0 || way[len(way)-1] == "7" {
			t.Run(strings.Join(append([]string{"run"}, way...), ""), func(t *testing.T) {
				checkOutput(t, r.want, runDriver(t, slices.Concat(way, common)...))
			})
		}
	}
}

func (r compiledRun) checkInProcess(t *testing.T, library string) {
	t.Helper()
	got, _ := printedBy(t, apps.Config{Image: r.Image, Compiled: library}, run.Options{Heap: r.heap, SimulatedClock: true})
	checkOutput(t, r.want, got)
}

func (s script) compiledRun(t *testing.T, scope machinecode.Scope, flags []string) compiledRun {
	t.Helper()
	return compiledRun{
		Program: compileFileAhead(t, s.path, inScope(scope), flags), want: s.compile(t).Output, heap: scriptHeap,
		withGo: s.needsCompiler(t), long: !strings.HasPrefix(s.path, "conformance/"),
	}
}

// share counts functions, and fails the test at its end if fewer than 95% of them were compiled.
type share struct{ compiled, all atomic.Int64 }

func newShare(t *testing.T) *share {
	s := new(share)
	t.Cleanup(func() {
		compiled, all := s.compiled.Load(), s.all.Load()
		if t.Logf("%d of %d functions were compiled", compiled, all); 100*compiled < 95*all {
			t.Error("that is under 95%")
		}
	})
	return s
}

func (s *share) add(code *machinecode.Code) {
	s.compiled.Add(int64(code.Compiled))
	s.all.Add(int64(code.Functions))
}

func TestCompiledScripts(t *testing.T) {
	functions := newShare(t)
	forScripts(t, []string{"cases/", "conformance/"}, func(t *testing.T, s script) {
		r := s.compiledRun(t, machinecode.All, quickBuild)
		functions.add(r.Code)
		r.check(t)
	})
}

// This is what --aot does unless it is told otherwise: code that runs once stays bytecode, and the C
// compiler optimises, which also lets it find more to warn of.
func TestCompiledScriptsAsShipped(t *testing.T) {
	forScripts(t, everyScript, func(t *testing.T, s script) {
		if !selected(s.path, 24) {
			t.Skip("it needs -compile-all")
		}
		s.compiledRun(t, machinecode.Repeated, noWarnings).check(t)
	})
}

func TestCompiledWeakPointsOnHost(t *testing.T) {
	forScripts(t, []string{weakPoints}, func(t *testing.T, s script) {
		r := s.compiledRun(t, machinecode.Repeated, quickBuild)
		r.checkInProcess(t, libraryOf(t, r.Program))
		// The image has the tests that inlining added, and must be right without its machine code too.
		r.checkInProcess(t, "")
	})
}

func TestCompiledRandomPrograms(t *testing.T) {
	functions := newShare(t)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source, scope, flags := randprog.Program(seed), machinecode.All, quickBuild
			if seed%7 == 6 {
				scope, flags = machinecode.Repeated, noWarnings
			}
			r := compiledText(t, source, scope, flags)
			if scope == machinecode.All {
				functions.add(r.Code)
			}
			r.check(t)
		})
	}
}

// The profile comes from a run with next to no fuel, so it misleads about types and about what is rare.
func TestCompiledWithMisleadingProfile(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds/3; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source := strings.Replace(randprog.Program(seed), "fuel = 300", "fuel = import.meta.env.PROFILED ? 2 : 300", 1)
			path, recipe := filepath.Join(t.TempDir(), "app.js"), inScope(machinecode.All)
			recipe.Machine.Profile = path + ".pprof"
			if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
				t.Fatal(err)
			}
			observed, err := program.Recipe{}.Observe(t.Context(), path)
			if err != nil {
				t.Fatal(err)
			}
			_, stats := printedBy(t, apps.Config{Image: observed.Image, Env: map[string]string{"PROFILED": "1"}}, run.Options{Profile: true, Plan: observed.Plan})
			if err := profile.WritePprof(recipe.Machine.Profile, stats.Profile, observed.Sightings()); err != nil {
				t.Fatal(err)
			}
			compiledRun{Program: compileFileAhead(t, path, recipe, quickBuild), want: interpreted(t, "app.js", source), heap: scriptHeap}.check(t)
		})
	}
}

func interpreted(t *testing.T, name, source string) []byte {
	t.Helper()
	printed, _ := printedBy(t, apps.Config{Image: compileText(t, name, source)}, run.Options{Heap: scriptHeap})
	if len(printed) == 0 {
		t.Fatal("the program printed nothing")
	}
	return printed
}

// compiledText expects of a program what it prints in the interpreter.
func compiledText(t *testing.T, source string, scope machinecode.Scope, flags []string) compiledRun {
	t.Helper()
	return compiledRun{Program: compileTextAhead(t, "app.js", source, scope, flags), want: interpreted(t, "app.js", source), heap: scriptHeap}
}

func TestCompiledWithEachAllocationFailing(t *testing.T) {
	forScripts(t, []string{"conformance/allocation/"}, func(t *testing.T, s script) {
		made := s.compiledRun(t, machinecode.All, quickBuild).Program
		output := runDriver(t, "--fail-each", "--heap", strconv.Itoa(scriptHeap), "--compiled", libraryOf(t, made), writeImage(t, made.Image))
		if count := finalCount(t, "allocations", output); count < 10 {
			t.Errorf("only %d allocations were made to fail", count)
		}
	})
}

func TestCompiledCodeRefusesAnotherImageOnHost(t *testing.T) {
	const source = "globalThis.f = (n) => n + %d; for (let i = 0; i < 2; i++) console.log(f(i));"
	first := compileTextAhead(t, "app.js", fmt.Sprintf(source, 10), machinecode.All, quickBuild)
	second := compileTextAhead(t, "app.js", fmt.Sprintf(source, 20), machinecode.All, quickBuild)
	if len(first.Image) != len(second.Image) {
		t.Fatal("the images must differ only in their hashes")
	}
	var output bytes.Buffer
	engine, loaded := loadInNewContext(t, second.Image, &output)
	if err := engine.UseCompiled(libraryOf(t, first)); err == nil {
		t.Error("the code was attached to another image")
	}
	if _, err := loaded.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	checkOutput(t, []byte("20\n21\n"), output.Bytes())
}

func loadInNewContext(t *testing.T, image []byte, output io.Writer) (*cgo.Context, *cgo.Program) {
	t.Helper()
	engine, err := cgo.New(cgo.Options{Heap: scriptHeap, Stdout: output, Stress: cgo.StressBuild})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(engine.Close)
	loaded, err := engine.Load(image)
	if err != nil {
		t.Fatal(err)
	}
	return engine, loaded
}

// A native that calls back lies on the C stack between compiled frames, where they cannot be unwound.
func TestCompiledCodeCallsBackThroughGoOnHost(t *testing.T) {
	made := compileTextAhead(t, "app.js", `
		globalThis.down = (n, last) => (n === 0 ? last() : down(n - 1, last) + 0.5);
		console.log(down(300, () => through(() => down(300, () => through(() => down(300, () => 1))))));
		try { down(9, () => through(() => down(9, null))); } catch (error) { console.log(error.name); }
		through(() => { cancel(); for (;;) try { for (;;); } catch {} });`, machinecode.All, quickBuild)
	var output bytes.Buffer
	engine, loaded := loadInNewContext(t, made.Image, &output)
	ctx, cancel := context.WithCancel(withTimeout(t))
	defer cancel()
	if err := errors.Join(
		engine.UseCompiled(libraryOf(t, made)),
		engine.Set("through", cgo.Func(func(call cgo.Call) (any, error) { return call.Args[0].Call(ctx) })),
		engine.Set("cancel", cgo.Func(func(cgo.Call) (any, error) { cancel(); return nil, nil })),
	); err != nil {
		t.Fatal(err)
	}
	if _, err := loaded.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
	checkOutput(t, []byte("451\nTypeError\n"), output.Bytes())
}
