package sim

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/link"
)

func TestLines(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	r.evaluate("", "var kept = { list: [1, 'é'] }")
	for _, line := range [][2]string{
		{"kept", "{ list: [ 1, 'é' ] }[(repl) returned]"},
		{"console.log('first'); new Promise(resolve => setTimeout(resolve, 1, 2n))", "first\n2n[(repl) returned]"},
		{"Promise.reject(7)", "7[(repl) threw]"},
		{"throw 'text'", "text[(repl) threw]"},
		{"Promise.reject(1); setTimeout(() => null.x); new Promise(resolve => setTimeout(resolve, 5))", "undefined[(repl) returned]"},
		{"'x'.repeat(9000)", strings.Repeat("x", 9000) + "[(repl) returned]"},
		{"kept.list.length", "2[(repl) returned]"},
	} {
		r.equal(r.evaluate("", line[0]), line[1])
	}
}

func TestLinesInAnApp(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	for _, start := range []string{"", "await null;"} {
		r.send(link.Reload, app("a", start+"export let count = 1; export function bump() { count++ }; console.log(globalThis.label = 'n')"+stayUp))
		r.expect("n\n")
		r.equal(r.evaluate("a", "bump(); label + count"), "n2[a returned]")
		r.equal(r.evaluate("a", "throw count"), "2[a threw]")
		r.equal(r.list("state", "starts"), "a running 1")
	}
	_, err := r.RunLine(t.Context(), "b", compile("", compiler.Options{}))
	r.refused(err, "no app b is running")
}

func TestInterrupts(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	r.evaluate("", "var kept = 1")
	for _, source := range []string{
		"for (;;) try { for (;;); } catch {}",
		"new Promise(() => {})",
		"(async () => { for (;;) await 0 })()",
		"/(a+)+b/.test('a'.repeat(60))",
	} {
		_, err := r.RunLine(t.Context(), "", compile("console.log('begun');"+source, compiler.Options{Script: true}))
		r.check(err)
		r.expect("begun\n")
		r.control(link.Interrupt, "")
		r.equal(r.until(link.LineThrew), "interrupted[(repl) threw]")
		r.equal(r.evaluate("", "new Promise(resolve => setTimeout(resolve, 1, kept))"), "1[(repl) returned]")
	}
}

func TestAFollowerMissesNothing(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	r.until(link.Booted)
	r.send(link.RunOnce, app("a", "for (let i = 0; i < 20000; i++) console.log(i)"))
	var want strings.Builder
	for i := range 20000 {
		fmt.Fprintln(&want, i)
	}
	r.equal(r.until(link.Finished), "[a started temporary]"+want.String()+"[a finished]")
}

func TestOutputWaitsForNobody(t *testing.T) {
	t.Parallel()
	r := start(t, Options{Baked: signed(app("a", "for (let i = 0; i < 300000; i++) console.log('line', i)"))})
	// The client goes without a word, while it is being sent far more than the line holds.
	r.Close()
	for {
		r.Client = must(link.New(t.Context(), must(r.sim.Dial()), link.Options{Patience: patience}))
		state := r.list("state")
		r.Close()
		if state == "a finished" {
			break
		}
	}
	r.Client = must(link.New(t.Context(), must(r.sim.Dial()), link.Options{Backlog: true, Patience: patience}))
	defer r.Close()
	if log := r.until(link.Finished); len(log) < 2000 || len(log) > 4096 || !strings.HasSuffix(log, "line 299999\n[a finished]") {
		t.Errorf("the backlog is %q", log)
	}
}

func TestAFloodOfOutputLeavesTheLinkOpen(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	r.send(link.Reload, app("a", "for (;;) console.log('x'.repeat(5000))"))
	r.expect("xxx")
	r.control(link.Stop, "a")
	r.equal(r.list("state"), "a stopped")
}

func TestModules(t *testing.T) {
	t.Parallel()
	modules := must(start(t, Options{}).Modules(t.Context()))
	if !slices.Contains(modules, "kiln:sys") || !slices.Contains(modules, "kiln:kv") {
		t.Errorf("the modules are %q", modules)
	}
}
