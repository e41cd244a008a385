package aot

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

type typedClass struct {
	guess ssa.Guess
	name  string
	size  int
	// holds is empty for a class of floats.
	holds span
}

var typedClasses = []typedClass{
	{ssa.GuessInt8Array, "JS_CLASS_INT8_ARRAY", 1, span{math.MinInt8, math.MaxInt8}},
	{ssa.GuessUint8Array, "JS_CLASS_UINT8_ARRAY", 1, span{0, math.MaxUint8}},
	{ssa.GuessInt16Array, "JS_CLASS_INT16_ARRAY", 2, span{math.MinInt16, math.MaxInt16}},
	{ssa.GuessUint16Array, "JS_CLASS_UINT16_ARRAY", 2, span{0, math.MaxUint16}},
	{ssa.GuessInt32Array, "JS_CLASS_INT32_ARRAY", 4, anyWord},
	{ssa.GuessUint32Array, "JS_CLASS_UINT32_ARRAY", 4, span{0, math.MaxUint32}},
	{ssa.GuessFloat32Array, "JS_CLASS_FLOAT32_ARRAY", 4, span{}},
	{ssa.GuessFloat64Array, "JS_CLASS_FLOAT64_ARRAY", 8, span{}},
}

func (c typedClass) ofFloats() bool { return c.holds == span{} }

// expectedClass is the one class of typed array that is expected, if nothing else is indexed.
func expectedClass(guess ssa.Guess) (typedClass, bool) {
	guess &= ssa.GuessTypedArray | ssa.GuessArray
	index := slices.IndexFunc(typedClasses, func(c typedClass) bool { return c.guess == guess })
	return typedClasses[max(index, 0)], index >= 0
}

// typedElement gives the test that an element is there, and then its address.
func (t *translator) typedElement(class typedClass, cell, index string) (test, address string) {
	word := reservedWords + slices.Index(t.program.shapes, class.name)
	return fmt.Sprintf("kn_has_typed(%s, WORD(%d), %s)", cell, word, index), fmt.Sprintf("kn_typed_at(ctx, %s, %s, %d)", cell, index, class.size)
}

// element translates access by a key that is computed.
func (t *translator) element() bool {
	operands := t.in.Operands
	switch op := t.in.Op; op {
	case isa.GetElem:
		t.readElement(operand{register: operands[1], guess: t.guess(1)})
	case isa.GetIndex:
		t.readElement(operand{register: -1, integer: operands[1]})
	case isa.SetElem:
		t.writeElement(operand{register: operands[1], guess: t.guess(1)}, operand{register: operands[2], guess: t.guess(2)})
	case isa.DefineElem:
		value, key := t.value(operands[2]), operand{register: operands[1], guess: t.guess(1)}
		cell, test := t.indexed(key)
		t.unless(both(test, fmt.Sprintf("kn_define_in_array(ctx, %s, %s, %s)", cell, t.tagged(key), value)), "", func() {
			t.support("kn_define_element", operands[0], operands[1], value)
		})
	case isa.GetPresent:
		key := operand{register: operands[1], guess: t.guess(1)}
		cell, test := t.indexed(key)
		t.unless(both(test, fmt.Sprintf("kn_read_array(ctx, %s, %s, &v)", cell, t.tagged(key))), "an element of an array", func() {
			t.engine("STORE", "kn_keyed", operands[0], operands[1], "JS_UNDEFINED", opcode(op))
		})
		t.give("v", factOf(anything))
	case isa.Delete:
		t.engine("STORE", "kn_keyed", operands[0], operands[1], "JS_UNDEFINED", opcode(op))
		t.give("v", factOf(anything))
	case isa.In:
		t.engine("STORE", "kn_keyed", operands[1], operands[0], "JS_UNDEFINED", opcode(op))
		t.give("v", factOf(boolean))
	case isa.InstanceOf:
		t.engine("STORE", "kn_instance_of", operands[0], operands[1])
		t.give("v", factOf(boolean))
	default:
		return false
	}
	return true
}

