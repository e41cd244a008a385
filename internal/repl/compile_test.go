package repl

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/kiln/kiln/cgo"
)

func TestEntries(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("counter.ts", []byte("const x = 'inner'; export let count = 0; export default () => (count++, x);"), 0o666); err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	engine, err := cgo.New(cgo.Options{Stdout: &output})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	for _, test := range [][2]string{
		{"1 + 1", "2"},
		{"_ * 3 // a comment", "6"},
		{`"text"`, "'text'"},
		{"{a: 1}", "{ a: 1 }"},
		{"{ let inner = 1; }", ""},
		{"typeof inner", "'undefined'"},
		{"let x: number = 1, {y, z: [z = 5]} = {y: 2, z: []}; function sum() { return x + y + z }", ""},
		{"x = 10; sum()", "17"},
		{"let x;", ""},
		{"x", "undefined"},
		{"const fixed = await Promise.resolve(4); fixed", "4"},
		{"fixed = 5", "TypeError"},
		{"const fixed = fixed + 1; fixed", "5"},
		{"const broken = missing()", "ReferenceError"},
		{"const broken = 1; broken", "1"},
		{"for (var i = 0; i < 3; i++) { var last = i }", ""},
		{"var i; [i, last]", "[ 3, 2 ]"},
		{"abstract class Shape { static made = 0; constructor(readonly side: number) { Shape.made++ } }", ""},
		{"export class Square extends Shape { get area() { return this.side ** 2 } }", ""},
		{"[new Square(3).area, Shape.made, Square.name]", "[ 9, 1, 'Square' ]"},
		{"enum Colour { Red, Green }", ""},
		{"interface Nothing {}", ""},
		{"Colour[Colour.Green]", "'Green'"},
		{"early(); function early() { return 1 } export function outer() { return early() }", ""},
		{"function early() { return 2 }", ""},
		{"[outer(), outer.name]", "[ 2, 'outer' ]"},
		{`import bump, { count as total } from "./counter"; let x = "mine"`, ""},
		{"[bump(), total, x]", "[ 'inner', 1, 'mine' ]"},
		{`import * as counter from "./counter"; counter.count`, "0"},
		{`(await import("./counter")).default()`, "'inner'"},
		{"let café = 1; café", "1"},
		{"1 +* 2", `repl.ts:1:4: error: Unexpected "*"`},
		{`import "./absent"`, "absent"},
	} {
		output.Reset()
		image, err := compile(test[0])
		if err == nil {
			_, err = engine.Run(t.Context(), image)
		}
		if got := strings.TrimSpace(output.String()); err == nil && got != test[1] || err != nil && (test[1] == "" || len(test[1]) < 5 || !strings.Contains(err.Error(), test[1])) {
			t.Errorf("%s\ngives %q, %v; want %s", test[0], got, err, test[1])
		}
	}
}

func TestUnfinishedEntries(t *testing.T) {
	for entry, unfinished := range map[string]bool{
		"function f() {": true, "[1,\n2": true, "`a\nb": true, "/* note": true, "1 +": true, "if (x)": true, "f(é, // c": true,
		"{a: 1,": true, "{a: 1, b: 2,": true, "`${": true, "try {}": true,
		"'open": false, "/open": false, "1 2": false, "}": false, "f(]": false,
	} {
		if _, err := compile(entry); err == nil || errors.Is(err, errIncomplete) != unfinished {
			t.Errorf("%q gives %v", entry, err)
		}
	}
}
