package program_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/compiler/ssa"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/profile"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/ports/rv32"
	"github.com/kiln/kiln/snapshot"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, source string) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("app.js", []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
}

// record profiles app.js into app.pprof.
func record(t *testing.T) *profile.Sightings {
	observed := must(program.Recipe{}.Observe(t.Context(), "app.js"))
	stats := must(run.Image(t.Context(), observed.Image, run.Options{Profile: true, Plan: observed.Plan}))
	if err := profile.WritePprof("app.pprof", stats.Profile, observed.Sightings()); err != nil {
		t.Fatal(err)
	}
	return observed.Sightings()
}

func TestSightings(t *testing.T) {
	write(t, `const shapes = [{ size: 1, of() { return "s"; } }, { pad: 0, size: 2.5, of() { return 2 ** 31; } }, { a: 0, b: 0, size: 3, of: Date.now }];
		const words = new Int16Array(4);
		for (let i = 0; i < 3000; i++) {
			globalThis.size = shapes[i % 3].size;
			globalThis.word = words[i & 3];
			globalThis.result = (0, shapes[i % 3].of)();
			if (i < 0) console.log(i);
		}`)
	recorded := record(t)
	sites := must(profile.Read(must(os.ReadFile("app.pprof")), recorded.Sources))
	if diff := cmp.Diff(recorded.Sites, sites); diff != "" {
		t.Errorf("the file differs from the run:\n%s", diff)
	}
	// last is the rightmost such operation of a line.
	last := func(line int, op ssa.Op) (found *ssa.Sighting) {
		column := 0
		for site, seen := range sites {
			if site.At.Line == line && site.Op == op && site.At.Column > column {
				found, column = seen, site.At.Column
			}
		}
		return found
	}
	callees := map[ssa.FuncName]uint64{
		{At: ssa.Place{File: "app.js", Line: 1, Column: 30}, Name: "of"}: 1000,
		{At: ssa.Place{File: "app.js", Line: 1, Column: 75}, Name: "of"}: 1000,
	}
	if diff := cmp.Diff([]*ssa.Sighting{
		{Count: 3000, Result: ssa.GuessInteger | ssa.GuessFraction, Args: []ssa.Guess{ssa.GuessObject}, Shapes: 3},
		{Count: 3000, Result: ssa.GuessInteger, Args: []ssa.Guess{ssa.GuessInt16Array, ssa.GuessInteger}, Shapes: 1},
		{Count: 3000, Result: ssa.GuessString | ssa.GuessLarge, Args: []ssa.Guess{ssa.GuessFunction | ssa.GuessUnknown}, Callees: callees},
		{},
	}, []*ssa.Sighting{last(4, ssa.Get), last(5, ssa.Get), last(6, ssa.Call), last(7, ssa.Call)}); diff != "" {
		t.Error(diff)
	}
}

const hiddenMethod = `const methods = { step(n) { return n + 1; } }, object = {};
	for (const name in methods) object[name + "s"] = methods[name];
	export function main() {
		let n = 0;
		for (let i = 0; i < 100; i++) n = object.steps(n);
		console.log(n);
	}
	main();`

func TestCallsThatOnlyARunCanFollow(t *testing.T) {
	write(t, hiddenMethod)
	record(t)
	for name, test := range map[string]struct {
		profile  string
		snapshot *snapshot.Options
		want     bool
	}{"alone": {}, "profile": {profile: "app.pprof", want: true}, "snapshot": {snapshot: &snapshot.Options{}, want: true}} {
		recipe := program.Recipe{Snapshot: test.snapshot, Machine: machinecode.Settings{Scope: machinecode.Repeated, Profile: test.profile}}
		if got := bytes.Contains(must(recipe.Make(t.Context(), "app.js")).Code.C, []byte("FUNCTION(1)")); got != test.want {
			t.Errorf("%s: the method is tested for: %t", name, got)
		}
	}
}

func TestBudgetGoesToWhatRuns(t *testing.T) {
	if err := rv32.CheckTools(); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	write(t, `globalThis.work = [
		function seldom(o) { for (let i = 0; i < 3; i++) o.sum = (o.sum + o.a * i + o.b * o.a + o.b % 7 + o.a % 5) | 0; },
		function often(o) { for (let i = 0; i < 30000; i++) o.sum = (o.sum + i) & 0xffff; }];
		const o = { sum: 0, a: 1, b: 2 };
		work[0](o), work[1](o), console.log(o.sum);`)
	record(t)
	const budget = 1000
	made := must(program.Recipe{Machine: machinecode.Settings{
		Scope: machinecode.Repeated, Profile: "app.pprof", Budget: machinecode.Budget{Bytes: budget},
	}}.Make(t.Context(), "app.js"))
	if !bytes.Contains(made.Code.C, []byte("js_often")) || bytes.Contains(made.Code.C, []byte("js_seldom")) {
		t.Errorf("the wrong functions are compiled:\n%s", made.Code.C)
	}
	var plain, compiled bytes.Buffer
	options := run.Options{Target: run.RV32, Heap: 16 << 10, Stdout: &plain}
	slow := must(run.Image(t.Context(), made.Image, options))
	options.Stdout, options.Code = &compiled, []*machinecode.Code{made.Code}
	fast := must(run.Image(t.Context(), made.Image, options))
	if fast.MachineCodeBytes > budget || 2*fast.Instructions > slow.Instructions || compiled.String() != plain.String() {
		t.Errorf("%d bytes take %d instructions and print %q; bytecode takes %d and prints %q",
			fast.MachineCodeBytes, fast.Instructions, &compiled, slow.Instructions, &plain)
	}

	// The firmware refuses to run another image as if it had been compiled.
	_, err := run.Image(t.Context(), must(program.Recipe{}.Load(t.Context(), "app.js")), options)
	if !errors.Is(err, rv32.ErrNotAttached) {
		t.Errorf("got %v for another image", err)
	}
}

func TestLargeProgramIsLimited(t *testing.T) {
	const functions = 400
	var source bytes.Buffer
	for i := range functions {
		fmt.Fprintf(&source, "export function f%d(o) { %s }\n", i, strings.Repeat("o.a = o.b(o.c);", 8))
	}
	write(t, source.String())
	var notes bytes.Buffer
	made := must(program.Recipe{Machine: machinecode.Settings{Scope: machinecode.Repeated}, Notes: &notes}.Make(t.Context(), "app.js"))
	if n := made.Code.Compiled; n == 0 || n > made.Code.Functions*9/10 || !strings.Contains(notes.String(), "--flash-budget") {
		t.Errorf("%d functions are compiled, with the note %q", n, &notes)
	}
}
