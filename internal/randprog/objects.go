package randprog

// This part of the generator aims at machine code: it makes loops hot, and then changes what they
// have seen.

import (
	"fmt"
	"strings"
)

// Disguises defines functions that give back their argument. The compiler does not see Reflect.set
// store it, so it guesses each result to be of the kind that the function is named for.
const Disguises = `
const disguises = { integer: 1, fraction: 0.5, string: "s", array: [1], bytes: new Uint8Array(1), words: new Int32Array(1), floats: new Float64Array(1) };
const disguise = (kind, v) => { Reflect.set(disguises, kind, v); };
const integer = (v) => (disguise("integer", v), disguises.integer), fraction = (v) => (disguise("fraction", v), disguises.fraction);
const string = (v) => (disguise("string", v), disguises.string), array = (v) => (disguise("array", v), disguises.array);
const bytes = (v) => (disguise("bytes", v), disguises.bytes), words = (v) => (disguise("words", v), disguises.words);
const floats = (v) => (disguise("floats", v), disguises.floats);
`

// objectsPrelude has what the loops work on. They burn heat, as others burn fuel.
const objectsPrelude = Disguises + `
class Base { #own = 1; constructor(x) { this.x = x; } step(a) { return this.x + a; } swap(a) { const old = this.#own; this.#own = a; return old; } }
class Derived extends Base { constructor(x, y) { super(x); this.y = y; } step(a) { return super.step(a) - 1; } }
function Old(x) { this.y = 2; this.x = x; }
Old.prototype.step = function (a) { return a * this.y; };
let one = new Base(3), two = new Derived(1, 0.5), three = new Old(4), plain = { x: 1, y: 2, step: (a) => a };
const list = [1, 2, 3, 4], uint8 = new Uint8Array([1, 200, 3, 4]), int16 = new Int16Array(4), int32 = new Int32Array([1 << 30, -5, 0, 7]);
const uint32 = new Uint32Array([4e9, 1, 2, 3]), float32 = new Float32Array(4), float64 = new Float64Array([0.5, -0, 1e300, 2]);
globalThis.shared = 1;
let heat = 300;
`

// upset is a statement that breaks something that compiled code may have come to rely on.
func (g *generator) upset() string {
	object, field := g.object(), g.field()
	holder := g.pick(object, object, "Base.prototype", "Derived.prototype", "Old.prototype")
	switch g.random.IntN(12) {
	case 0, 1:
		return fmt.Sprintf("%s.step = function (a) { return %s; };", holder, g.pick("a", "this.y", "a + 0.5", `"s"`))
	case 2:
		return fmt.Sprintf("Reflect.defineProperty(%s, %q, { get() { return log(%s); }, set(v) { log(v); }, configurable: true });",
			holder, field, g.literal())
	case 3:
		return fmt.Sprintf("Reflect.deleteProperty(%s, %q);", holder, field)
	case 4:
		return fmt.Sprintf("Object.%s(%s);", g.pick("freeze", "preventExtensions"), g.pick(object, "list"))
	case 5:
		return fmt.Sprintf("Reflect.setPrototypeOf(%s, %s);", object, g.pick("Base.prototype", "Old.prototype", "{ x: 9, z: 8, step: log }"))
	case 6:
		return fmt.Sprintf("%s = new Proxy(%[1]s, { get: (target, key) => (log(key), target[key]) });", object)
	case 7:
		return fmt.Sprintf("Math.%s = %s;", g.pick("abs", "floor", "max", "imul", "sqrt"), g.pick("Math.min", "Math.ceil", "log"))
	case 8:
		return g.pick("Reflect.deleteProperty(list, 1);", "Reflect.set(list, 'length', 2);", "Old.prototype = { step: log, z: 5 };")
	case 9:
		return `Reflect.defineProperty(globalThis, "shared", { get: () => log(5), set: log });`
	}
	return fmt.Sprintf("%s = %s;", object, g.construction(g.literal))
}

func (g *generator) object() string { return g.pick("one", "two", "three", "plain") }

func (g *generator) field() string { return g.pick("x", "x", "y", "z") }

func (g *generator) construction(operand func() string) string {
	return fmt.Sprintf(g.pick("new Base(%s, %s)", "new Derived(%s, %s)", "new Old(%s, %s)", "({ y: %s, x: %s, step: log })"), operand(), operand())
}

// place is a property, an element or a global.
func (g *generator) place() string {
	switch n := g.random.IntN(10); {
	case n == 0:
		return "shared"
	case n < 5:
		return g.object() + "." + g.field()
	}
	indexed := g.pick("list", "list", "uint8", "int16", "int32", "uint32", "float32", "float64")
	if g.chance(20) {
		indexed = fmt.Sprintf("%s(%s)", g.pick("array", "bytes", "words", "floats"), indexed)
	}
	return fmt.Sprintf("%s[%s]", indexed, g.pick("0", "1", "3", "4", "-1", "heat & 3", "heat % 5", "heat / 2 % 4"))
}

func (g *generator) objectExpression(operand func() string) string {
	switch g.random.IntN(15) {
	case 0, 1:
		return fmt.Sprintf("%s.step(%s)", g.object(), operand())
	case 2:
		return fmt.Sprintf(g.pick("%s.step.call(%s, %s)", "%s.step.apply(%s, [%s])"), g.object(), g.object(), operand())
	case 3:
		return fmt.Sprintf("Base.prototype.swap.call(%s, %s)", g.pick("one", "two"), operand())
	case 4:
		return g.construction(operand) + "." + g.field()
	case 5, 6:
		return fmt.Sprintf("Math.%s(%s)", g.pick("abs", "floor", "ceil", "round", "trunc", "sqrt"), operand())
	case 7:
		return fmt.Sprintf("Math.%s(%s, %s)", g.pick("min", "max", "imul"), operand(), operand())
	case 8, 9:
		return fmt.Sprintf("%s(%s)", g.pick("integer", "integer", "fraction", "string"), operand())
	case 10:
		return g.scoped(func() string {
			item := g.name("a")
			g.variables = append(g.variables, variable{name: item})
			visit := g.pick("list.forEach(%s)", "list.map(%s)[1]", "list.filter(%s).length", "list.some(%s)", "list.every(%s)", "list.reduce(%s, 1)")
			return fmt.Sprintf(visit, fmt.Sprintf("(%s) => --heat > 0 && brief(%s)", item, operand()))
		})
	case 11:
		return g.pick("list.length", "uint8.length", `"text".charCodeAt(heat % 5)`, "(typeof "+g.object()+".step)")
	}
	return g.place()
}

// hotLoop runs a few statements long enough for their inline caches to fill, and upsets them late.
func (g *generator) hotLoop() string {
	return g.scoped(func() string {
		index, sum := g.name("i"), g.name("v")
		start := g.pick("0", "0", "0.5", "1073741800", "(-1073741800)")
		g.variables = append(g.variables, variable{index, true}, variable{name: sum})
		var body strings.Builder
		for range 1 + g.random.IntN(3) {
			fmt.Fprintf(&body, "%s = brief(%[1]s %s %s);\n%s;\n", sum, g.pick("+", "+", "-", "*", "^"), g.expression(2), g.assignment(1))
		}
		turn := body.String()
		if g.chance(40) {
			turn = fmt.Sprintf("try {\n%s} catch (e) { %s--; }\n", turn, sum)
		}
		return fmt.Sprintf("{ let %s = %s; for (let %s = 0; %[3]s < 12 && --heat > 0; %[3]s++) {\n%sif (%[3]s === 8) { %[5]s }\n} log(%[1]s); }",
			sum, start, index, turn, g.upset())
	})
}
