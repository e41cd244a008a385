package tests

// These tests write programs that are too regular or too large to keep as scripts.

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/randprog"
)

// operatorTable calls each of `table` on every pair of values, and prints a hash of what it gave.
const operatorTable = `
const values = [0, -0, 1, -1, 2, 31, 32, -7, 255, 65536, 1073741823, -1073741824, 1073741824, -2147483648, 4294967295, 0.5, -0.5, -2.5,
  1e21, NaN, -Infinity, "", "3", "é€", true, null, undefined, 3n, { valueOf: () => 4 }];
const text = (v) => Object.is(v, -0) ? "-0" : typeof v === "object" ? "object" : typeof v + v;
for (const [name, operate] of table) {
  let hash = 0;
  for (const a of values) for (const b of operate.length > 1 ? values : [0]) {
    let result;
    try { result = text(operate(a, b)); } catch (error) { result = error.name; }
    for (let i = 0; i < result.length; i++) hash = (hash * 31 + result.charCodeAt(i)) | 0;
  }
  console.log(name, hash);
}
`

// operatorGroups has expressions of A and B. Some use a result again, to test what was inferred of it.
var operatorGroups = map[string][]string{
	"arithmetic": {
		"A + B", "A - B", "A * B", "A / B", "A % B", "A * B + 1", "(A % B) * 2 - 1", "-A", "+A", "A + 1", "A - 100", "A * 3", "A * -1", "A * 0",
		"A % 8", "A % -3", "A / 4", "A + 1073741000", "(t = A, ++t)", "(t = A, t--, t)", "A + 's'", "`${A}`",
	},
	"bits": {
		"A & B", "A | B", "A ^ B", "A << B", "A >> B", "A >>> B", "~A", "A >>> 0", "A >>> 1", "A << 1", "A << 23", "A >> 31", "A & -2",
		"((A ^ B) >>> 1) + 1", "(A << 13 ^ B) >>> 0", "((A | 0) + (B | 0)) | 0", "(A >>> 2) * 2",
	},
	"tests": {
		"A < B", "A <= B", "!(A > B)", "A >= B", "A == B", "A != B", "A === B", "A !== 0", "!A", "A ?? B", "typeof A",
		"(t = A) < 0 ? t - 1 : t + 1", "(t = A) > 1073741822 ? t + 1 : t >= 0 ? t % 5 : -t", "(t = A) <= 255 && t >= 255 ? t * 2 : t",
	},
	"built-ins": {
		"Math.abs(A)", "Math.floor(A)", "Math.ceil(A)", "Math.round(A)", "Math.trunc(A)", "Math.sqrt(A)", "Math.min(A, B)", "Math.max(A, B)",
		"Math.imul(A, B)", "'aé€'.charCodeAt(A)", "'aé€'.charAt(A)", "'aé€'[A]", "[1, , 3][A]", "A.length", "A.constructor === Number",
		"(u8[0] = A, u8[0])", "(u32[0] = A, u32[0] + 1)", "(f32[0] = A, f32[0])", "(u8[A] = 7, u8[B])", "(bytes(f32)[1] = A, floats(u32)[B])",
	},
}

// operandForms are ways to write an operand: guessed rightly or wrongly, of a known range, and unboxed.
var operandForms = [][2]string{
	{"a", "b"}, {"integer(a)", "integer(b)"}, {"fraction(a)", "integer(b)"}, {"string(a)", "fraction(b)"},
	{"(a & 255)", "(b >> 2)"}, {"(fraction(a) * 1)", "b"},
}

