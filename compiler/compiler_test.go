package compiler_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/image"
)

func compile(t *testing.T, source string, options compiler.Options) *image.Image {
	t.Helper()
	options.Verify = true
	img, err := compiler.CompileSource("test.js", []byte(source), options)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// output is what a program prints, followed by its exception if it throws one.
func output(t *testing.T, source string, options compiler.Options) string {
	t.Helper()
	data, err := compile(t, source, options).Encode()
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	engine, err := cgo.New(cgo.Options{Heap: 8 << 20, Stdout: &out})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if _, err := engine.Run(ctx, data); err != nil {
		fmt.Fprint(&out, err)
	}
	return out.String()
}

func disassemble(t *testing.T, img *image.Image) string {
	t.Helper()
	var out strings.Builder
	if err := image.Disassemble(&out, img); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct{ source, want string }{
		{"with ({}) {}", "test.js:1:1"},
		{"function f(" + repeat(256, "p@,") + ") {}", "at most 255 parameters"},
		{strings.Repeat("for (;;) ", 300) + ";", "nested more than 256 deep"},
		{strings.Repeat("() => ", 300) + "1", "nested more than 256 deep"},
	} {
		_, err := compiler.CompileSource("test.js", []byte(test.source), compiler.Options{})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.30q gave %v, want %q", test.source, err, test.want)
		}
	}
}

func TestDirectEvalThrowsWhenItRuns(t *testing.T) {
	got := output(t, "if (globalThis.never) eval('1'); console.log('ran'); eval('2')", compiler.Options{})
	if want := "ran\nEvalError: direct eval is not supported"; !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScripts(t *testing.T) {
	const source = `var v = 1; let l = 2; function f() {}
		const own = (name) => Object.getOwnPropertyDescriptor(globalThis, name)?.configurable;
		console.log(own("v"), own("f"), own("l"), this === globalThis)`
	for _, test := range []struct {
		prefix, want string
		options      compiler.Options
	}{
		{"export {};", "undefined undefined undefined false\n", compiler.Options{}},
		{"", "false false undefined true\n", compiler.Options{Script: true}},
		{"", "true true undefined true\n", compiler.Options{Eval: true}},
		{"'use strict';", "undefined undefined undefined true\n", compiler.Options{Eval: true}},
	} {
		if diff := cmp.Diff(test.want, output(t, test.prefix+source, test.options)); diff != "" {
			t.Errorf("%+v: %s", test.options, diff)
		}
	}
}

func TestInlinedCallsStayInTraces(t *testing.T) {
	const source = `function inner(o) { return o.x.y; }
function outer(o) { return inner(o) + 1; }
try { for (let i = 0; i < 2; i++) outer({}); } catch (error) { console.log(error.stack); }`
	if sites := compile(t, source, compiler.Options{}).Sites; len(sites) != 2 {
		t.Fatalf("got %d sites, want both calls inlined", len(sites))
	}
	got := output(t, source, compiler.Options{})
	if diff := cmp.Diff(output(t, source, compiler.Options{NoOptimize: true}), got); diff != "" || !strings.Contains(got, "inner (test.js:1:32)") {
		t.Errorf("got %s%s", got, diff)
	}
}

func TestDump(t *testing.T) {
	var dump strings.Builder
	compile(t, "console.log(6 * 7)", compiler.Options{Dump: &dump, DumpAfter: "deadcode"})
	if !strings.Contains(dump.String(), " 42 ") {
		t.Errorf("the dump has no folded constant:\n%s", &dump)
	}
	_, err := compiler.CompileSource("test.js", nil, compiler.Options{Dump: &dump, DumpAfter: "polish"})
	if err == nil || !strings.Contains(err.Error(), "polish") {
		t.Errorf("an unknown pass gave %v", err)
	}
}

func TestLibrary(t *testing.T) {
	library := func(source string) (*compiler.Library, error) {
		return compiler.CompileLibrary(fstest.MapFS{"a.ts": {Data: []byte(source)}}, map[string]int32{"LIMIT": 100})
	}
	compiled, err := library(`const TWICE = LIMIT * 2; let cache;
		export function get(o) { return cache ??= native($field(o, 1), TWICE); }`)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]int{"get": 1}, compiled.Exports); diff != "" {
		t.Error(diff)
	}
	code := disassemble(t, compiled.Image)
	for _, want := range []string{"GET_INTERNAL", "GET_STATIC", "CALL_CONST2", "native", "200"} {
		if !strings.Contains(code, want) {
			t.Errorf("no %s in\n%s", want, code)
		}
	}
	for source, want := range map[string]string{
		"const table = [1]; export function f() { return table; }": "table is not a constant",
		"export function f(o, i) { return $field(o, i); }":         "must be a constant",
		"export function f() { return $nothing(); }":               "not an intrinsic",
		"export function f() { outside = 1; }":                     "cannot assign to outside",
	} {
		if _, err := library(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", source, err, want)
		}
	}
}
