package cgo_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler"
)

// newEngine moves every object at every allocation if the build allows it.
func newEngine(t testing.TB) *cgo.Context {
	t.Helper()
	engine, err := cgo.New(cgo.Options{Heap: 64 << 10, Stress: cgo.StressBuild})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(engine.Close)
	return engine
}

func eval(t testing.TB, engine *cgo.Context, source string) cgo.Value {
	t.Helper()
	value, err := engine.Eval(t.Context(), source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return value
}

func set(t testing.TB, engine *cgo.Context, name string, value any) {
	t.Helper()
	if err := engine.Set(name, value); err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, engine *cgo.Context, source, want string) {
	t.Helper()
	if got := eval(t, engine, source).String(); got != want {
		t.Errorf("%s gave %q, want %q", source, got, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func wantIs(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got error %v, want %v", err, target)
	}
}

type position struct {
	X, Y int
}

type record struct {
	position
	Name   string   `json:"name"`
	Note   string   `json:"note,omitempty"`
	Next   *record  `json:"next"`
	Tags   []string `json:"tags"`
	Hidden int      `json:"-"`
}

func TestGoToJavaScript(t *testing.T) {
	engine := newEngine(t)
	for _, test := range []struct {
		value        any
		source, want string
	}{
		{nil, `v`, "null"},
		{cgo.Value{}, `v`, "undefined"},
		{true, `v`, "true"},
		{int64(1) << 40, `v`, "1099511627776"},
		{uint8(200), `v`, "200"},
		{math.Copysign(0, -1), `v`, "-0"},
		{"añ😀\x00z", `v.length + v`, "6añ😀\x00z"},
		{"", `v.length`, "0"},
		{[]byte{1, 255}, `v instanceof Uint8Array && v.join()`, "1,255"},
		{[]byte(nil), `v.length`, "0"},
		{time.UnixMilli(1500), `v.toISOString()`, "1970-01-01T00:00:01.500Z"},
		{new(big.Int).Lsh(big.NewInt(-1), 70), `v`, "-1180591620717411303424n"},
		{io.EOF, `v instanceof Error && v.message`, "EOF"},
		{map[string]any{"b": []int{1}, "__proto__": map[string]int{"x": 1}}, `JSON.stringify(v) + v.x`, `{"__proto__":{"x":1},"b":[1]}undefined`},
		{&record{position: position{1, 2}, Name: "n", Hidden: 1}, `JSON.stringify(v)`, `{"X":1,"Y":2,"name":"n","next":null,"tags":[]}`},
	} {
		set(t, engine, "v", test.value)
		wantText(t, engine, test.source, test.want)
	}

	cycle := &record{}
	cycle.Next = cycle
	wantError(t, engine.Set("v", cycle), "cyclic")
	wantError(t, engine.Set("v", map[string]any{"a": []any{0, make(chan int)}}), ".a[1]: JavaScript has no counterpart of chan int")
	wantError(t, engine.Set("v", uint64(math.MaxUint64)), "too large")
	wantError(t, engine.Set("v", func() (int, int) { return 0, 0 }), "more than a value")
	wantError(t, engine.Set("v", eval(t, newEngine(t), `({})`)), "another context")
}

func TestJavaScriptToGo(t *testing.T) {
	engine := newEngine(t)
	exported, err := eval(t, engine, `[undefined, null, true, 1.5, "é", 2n ** 64n, new Uint8Array([1, 2, 3]).subarray(1),
		new Int16Array([-1]), new Date(5), { get a() { return [{}]; } }]`).Export()
	want := []any{nil, nil, true, 1.5, "é", new(big.Int).Lsh(big.NewInt(1), 64), []byte{2, 3},
		[]any{-1.0}, time.UnixMilli(5), map[string]any{"a": []any{map[string]any{}}}}
	sameInteger := cmp.Comparer(func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
	if diff := cmp.Diff(want, exported, sameInteger); err != nil || diff != "" {
		t.Errorf("Export: %v\n%s", err, diff)
	}

	decoded := record{Note: "kept"}
	err = eval(t, engine, `({ X: 3, name: "a", next: { tags: ["t"] }, Hidden: 1 })`).Decode(&decoded)
	wantRecord := record{position: position{X: 3}, Name: "a", Note: "kept", Next: &record{Tags: []string{"t"}}}
	if diff := cmp.Diff(wantRecord, decoded, cmp.AllowUnexported(record{})); err != nil || diff != "" {
		t.Errorf("Decode: %v\n%s", err, diff)
	}

	for _, test := range []struct {
		source string
		target any
		want   string
	}{
		{`({ next: { tags: ["a", 1] } })`, new(record), ".next.tags[1]: cannot convert a JavaScript number to string"},
		{`256`, new(uint8), "256 does not fit uint8"},
		{`1.5`, new(int), "1.5 does not fit int"},
		{`[1]`, new([2]int), "length 1"},
		{`new Date(NaN)`, new(time.Time), "NaN"},
		{`new Array(1e9)`, new(any), "longer than the heap"},
		{`{ const a = []; a.push(a, a); a }`, new(any), "cyclic"},
		{`({ get x() { throw new Error("getter"); } })`, new(any), "Error: getter"},
		{`1`, 0, "needs a pointer"},
	} {
		wantError(t, eval(t, engine, test.source).Decode(test.target), test.want)
	}
}

func TestKindsAndTruth(t *testing.T) {
	engine := newEngine(t)
	for source, want := range map[string]string{
		`undefined`: "undefined false", `null`: "null false", `true`: "boolean true", `NaN`: "number false",
		`-2`: "number true", `""`: "string false", `Symbol()`: "symbol true", `0n`: "bigint false",
		`[]`: "object true", `Math.max`: "function true",
	} {
		value := eval(t, engine, source)
		if got := fmt.Sprint(value.Kind(), value.Bool()); got != want {
			t.Errorf("%s is %s, want %s", source, got, want)
		}
	}
}

func TestValuesOutliveCollections(t *testing.T) {
	engine := newEngine(t)
	create := eval(t, engine, `n => ({ label: "item " + n })`)
	var items []cgo.Value
	for n := range 100 {
		must(create.Call(t.Context(), -1)).Release()
		items = append(items, must(create.Call(t.Context(), n)))
	}
	engine.Collect()
	before := engine.Memory().Used
	for n, item := range items {
		label := must(item.Get("label"))
		if want := fmt.Sprint("item ", n); label.String() != want {
			t.Fatalf("got %s, want %s", label, want)
		}
		label.Release()
		item.Release()
	}
	engine.Collect()
	if after := engine.Memory(); after.Used > before-1000 || after.Values != 1 {
		t.Errorf("after releasing, %+v; %d bytes were in use before", after, before)
	}
	_, err := items[0].Get("label")
	wantIs(t, err, cgo.ErrReleased)
}

func TestScopes(t *testing.T) {
	engine := newEngine(t)
	var dropped, kept cgo.Value
	err := engine.Scope(t.Context(), func() error {
		dropped = eval(t, engine, `[1]`)
		kept = dropped.Keep()
		_, err := engine.Eval(t.Context(), `throw [2]`)
		return err
	})
	if thrown, ok := errors.AsType[*cgo.Exception](err); !ok || thrown.Value.String() != "[ 2 ]" {
		t.Errorf("got %v, want the array that was thrown", err)
	}
	_, err = dropped.Get(0)
	wantIs(t, err, cgo.ErrReleased)
	if kept.String() != "[ 1 ]" {
		t.Errorf("the kept value is %s", kept)
	}

	// Neither exceptions nor a callback's values pile up.
	set(t, engine, "echo", func(call cgo.Call) (any, error) { return call.Arg(0).Get("inner") })
	fail := eval(t, engine, `() => { throw echo({ inner: {} }); }`)
	before := engine.Memory().Values
	for range 100 {
		if _, err := fail.Call(t.Context()); err == nil {
			t.Fatal("nothing was thrown")
		}
	}
	if after := engine.Memory().Values; after != before {
		t.Errorf("Go held %d values, and now holds %d", before, after)
	}
}

func TestGoFunctions(t *testing.T) {
	engine := newEngine(t)
	type key struct{}
	set(t, engine, "go", map[string]any{
		"join":    func(separator string, parts ...int) string { return fmt.Sprint(separator, parts) },
		"nothing": func() {},
		"secret":  func(ctx context.Context) any { return ctx.Value(key{}) },
		"fail":    func() error { return fmt.Errorf("reading: %w", io.EOF) },
		"apply":   func(call cgo.Call) (any, error) { return call.Arg(0).Call(call.Context, call.This) },
	})
	wantText(t, engine, `go.join("+", 1, 2)`, "+[1 2]")
	wantText(t, engine, `go.nothing(1)`, "undefined")
	wantText(t, engine, `go.apply(self => self === go)`, "true")
	wantText(t, engine, `try { go.join("+", 1, "2") } catch (e) { String(e) }`,
		"TypeError: argument 3: cannot convert a JavaScript string to int")
	wantText(t, engine, `{ const mine = {}; try { go.apply(() => { throw mine }) } catch (e) { e === mine } }`, "true")
	wantText(t, engine, `try { (function again() { go.apply(again) })() } catch (e) { e instanceof Error }`, "true")

	if got := must(engine.Eval(context.WithValue(t.Context(), key{}, 7), `go.secret()`)); got.Float() != 7 {
		t.Errorf("the function saw %s in its context.Context", got)
	}
	_, err := engine.Eval(t.Context(), `go.apply(() => go.fail())`)
	wantIs(t, err, io.EOF)
	wantError(t, err, "Error: reading: EOF")
	_, err = engine.Global().CallMethod(t.Context(), "absent")
	wantError(t, err, "TypeError: absent is not a function")
	if date := must(must(engine.Get("Date")).New(t.Context(), 9)); must(date.CallMethod(t.Context(), "getTime")).Float() != 9 {
		t.Errorf("new Date(9) is %s", date)
	}
}

func TestExceptions(t *testing.T) {
	engine := newEngine(t)
	image := must(must(compiler.CompileSource("app.js", []byte("function inner() {\n  null.x;\n}\ninner();"), compiler.Options{})).Encode())
	_, err := engine.Run(t.Context(), image)
	thrown, ok := errors.AsType[*cgo.Exception](err)
	if !ok || !strings.HasPrefix(thrown.Message, "TypeError: ") || !strings.HasPrefix(thrown.Stack, "    at inner (app.js:2:") || thrown.OutOfMemory {
		t.Errorf("got %#v", err)
	}

	_, err = engine.Eval(t.Context(), `for (const all = []; ; ) all.push(new Uint8Array(999))`)
	if thrown, ok := errors.AsType[*cgo.Exception](err); !ok || !thrown.OutOfMemory {
		t.Errorf("got %v, want the heap to run out", err)
	}
	wantError(t, engine.Set("large", make([]byte, 1<<20)), "memory")
	_, err = engine.Load(image[:len(image)-1])
	wantError(t, err, "truncated")
	wantText(t, engine, `[1, 2].map(String).join()`, "1,2")
}

func TestEvalAndFunction(t *testing.T) {
	engine := newEngine(t)
	wantText(t, engine, `new Function("a", "b", "return a * b")(6, (0, eval)("3 + 4"))`, "42")
	wantText(t, engine, `try { (0, eval)("1 +") } catch (e) { e instanceof SyntaxError }`, "true")
	_, err := engine.Eval(t.Context(), `let = = 1`)
	wantError(t, err, "SyntaxError")

	roomy := must(cgo.New(cgo.Options{Heap: 1 << 20}))
	defer roomy.Close()
	wantText(t, roomy, `let sum = 0; for (let i = 0; i < 1500; i++) sum += (0, eval)(i + " * 2"); sum`, "2248500")
}

func TestStoppingCannotBeCaught(t *testing.T) {
	engine := newEngine(t)
	set(t, engine, "apply", func(ctx context.Context, f cgo.Value) (cgo.Value, error) { return f.Call(ctx) })
	set(t, engine, "swallow", func(ctx context.Context, f cgo.Value) { _, _ = f.Call(ctx) })
	set(t, engine, "crash", func() { panic(io.ErrClosedPipe) })
	for _, body := range []string{`for (;;);`, `apply(() => { for (;;); })`, `swallow(() => { for (;;); })`, `/(a*)*b/.test("a".repeat(99))`} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err := engine.Eval(ctx, `for (;;) try { `+body+` } catch { globalThis.caught = true }`)
		cancel()
		wantIs(t, err, context.DeadlineExceeded)
	}

	_, err := engine.Eval(t.Context(), `try { apply(crash) } catch { globalThis.caught = true }`)
	if crash, ok := errors.AsType[*cgo.PanicError](err); !ok || !strings.Contains(string(crash.Stack), "cgo_test.go") {
		t.Errorf("got %v, want the panic and its stack", err)
	}
	wantIs(t, err, io.ErrClosedPipe)
	wantText(t, engine, `typeof caught`, "undefined")

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	trap := eval(t, engine, `({ get x() { for (;;); } })`)
	wantIs(t, engine.Scope(ctx, func() error { return trap.Decode(new(any)) }), context.DeadlineExceeded)
}

func TestInnerDeadlineLeavesOuterCallRunning(t *testing.T) {
	engine := newEngine(t)
	set(t, engine, "finishes", func(ctx context.Context, f cgo.Value) bool {
		ctx, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
		defer cancel()
		_, err := f.Call(ctx)
		return err == nil
	})
	wantText(t, engine, `const ended = finishes(() => { for (;;); }); try { throw 1 } catch { ended }`, "false")
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestOptions(t *testing.T) {
	_, err := cgo.New(cgo.Options{Heap: 100})
	wantError(t, err, "out of range")

	options := cgo.Options{Stdout: brokenWriter{}, RandomSeed: 5, Now: func() time.Time { return time.UnixMilli(77) }}
	first, second := must(cgo.New(options)), must(cgo.New(options))
	defer first.Close()
	defer second.Close()
	wantText(t, first, `Date.now()`, "77")
	wantText(t, first, `Math.random()`, eval(t, second, `Math.random()`).String())
	_, err = first.Eval(t.Context(), `for (;;) console.log("lost")`)
	wantIs(t, err, io.ErrShortWrite)
}

func TestClose(t *testing.T) {
	engine := newEngine(t)
	value := eval(t, engine, `[1]`)
	set(t, engine, "quit", engine.Close)
	_, err := engine.Eval(t.Context(), `for (;;) quit()`)
	wantIs(t, err, cgo.ErrClosed)
	_, err = value.Get(0)
	wantIs(t, err, cgo.ErrClosed)
	wantIs(t, engine.Set("x", 1), cgo.ErrClosed)
	value.Keep().Release()
}

func TestPromises(t *testing.T) {
	engine := newEngine(t)
	promise, resolver, err := engine.NewPromise()
	if err != nil {
		t.Fatal(err)
	}
	_, err = promise.Await(t.Context())
	wantIs(t, err, cgo.ErrPending)
	if err := resolver.Reject(io.EOF); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		_, err = promise.Await(t.Context())
		wantError(t, err, "Error: EOF")
	}
	wantError(t, resolver.Resolve(1), "already settled")
}

func finish(t *testing.T, task *cgo.Task) (result cgo.Value, steps int) {
	t.Helper()
	for done := false; !done; steps++ {
		var err error
		if result, done, err = task.Step(t.Context(), 10); err != nil {
			t.Fatal(err)
		}
	}
	return result, steps
}

func TestTasks(t *testing.T) {
	engine := newEngine(t)
	const source = `
		export const count = (n) => Array.from({ length: n }, (_, i) => i).length;
		export const spin = () => { for (;;); };
		Promise.resolve(200).then(count).then((n) => (globalThis.later = n));
		export const first = count(200);`
	program := must(engine.Load(must(must(compiler.CompileSource("app.js", []byte(source), compiler.Options{})).Encode())))
	exports, steps := finish(t, program.Start())
	_, jobSteps := finish(t, engine.StartJobs())
	if steps < 10 || jobSteps < 10 || must(exports.Get("first")).Float() != 200 {
		t.Errorf("%d steps and %d for the jobs gave %s", steps, jobSteps, exports)
	}
	wantText(t, engine, `later`, "200")
	_, err := program.Run(t.Context())
	wantError(t, err, "already run")

	spinning, counting := must(exports.Get("spin")).Start(), must(exports.Get("count")).Start(50)
	if _, done, err := spinning.Step(t.Context(), 10); done || err != nil {
		t.Fatalf("an endless loop gave done = %t, error %v", done, err)
	}
	wantText(t, engine, `1 + 1`, "2")
	_, _, err = counting.Step(t.Context(), 10)
	wantError(t, err, "another task")
	spinning.Abandon()
	if result, _ := finish(t, counting); result.Float() != 50 {
		t.Errorf("got %s, want 50", result)
	}
	_, _, err = spinning.Step(t.Context(), 10)
	wantError(t, err, "has ended")
}

func TestContextsRunInParallel(t *testing.T) {
	var group sync.WaitGroup
	for id := range 8 {
		engine := newEngine(t)
		set(t, engine, "id", func() int { return id })
		group.Go(func() {
			got, err := engine.Eval(t.Context(), `Array.prototype.mine = id();
				let sum = 0; for (let i = 0; i < 2000; i++) sum += [i].mine + id(); sum`)
			if err != nil || got.Float() != float64(4000*id) {
				t.Errorf("context %d gave %s, error %v", id, got, err)
			}
		})
	}
	group.Wait()
}

func BenchmarkCallFromGo(b *testing.B) {
	add := eval(b, newEngine(b), `(a, b) => a + b`)
	for b.Loop() {
		must(add.Call(context.Background(), 1, 2))
	}
}

func benchmarkCallToGo(b *testing.B, add any) {
	loop := eval(b, newEngine(b), `(n, add) => { for (let i = 0; i < n; i++) add(i & 63, 1); }`)
	b.ResetTimer()
	must(loop.Call(context.Background(), b.N, add))
}

func BenchmarkCallToFunc(b *testing.B) {
	benchmarkCallToGo(b, func(call cgo.Call) (any, error) { return int(call.Arg(0).Float() + call.Arg(1).Float()), nil })
}

func BenchmarkCallToReflectedFunction(b *testing.B) {
	benchmarkCallToGo(b, func(x, y int) int { return x + y })
}

func BenchmarkNewContext(b *testing.B) {
	for b.Loop() {
		must(cgo.New(cgo.Options{Heap: 64 << 10})).Close()
	}
}

func TestJoinWorksAfterAnAbandonedOne(t *testing.T) {
	engine := newEngine(t)
	join := eval(t, engine, `var spin = true, list = [{ toString() { while (spin); return "a"; } }, "b"];
		list.push(list);
		() => list.join()`)
	task := join.Start()
	if _, done, err := task.Step(t.Context(), 1000); done || err != nil {
		t.Fatalf("the join ended early: %v", err)
	}
	task.Abandon()
	var joined string
	if err := eval(t, engine, "spin = false, list.join()").Decode(&joined); err != nil || joined != "a,b," {
		t.Errorf("got %q and %v, want a,b,", joined, err)
	}
}
