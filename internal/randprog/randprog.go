// Package randprog writes random programs that always end, for comparing the compiler's optimised
// output with its plain output, its machine code and other engines. A seed always gives the same program.
package randprog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// prelude has what a program reports through. Loops and calls burn fuel, and stop when it is gone.
// Objects log their conversions, so that the order of evaluation shows.
const prelude = `"use strict";
let fuel = 300, text = "";
const later = [];
function show(v) {
  switch (typeof v) {
    case "number": return Object.is(v, -0) ? "-0" : "" + v;
    case "string": return '"' + v.slice(0, 24) + '"' + v.length;
    case "bigint": return v + "n";
    case "object": return v === null ? "null" : v instanceof Error ? v.name : "object";
    case "boolean": return "" + v;
    default: return typeof v;
  }
}
function log(v) { if (text.length < 6000) text += show(v) + " "; return v; }
function noisy(v) { return { p: v, valueOf() { log("valueOf"); return typeof v === "number" ? v : 7; }, toString() { log("toString"); return "q"; } }; }
function brief(v) { return typeof v === "string" ? v.slice(-20) : typeof v === "bigint" ? v % 1000n : v; }
function* count(n) { try { for (let i = 0; i < n; i++) yield i; } finally { log("closed"); } }
function attempt(f) { try { log(f(2, 0.5)); } catch (e) { log(e); } }
Function.prototype.toString = function () { return "function"; };
Error.prototype.toString = function () { return "error"; };
`

type variable struct {
	name     string
	constant bool
}

type generator struct {
	random    *rand.Rand
	names     int
	depth     int
	variables []variable
	functions []string
	// labels are those of the loops around, within the current function.
	labels                  []string
	inFunction, inGenerator bool
	// numeric keeps to numbers, so that types are inferred and values unboxed.
	numeric bool
	// objects adds methods, prototypes, typed arrays and hot loops.
	objects bool
}

