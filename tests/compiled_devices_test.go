package tests

// Machine code beside other apps, on the chips' instruction sets, and with a snapshot.

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler/aot"
	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/snapshot"
)

// compiledSpinners add the ways to run for ever that matter only to machine code.
var compiledSpinners = map[string]string{
	"recursion":     `const split = (n) => n && split(n - 1) + split(n - 1); split(60);`,
	"methods":       `({ split(n) { return n && this.split(n - 1) + this.split.call(this, n - 1); } }).split(60);`,
	"constructors":  `function Split(n) { if (n) { new Split(n - 1); new Split(n - 1); } } new Split(60);`,
	"getters":       `let n = 60; console.log({ get x() { if (n > 0) { n--; this.x; this.x; n++; } } }.x);`,
	"callbacks":     `const split = (n) => n && [n - 1, n - 1].forEach(split); split(30);`,
	"unboxed":       `for (let x = 0.5, y = 0.25; x !== 7; y = Math.sqrt(x + y)) x = x * 0.999 + y / 1000;`,
	"failing guess": `const o = { n: 1 }; Reflect.set(o, "n", "1"); for (let n = 0; ; ) n = o.n & n + 1;`,
	"awaiting":      `(async () => { for (;;) await 0; })();`,
}

// throwingSpinners must let the timer run too, but their slices are longer, in the interpreter as well:
// making an error, and collecting before a stack overflow, take many instructions and few ticks.
var throwingSpinners = map[string]string{
	"overflowing": `function again() { try { again(); } catch { again(); } } again();`,
	"catching":    `for (;;) try { null.x; } catch {}`,
}

func TestCompiledSpinningStopsNoTimer(t *testing.T) {
	all := maps.Clone(spinners)
	maps.Copy(all, compiledSpinners)
	maps.Copy(all, throwingSpinners)
	// One program has them all, so that the C compiler runs once.
	var source strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(&source, "%q() { %s },\n", name, all[name])
	}
	spinner := compileTextAhead(t, "spinner.js", "({"+source.String()+"})[import.meta.env.WAY]();", machinecode.All, noWarnings)
	ticker := compileTextAhead(t, "manager.js", appPrelude+tickerSource, machinecode.All, noWarnings)
	onEachTarget(t, func(t *testing.T, target string) {
		options := run.Options{Target: target, Heap: 32 << 10, SimulatedClock: target == run.Host, Code: []*machinecode.Code{spinner.Code, ticker.Code}}
		for name := range all {
			output, stats := runApps(t, options,
				apps.Config{Name: "spinner", Image: spinner.Image, Env: map[string]string{"WAY": name}},
				apps.Config{Name: "manager", Image: ticker.Image, Rights: apps.RightApps})
			if output != "running true\n" || stats.LongestSlice >= 200_000 && throwingSpinners[name] == "" {
				t.Errorf("%s: printed %q, with a longest slice of %d instructions", name, output, stats.LongestSlice)
			} else if target == run.RV32 {
				t.Logf("%s: the longest slice had %d instructions", name, stats.LongestSlice)
			}
		}
	})
}

// forChips has the scripts that are compiled for the chips.
func forChips(t *testing.T, test func(t *testing.T, s script, made program.Program)) {
	prefixes := []string{weakPoints + "recursion", weakPoints + "counters", weakPoints + "detached"}
	if *compileAll {
		prefixes = []string{weakPoints, "bench/", "cases/"}
	}
	forScripts(t, prefixes, func(t *testing.T, s script) {
		test(t, s, compileFileAhead(t, s.path, inScope(machinecode.Repeated), noWarnings))
	})
}

func TestCompiledScriptsOnRV32(t *testing.T) {
	// The interpreter's limit, and what calls between compiled functions may add.
	const stackLimit = (6 + 2) << 10
	needRV32(t)
	forChips(t, func(t *testing.T, s script, made program.Program) {
		got, stats := printedBy(t, apps.Config{Image: made.Image}, run.Options{Target: run.RV32, Heap: scriptHeap, Code: []*machinecode.Code{made.Code}})
		checkOutput(t, s.compile(t).Output, got)
		if t.Logf("%d bytes of C stack", stats.CStackBytes); stats.CStackBytes > stackLimit {
			t.Errorf("the limit is %d", stackLimit)
		}
	})
}

func TestCompiledCodeHasNoWarningsForXtensa(t *testing.T) {
	forChips(t, func(t *testing.T, _ script, made program.Program) {
		compileForXtensa(t, []cbuild.Unit{{Path: "generated/app.c", Flags: aot.CFlags}}, fstest.MapFS{"app.c": {Data: made.Code.C}})
	})
}

// The program must print the same from flash, as machine code, as it does when
// its start-up has just run in the interpreter.
func TestCompiledWithSnapshot(t *testing.T) {
	const path, heap = "testdata/compiled_snapshot.js", 64 << 10
	want := interpreted(t, "app.js", `import { main } from "./`+path+`"; main();`)
	recipe := inScope(machinecode.Repeated)
	recipe.Snapshot = &snapshot.Options{}
	made := compileFileAhead(t, path, recipe, noWarnings)
	t.Run("Host", compiledRun{Program: made, want: want, heap: heap}.check)
	t.Run("RV32", func(t *testing.T) {
		needRV32(t)
		got, _ := printedBy(t, apps.Config{Image: made.Image}, run.Options{Target: run.RV32, Heap: heap, Code: []*machinecode.Code{made.Code}})
		checkOutput(t, want, got)
	})
}
