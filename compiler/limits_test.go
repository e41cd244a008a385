package compiler_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/kiln/kiln/compiler"
)

// repeat writes a pattern n times, with its index in place of each @.
func repeat(n int, pattern string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(strings.ReplaceAll(pattern, "@", strconv.Itoa(i)))
	}
	return out.String()
}

// largeBodies are for a function of a, which is 1. Each leaves the sum of the integers below n in s.
var largeBodies = map[string]func(n int) string{
	"live values": func(n int) string {
		return repeat(n, "let v@ = a * @; if (v@ < 0) s++;\n") + repeat(n, "s += v@;")
	},
	"variables in a loop": func(n int) string {
		return "for (let i = 0; i < 2; i++) { s = 0;" + repeat(n, "if (i == 0) var v@ = a * @;\n") + repeat(n, "s += v@;") + "}"
	},
	"rotated variables": func(n int) string {
		swaps := repeat(n, "{ const old = v@; v@ = t; t = old; }\n")
		return repeat(n, "let v@ = a * @;") + "let t = 0; for (let i = 0; i < 3; i++) {" + swaps + "} s = t;" + repeat(n, "s += v@;")
	},
	"variables in a switch": func(n int) string {
		return "for (let i = 0; i < " + strconv.Itoa(n) + "; i++) switch (i) {" + repeat(n, "case @: var v@ = @; break;\n") + "}" + repeat(n, "s += v@;")
	},
	"variables in a try": func(n int) string {
		return "try {" + repeat(n, "var v@ = a * @;\n") + "a.b.c } catch {" + repeat(n, "s += v@;") + "}"
	},
	"captures": func(n int) string {
		return repeat(n, "let v@ = a;") + "const set = () => {" + repeat(n, "v@ *= @;\n") + "}; [set][0]();" + "s = [() => {" + repeat(n, "s += v@;") + "return s }][0]();"
	},
	"names": func(n int) string {
		return repeat(n, "globalThis.g@ = {k@: a * @.5}; g@ = g@.k@ - 0.5; s += g@;\n")
	},
	"literals": func(n int) string {
		return "const o = {" + repeat(n, "k@: @,") + "}, items = [" + repeat(n, "o.k@,") + "]; for (const item of items) s += item;"
	},
	"doubles": func(n int) string {
		return repeat(n, "let v@ = a * 0.25;") + "for (let i = 0; i < 2; i++) {" + repeat(n, "v@ = v@ * 0.5 * 4;\n") + "}" + repeat(n, "s += v@ * @;")
	},
	"words": func(n int) string {
		return repeat(n, "let v@ = a * @ | 0;") + "for (let i = 0; i < 4; i++) {" + repeat(n, "v@ = v@ << 24 | v@ >>> 8;\n") + "}" + repeat(n, "s += v@;")
	},
	"functions": func(n int) string {
		return repeat(n, "function g@(x) { return x > 1 ? g0(x - 1) : (s += @) }\n") + repeat(n, "g@(a);")
	},
	"yields": func(n int) string {
		return "for (const item of (function* () { try {" + repeat(n, "yield @;\n") + "} finally { a++ } })()) s += item;"
	},
}

func largeProgram(body string) string {
	return "globalThis.f = function (a) { let s = 0;\n" + body + "\nreturn s }; console.log(f(1))"
}

// TestLargeFunctions goes past the near registers, the short jumps, the window of constants and the
// passes' budgets.
func TestLargeFunctions(t *testing.T) {
	for name, body := range largeBodies {
		for _, n := range []int{12, 70, 600} {
			for _, options := range []compiler.Options{{}, {NoOptimize: true}} {
				if got, want := output(t, largeProgram(body(n)), options), fmt.Sprintln(n*(n-1)/2); got != want {
					t.Errorf("%d %s, %+v: got %q, want %q", n, name, options, got, want)
				}
			}
		}
	}
}

func TestManyStatics(t *testing.T) {
	source := repeat(600, "let v@ = @;") + "globalThis.f = () => {" + repeat(600, "v@++;") + "}; f(); console.log(" + repeat(600, "v@ + ") + "0)"
	if got, want := output(t, source, compiler.Options{}), fmt.Sprintln(600*601/2); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkLargeFunctions shows whether the time for each byte stays level as one function grows.
func BenchmarkLargeFunctions(b *testing.B) {
	for name, body := range largeBodies {
		for _, n := range []int{1000, 10000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				source := []byte(largeProgram(body(n)))
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					if _, err := compiler.CompileSource("large.js", source, compiler.Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