// Program is the source for a seed. It prints one line.
func Program(seed uint64) string {
	g := &generator{random: rand.New(rand.NewPCG(seed, 1)), numeric: seed%3 == 0, objects: seed%5 < 3}
	var body strings.Builder
	body.WriteString(g.declarations(2, 2, func() string {
		var parts strings.Builder
		for range 4 {
			fmt.Fprintf(&parts, "try {\n%s} catch (e) { log(e); }\n", g.block())
		}
		return parts.String()
	}))
	source := body.String()
	if seed%2 == 0 {
		source = "(function () {\n" + source + "})();\n"
	}
	if g.objects {
		source = objectsPrelude + source
	}
	return prelude + source + "fuel = 30; for (const f of later.slice(0, 12)) attempt(f);\nconsole.log(text);\n"
}

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g *generator) pick(choices ...string) string { return choices[g.random.IntN(len(choices))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// scoped runs body, and then forgets what it declared.
func (g *generator) scoped(body func() string) string {
	variables, functions := len(g.variables), len(g.functions)
	g.depth++
	defer func() {
		g.variables, g.functions, g.depth = g.variables[:variables], g.functions[:functions], g.depth-1
	}()
	return body()
}

// declarations declares variables and hoisted functions around body. The functions can see all of
// the variables, including those that are initialised after body.
func (g *generator) declarations(variables, functions int, body func() string) string {
	var before, after strings.Builder
	outermost := g.depth == 0
	declare := func(out *strings.Builder) {
		kind, name, value := g.pick("var", "let", "const"), g.name("v"), g.literal()
		if !outermost && g.chance(60) {
			value = g.expression(2)
		}
		fmt.Fprintf(out, "%s %s = %s;\n", kind, name, value)
		g.variables = append(g.variables, variable{name, kind == "const"})
	}
	for range variables {
		declare(&before)
	}
	first := len(g.functions)
	for range functions {
		g.functions = append(g.functions, g.name("f"))
	}
	early := len(g.variables)
	if g.chance(12) {
		declare(&after)
	}
	for _, name := range g.functions[first:] {
		fmt.Fprintf(&after, "function %s%s\n", name, g.function(false))
	}
	if g.chance(90) {
		g.variables = g.variables[:early]
	}
	return before.String() + body() + after.String()
}

func (g *generator) block() string {
	return g.scoped(func() string {
		functions := 0
		if g.depth < 4 && g.chance(35) {
			functions = 1
		}
		return g.declarations(g.random.IntN(3), functions, func() string {
			var out strings.Builder
			for range 1 + g.random.IntN(max(5-g.depth, 2)) {
				out.WriteString(g.statement() + "\n")
			}
			return out.String()
		})
	})
}

// function gives a parameter list and a body.
func (g *generator) function(generator bool) string {
	labels, inFunction, inGenerator := g.labels, g.inFunction, g.inGenerator
	g.labels, g.inFunction, g.inGenerator = nil, true, false
	defer func() { g.labels, g.inFunction, g.inGenerator = labels, inFunction, inGenerator }()
	return g.scoped(func() string {
		first, second := g.name("a"), g.name("a")
		parameters := first + ", " + second
		g.variables = append(g.variables, variable{name: first})
		if g.chance(15) {
			parameters += " = " + g.expression(1)
		}
		g.variables = append(g.variables, variable{name: second})
		g.inGenerator = generator
		if !generator && g.chance(45) {
			// Small enough to inline, and with no calls so that it needs no fuel.
			functions := g.functions
			g.functions = nil
			defer func() { g.functions = functions }()
			if !strings.Contains(parameters, "=") {
				return fmt.Sprintf("(%s) { return %s; }", parameters, g.expression(2))
			}
		}
		if strings.Contains(parameters, "(") {
			parameters = first + ", " + second
		}
		return fmt.Sprintf("(%s) {\nif (--fuel < 0) return 1;\n%sreturn %s;\n}", parameters, g.block(), g.expression(2))
	})
}

func (g *generator) statement() string {
	if g.depth > 5 {
		return g.simpleStatement()
	}
	if g.objects && g.chance(12) {
		return g.hotLoop()
	}
	switch g.random.IntN(16) {
	case 0, 1:
		return fmt.Sprintf("if (%s) {\n%s} else {\n%s}", g.condition(), g.block(), g.block())
	case 2, 3, 4:
		return g.loop()
	case 5:
		return fmt.Sprintf("try {\n%s} catch (e) { log(e); %s }", g.block(), g.simpleStatement())
	case 6:
		return fmt.Sprintf("try {\n%s} finally {\n%s}", g.block(), g.block())
	case 7:
		var cases strings.Builder
		for range g.random.IntN(3) * 7 {
			fmt.Fprintf(&cases, "case %d: %s", g.random.IntN(200)%(3+g.random.IntN(200))-2, g.pick("", "break;\n", g.assignment(0)+"; break;\n"))
		}
		return fmt.Sprintf("switch (%s) {\n%scase 0: %s\ndefault: %s break;\ncase %s: {\n%s}\n}",
			g.expression(1), &cases, g.simpleStatement(), g.simpleStatement(), g.expression(0), g.block())
	case 8:
		return fmt.Sprintf("later.push(function %s);", g.function(false))
	}
	return g.simpleStatement()
}

func (g *generator) loop() string {
	return g.scoped(func() string {
		label, index := g.name("l"), g.name("i")
		var head string
		switch g.random.IntN(7) {
		case 0:
			head = fmt.Sprintf("for (const %s of %s)", index, g.pick("count(3)", "[1, 2.5, -7]"))
		case 1:
			head = fmt.Sprintf("for (const %s of (function* %s)(1, 2))", index, g.function(true))
		case 2:
			head = fmt.Sprintf("for (const %s in {x: 1, y: 2})", index)
		case 3:
			head = fmt.Sprintf("for (let %s = 0; --fuel > 0 && %s; %[1]s++)", index, g.condition())
		default:
			head = fmt.Sprintf("for (%s %s = 0; %[2]s < %d; %[2]s++)", g.pick("var", "let"), index, g.random.IntN(4))
		}
		g.variables, g.labels = append(g.variables, variable{index, true}), append(g.labels, label)
		defer func() { g.labels = g.labels[:len(g.labels)-1] }()
		if g.chance(15) {
			g.variables = g.variables[:len(g.variables)-1]
			return fmt.Sprintf("%s: do {\n%s} while (--fuel > 0 && %s);", label, g.block(), g.condition())
		}
		return fmt.Sprintf("%s: %s {\n%s}", label, head, g.block())
	})
}

func (g *generator) simpleStatement() string {
	switch n := g.random.IntN(20); {
	case n < 2 && len(g.labels) > 0:
		return fmt.Sprintf("if (%s) %s %s;", g.condition(), g.pick("break", "continue"), g.pick(g.labels...))
	case n == 2 && g.inFunction:
		return fmt.Sprintf("if (%s) return %s;", g.condition(), g.expression(1))
	case n == 3:
		return fmt.Sprintf("if (%s) throw %s;", g.condition(), g.expression(0))
	case n < 7 && g.inGenerator:
		return fmt.Sprintf("yield %s;", g.expression(1))
	case n == 7:
		return fmt.Sprintf("[%s, %s] = [%s, %s];", g.target(), g.target(), g.expression(0), g.expression(0))
	case n == 8:
		return fmt.Sprintf("later.push(() => %s);", g.expression(1))
	case n == 9:
		a, b := g.target(), g.target()
		return fmt.Sprintf("{ const t = %s; %[1]s = %s; %[2]s = t; }", a, b)
	case n < 15:
		return g.assignment(3) + ";"
	}
	return "log(" + g.expression(3) + ");"
}

// target is a place to assign to. It is seldom a constant, and never a loop's counter.
func (g *generator) target() string {
	if g.objects && g.chance(30) {
		return g.place()
	}
	for _, v := range slices.Backward(g.variables) {
		if (!v.constant || v.name[0] == 'v' && g.chance(2)) && g.chance(45) {
			return v.name
		}
	}
	return "later.spare"
}

func (g *generator) assignment(depth int) string {
	if g.chance(20) {
		return g.target() + g.pick("++", "--")
	}
	if g.numeric {
		return fmt.Sprintf("%s %s %s", g.target(), g.pick("=", "=", "+=", "-=", "*=", "^=", "|=", ">>>="), g.expression(depth))
	}
	value := g.expression(depth)
	if strings.ContainsAny(value, "+*`<f") {
		// Strings and BigInts must not grow without bound, here or in a function that is called.
		value = "brief(" + value + ")"
	}
	return fmt.Sprintf("%s %s %s", g.target(), g.pick("=", "=", "=", "-=", "^=", "||=", "&&=", "??="), value)
}

func (g *generator) condition() string {
	if g.chance(25) {
		return g.expression(2)
	}
	return fmt.Sprintf("%s %s %s", g.expression(1), g.pick("<", "<=", ">", ">=", "===", "!==", "==", "!="), g.expression(1))
}

func (g *generator) literal() string {
	switch {
	case g.chance(55):
		return g.pick("0", "1", "2", "3", "5", "13", "24", "31", "200", "(-1)", "(-128)")
	case g.numeric || g.chance(45):
		return g.pick("0.5", "0.25", "1.1", "(-0)", "1073741823", "1073741824", "(-1073741825)", "0xedb88320", "4294967295", "1e21", "NaN")
	}
	return g.pick(`""`, `"a"`, `"12"`, `"number"`, "null", "undefined", "true", "false", "noisy(3)", "noisy(0.5)", "noisy(1)", g.pick("3n", "Symbol.iterator"))
}

func (g *generator) expression(depth int) string {
	if depth <= 0 || g.chance(10) {
		if len(g.variables) > 0 && g.chance(65) {
			return g.variables[len(g.variables)-1-g.random.IntN(1+g.random.IntN(len(g.variables)))].name
		}
		return g.literal()
	}
	operand := func() string { return g.expression(depth - 1) }
	switch n := g.random.IntN(24); {
	case g.objects && g.chance(35):
		return g.objectExpression(operand)
	case n < 3 && len(g.functions) > 0:
		return fmt.Sprintf("%s(%s, %s)", g.pick(g.functions...), operand(), operand())
	case n == 3:
		return fmt.Sprintf("(%s ? %s : %s)", g.expression(depth-1), operand(), operand())
	case n == 4:
		return "(" + g.assignment(depth-1) + ")"
	case n == 5:
		return fmt.Sprintf("(%s %s)", g.pick("-", "+", "~"), operand())
	case n < 10:
		return fmt.Sprintf("(%s %s %s)", operand(), g.pick("&", "|", "^", ">>", ">>>"), operand())
	case n == 10:
		return fmt.Sprintf("(+%s << %s)", operand(), operand())
	case n < 17 || g.numeric:
		return fmt.Sprintf("(%s %s %s)", operand(), g.pick("+", "+", "-", "*", "/", "%"), operand())
	}
	return g.otherExpression(operand)
}

func (g *generator) otherExpression(operand func() string) string {
	switch g.random.IntN(10) {
	case 0, 1:
		return fmt.Sprintf("(%s %s %s)", operand(), g.pick("&&", "||", "??", "<", "===", "==", ","), operand())
	case 2:
		return fmt.Sprintf("(%s %s)", g.pick("!", "typeof", "void"), operand())
	case 3:
		return fmt.Sprintf(`(%s + "-" + %s + ":" + %s)`, operand(), operand(), operand())
	case 4:
		return fmt.Sprintf("`${%s}/${brief(%s)}`", operand(), operand())
	case 5:
		return fmt.Sprintf("(%s)?.p", operand())
	case 6:
		return fmt.Sprintf("({p: %s, q: %s})[%s]", operand(), operand(), g.pick(`"p"`, "noisy(1)"))
	case 7:
		return fmt.Sprintf("(typeof %s === %s)", operand(), g.pick(`"number"`, `"object"`, `"undefined"`))
	case 8:
		return fmt.Sprintf("(() => %s)()", operand())
	}
	return "log(" + operand() + ")"
}