func TestCompiledOperators(t *testing.T) {
	first, second := regexp.MustCompile(`\bA\b`), regexp.MustCompile(`\bB\b`)
	for group, expressions := range operatorGroups {
		t.Run(group, func(t *testing.T) {
			t.Parallel()
			var source strings.Builder
			source.WriteString(randprog.Disguises + "const u8 = new Uint8Array(3), u32 = new Uint32Array(2), f32 = new Float32Array(2);\nconst table = [\n")
			for _, expression := range expressions {
				parameters := "a"
				if second.MatchString(expression) {
					parameters = "a, b"
				}
				for _, form := range operandForms {
					text := second.ReplaceAllString(first.ReplaceAllString(expression, form[0]), form[1])
					fmt.Fprintf(&source, "[%q, (%s) => { let t; return %s; }],\n", text, parameters, text)
				}
			}
			flags := quickBuild
			if *compileAll {
				flags = noWarnings
			}
			r := compiledText(t, source.String()+"];"+operatorTable, machinecode.Repeated, flags)
			r.checkInProcess(t, libraryOf(t, r.Program))
		})
	}
}

// numbered repeats a text, with its number in the place of each @.
func numbered(count int, text string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(text, "@", fmt.Sprint(i)))
	}
	return out.String()
}

func TestCompiledLargeFunctions(t *testing.T) {
	for name, source := range map[string]string{
		"registers": `globalThis.f = (n, call) => {` + numbered(30, "let i@ = n + @, d@ = n * 0.5 + @, o@ = { n: @ };") +
			`for (let k = 0; k < 4; k++) { try {` + numbered(30, "i@ += o@.n; d@ *= 1.5;") + `call(k); } catch { i0--; } }
			return [` + numbered(30, "i@, d@, o@.n,") + `].join(); };
			for (const n of [1, 1073741800, "2"]) console.log(f(n, (k) => { if (k === 2) throw [k]; }));`,
		"doubles": `globalThis.f = function* (n) {` + numbered(40, "let d@ = n / 4 + @;") +
			`for (let k = 0; k < 3; k++) {` + numbered(40, "d@ = d@ * 0.5 + 0.25;") + `yield [k]; } yield 0` + numbered(40, " + d@") + `; };
			console.log(...f(1), ...f("3"));`,
		"parameters": `globalThis.f = function (` + numbered(70, "p@,") + `) { return new.target ? [p0, p69] : [p0, p3, p4, p62, p69].join(); };
			for (let i = 0; i < 3; i++) console.log(f(), f(1, 2, 3, 4, 5), f(` + numbered(72, "i + @,") + `), new f(i), new f(` + numbered(70, "@.5,") + `));`,
		"entries": `globalThis.f = function* (n) {` + numbered(260, "yield n += @;") + `}; let sum = 0; for (const n of f(1)) sum += n; console.log(sum);`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compiledText(t, source, machinecode.All, quickBuild).check(t)
		})
	}
}

func TestCompiledNamesStayTextOnHost(t *testing.T) {
	const payload = `*/ injected(); /*`
	source := `const all = {};`
	for _, name := range []string{
		payload, `"); injected("`, "\\", "\n#error injected\n", "??/", "%s%d%!", "\x00", "é€", "int", "ctx", "", strings.Repeat("long", 200),
	} {
		source += fmt.Sprintf(`all[%q] = { %[1]q(o) { o[%[1]q] = %[1]q; return o[%[1]q] + globalThis[%[1]q] + new Error().stack.length; } }[%[1]q];`+"\n", name)
	}
	source += `let $ = 0, JS_UNDEFINED = 1, ünï = 2; function main() { return $++ + JS_UNDEFINED++ + ünï++; }
		for (const f of [main, ...Object.values(all)]) console.log(JSON.stringify([f.name, f({})]));`
	for _, file := range []string{"a\"; injected(); \"\\.js", "a\n#error injected ??/ é %s.js"} {
		made := compileTextAhead(t, file, source, machinecode.All, append([]string{"-trigraphs"}, quickBuild...))
		if strings.Contains(string(made.Code.C), payload) {
			t.Errorf("the C has %q", payload)
		}
		compiledRun{Program: made, want: interpreted(t, file, source), heap: scriptHeap}.checkInProcess(t, libraryOf(t, made))
	}
}