// indexed gives the receiver's cell, and the test that it is one and that the key is an integer.
func (t *translator) indexed(key operand) (cell, test string) {
	t.trust(key)
	t.tagged(key)
	cell, test = t.cellOr(t.in.Operands[0], t.guess(0)&(ssa.GuessNumber|ssa.GuessBoolean) == 0)
	return cell, both(test, t.areSmall(key))
}

func (t *translator) isNamed(key operand) bool {
	return t.about(key).kinds&small == 0 || key.guess&ssa.GuessString != 0 && key.guess&ssa.GuessNumber == 0
}

func (t *translator) readElement(key operand) {
	receiver, guess := t.in.Operands[0], t.guess(0)
	slowly := func() { t.support("kn_read_element", receiver, t.tagged(key)) }
	if t.isNamed(key) {
		slowly()
		t.give("v", factOf(anything))
		return
	}
	cell, test := t.indexed(key)
	index := t.tagged(key)
	class, typed := expectedClass(guess)
	switch {
	case typed:
		t.readTyped(class, cell, index, test, guess.Only(class.guess), slowly)
		return
	case guess.Only(ssa.GuessString) || t.state[receiver].kinds == text:
		t.unless(fmt.Sprintf("kn_character_at(ctx, %s, %s, &v)", t.value(receiver), index), "a character of a string", slowly)
	default:
		t.unless(both(test, fmt.Sprintf("kn_read_array(ctx, %s, %s, &v)", cell, index)), "an element of an array", slowly)
	}
	t.give("v", factOf(anything))
}

// readTyped with sure leaves the rest to the interpreter, and so knows its result.
func (t *translator) readTyped(class typedClass, cell, index, test string, sure bool, slowly func()) {
	const expects = "an element of the typed array that was guessed"
	has, address := t.typedElement(class, cell, index)
	test = both(test, has)
	load := fmt.Sprintf("kn_load_%s(%s, %s)", pick(class.ofFloats(), "float", "integer"), class.name, address)
	if sure {
		t.require(fmt.Sprintf("KN_LIKELY(%s) ? (element = %s, true) : !!(element = kn_find_typed(ctx, %s, %s, %s))",
			test, address, t.value(t.in.Operands[0]), index, class.name), expects)
		if load = strings.Replace(load, address, "element", 1); class.ofFloats() {
			t.giveDouble(load)
		} else {
			t.giveWord(load, class.holds, class.holds.low < 0)
		}
		return
	}
	box := fmt.Sprintf("kn_box_word(ctx, %s, %t, &v)", load, class.holds.low < 0)
	if class.ofFloats() {
		box = fmt.Sprintf("kn_box(ctx, %s, &v)", load)
	}
	t.unless(both(test, box), expects, slowly)
	t.give("v", factOf(anything))
}

func (t *translator) writeElement(key, value operand) {
	receiver := t.in.Operands[0]
	slowly := func() { t.support("kn_write_element", receiver, t.tagged(key), t.tagged(value)) }
	if t.isNamed(key) {
		slowly()
		return
	}
	class, typed := expectedClass(t.guess(0))
	stored, storable := "", ""
	switch reg := t.about(value); {
	case !typed:
		stored = t.tagged(value)
	case class.ofFloats() && (reg.kinds.within(number) || value.guess.Only(ssa.GuessNumber)):
		stored = t.asDouble(value)
	case class.ofFloats():
		stored, storable = "d", fmt.Sprintf("kn_read_double(ctx, %s, &d)", t.tagged(value))
	case reg.isUnboxed():
		stored = t.asWord(value, "w")
	default:
		t.trust(value)
		stored, storable = fmt.Sprintf("(uint32_t)kn_int_value(%s)", t.tagged(value)), t.areSmall(value)
	}
	cell, test := t.indexed(key)
	if !typed {
		t.unless(both(test, fmt.Sprintf("kn_write_array(ctx, %s, %s, %s)", cell, t.tagged(key), stored)), "room in an array", slowly)
		return
	}
	has, address := t.typedElement(class, cell, t.tagged(key))
	store := fmt.Sprintf("(kn_store_%s(%s, %s, %s), true)", pick(class.ofFloats(), "float", "integer"), class.name, address, stored)
	t.unless(both(both(test, storable), both(has, store)), "an element of the typed array that was guessed", slowly)
}
