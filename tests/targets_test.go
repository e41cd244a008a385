package tests

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/kiln/kiln/internal/run"
)

// onEachTarget runs a test of what must not differ between the targets.
func onEachTarget(t *testing.T, test func(t *testing.T, target string)) {
	t.Run("Host", func(t *testing.T) { test(t, run.Host) })
	t.Run("RV32", func(t *testing.T) {
		needRV32(t)
		test(t, run.RV32)
	})
}

func TestEndings(t *testing.T) {
	tests := []struct {
		name, source   string
		heap           int
		stdout, stderr string
		// uncaught are parts of the error's text.
		uncaught []string
	}{
		{name: "streams", source: `console.log("é"); console.error("b"); console.log("c")`, stdout: "é\nc\n", stderr: "b\n"},
		{name: "jobs", source: `Promise.resolve(1).then(console.log); console.log(await 2)`, stdout: "1\n2\n"},
		{
			name: "throw", source: "function fail() {\n  throw new RangeError('no');\n}\nconsole.log(1);\nfail();",
			stdout: "1\n", uncaught: []string{"RangeError: no\n    at fail (app.js:2:", "app.js:5:"},
		},
		{name: "rejected module", source: `await 0; throw new TypeError("late")`, uncaught: []string{"TypeError: late"}},
		{name: "unhandled rejection", source: `Promise.reject(new Error("lost"))`, uncaught: []string{"Error: lost"}},
		{name: "never settles", source: `await new Promise(() => {})`, uncaught: []string{"Error: the program awaits a promise that never settles"}},
		{name: "full heap", source: `for (const all = [];;) all.push({ all })`, heap: 16 << 10, uncaught: []string{"16k", "--heap"}},
		{name: "full stack", source: `const f = n => f(n + 1) + 1; f(0)`, heap: 9000, uncaught: []string{"9000 bytes", "--heap"}},
		{name: "large heap", source: `console.log(new Uint8Array(48 << 20).length)`, stdout: "50331648\n"},
		{name: "clock", source: `console.log(Date.now() > 1.7e12)`, stdout: "true\n"},
	}
	onEachTarget(t, func(t *testing.T, target string) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				var stdout, stderr bytes.Buffer
				_, err := run.Image(withTimeout(t), compileText(t, "app.js", test.source),
					run.Options{Target: target, Heap: test.heap, Stdout: &stdout, Stderr: &stderr})
				checkOutput(t, []byte(test.stdout), stdout.Bytes())
				checkOutput(t, []byte(test.stderr), stderr.Bytes())
				checkUncaught(t, err, test.uncaught...)
			})
		}
	})
}

func TestEvalIsRefusedOnRV32(t *testing.T) {
	needRV32(t)
	_, err := run.Image(withTimeout(t), compileText(t, "app.js", `new Function("")`), run.Options{Target: run.RV32})
	checkUncaught(t, err, "EvalError", "need the compiler")
}

func checkUncaught(t *testing.T, err error, parts ...string) {
	t.Helper()
	if _, uncaught := errors.AsType[*run.Uncaught](err); uncaught != (len(parts) > 0) || err != nil && !uncaught {
		t.Fatalf("got error %v, want one with %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}

func TestBadImagesAreRefused(t *testing.T) {
	image := compileText(t, "app.js", `console.log("this must not run")`)
	changed := func(offset int) []byte {
		damaged := bytes.Clone(image)
		damaged[offset]++
		return damaged
	}
	onEachTarget(t, func(t *testing.T, target string) {
		for _, test := range []struct {
			image  []byte
			reason string
		}{
			{nil, "image"},
			{[]byte("console.log('source text, and not bytecode')"), "image"},
			{image[:len(image)-1], "truncated"},
			{changed(4), "version"},
			{changed(len(image) - 1), "checksum"},
		} {
			_, err := run.Image(withTimeout(t), test.image, run.Options{Target: target})
			checkUncaught(t, err, test.reason)
		}
	})
}

func TestCancellation(t *testing.T) {
	image := compileText(t, "app.js", `for (;;) try { for (;;); } catch {}`)
	onEachTarget(t, func(t *testing.T, target string) {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, err := run.Image(ctx, image, run.Options{Target: target}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the deadline's error", err)
		}
	})
}

func TestStatsAgreeOnHostAndRV32(t *testing.T) {
	needRV32(t)
	image := compileText(t, "app.js", `globalThis.kept = []; for (let i = 0; i < 5000; i++) kept[i % 50] = { i, text: "n" + i };`)
	measure := func(target string) run.Stats {
		stats, err := run.Image(withTimeout(t), image, run.Options{Target: target, Heap: 16 << 10})
		if err != nil {
			t.Fatal(err)
		}
		stats.Time, stats.Apps = 0, nil
		return stats
	}
	host, device := measure(run.Host), measure(run.RV32)
	if again := measure(run.RV32); !reflect.DeepEqual(again, device) || device.Instructions < 5000 || device.FlashBytes == 0 || device.CStackBytes == 0 {
		t.Errorf("two runs on rv32 gave\n%+v\n%+v", device, again)
	}
	if host.LiveBytes != device.LiveBytes || host.LinkBytes != device.LinkBytes || host.Collections == 0 || device.Collections == 0 {
		t.Errorf("the targets differ:\n%+v\n%+v", host, device)
	}
}
