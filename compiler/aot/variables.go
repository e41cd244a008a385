package aot

import (
	"fmt"
	"math"
	"strconv"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
)

var specialNames = map[isa.SpecialValue]string{
	isa.Undefined: "JS_UNDEFINED", isa.Null: "JS_NULL", isa.False: "JS_FALSE", isa.True: "JS_TRUE", isa.Hole: "KN_HOLE",
}

func special(operand int) (string, fact) {
	value := isa.SpecialValue(operand)
	return specialNames[value], factOf(pick(value == isa.Hole, hole, pick(value <= isa.Null, nullish, boolean)))
}

func doubleLiteral(n float64) string {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return fmt.Sprintf("kn_double_from_bits(%#xu)", math.Float64bits(n))
	}
	return strconv.FormatFloat(n, 'e', -1, 64)
}

// variable translates the instructions for registers, constants, statics, captures and boxes.
func (t *translator) variable() bool {
	operands, unknown := t.in.Operands, factOf(anything)
	switch t.in.Op {
	case isa.Move, isa.WordMove, isa.FloatMove, isa.LoadFar, isa.StoreFar:
		t.move(operands[0])
	case isa.LoadInt:
		t.give(literal(exactly(operands[0])), exactly(operands[0]))
	case isa.LoadSpecial:
		t.give(special(operands[0]))
	case isa.LoadConst, isa.LoadConstWide:
		t.give(t.constantValue(operands[0]))
		if c, _ := t.constant(operands[0]); t.in.after.all.has(operands[1]) {
			if n, ok := c.(image.Double); ok {
				t.write("%s = %s;", t.double(operands[1]), doubleLiteral(float64(n)))
				t.state[operands[1]].places |= inDouble
			}
		}
	case isa.Callee:
		t.give("fp[KN_FRAME_CALLEE]", factOf(object))
	case isa.GetStatic, isa.GetStaticWide:
		t.give(t.static(operands[0]), unknown)
	case isa.SetStatic, isa.SetStaticWide:
		t.write("%s = %s;", t.static(operands[1]), t.value(operands[0]))
	case isa.GetCapture, isa.GetCaptureWide:
		t.give(capture(operands[0]), unknown)
	case isa.GetBox:
		t.readBox(t.value(operands[0]))
	case isa.GetCapturedBox:
		t.readBox(capture(operands[0]))
	case isa.SetBox:
		t.writeBox(t.value(operands[0]), t.value(operands[1]))
	case isa.SetCapturedBox:
		t.writeBox(capture(operands[1]), t.value(operands[0]))
	case isa.CheckInit:
		if t.state[operands[0]].kinds&hole != 0 {
			t.require(t.value(operands[0])+" != KN_HOLE", "an initialised variable")
			t.narrow(operands[0], factOf(anything&^hole))
		}
	default:
		return false
	}
	return true
}

func (t *translator) move(from int) {
	to := t.in.last()
	if from >= isa.NearRegisters {
		t.give(t.value(from), factOf(anything))
		return
	}
	source := t.state[from]
	if source.kinds == rawDouble || source.isUnboxed() && to < isa.NearRegisters {
		t.giveDouble(t.unboxed(from))
		return
	}
	t.give(t.value(from), source.fact)
}

func (t *translator) static(operand int) string {
	c, _ := t.constant(operand)
	if v := t.in.Value; v != nil && v.Variable() != nil {
		return fmt.Sprintf("STATIC(%d /* %s */)", c, identifier(v.Variable().Name))
	}
	return fmt.Sprintf("STATIC(%d)", c)
}

func capture(index int) string { return fmt.Sprintf("CAPTURE(%d)", index) }

const boxValue = "KN_CELL(KnBox, w)->value"

func (t *translator) readBox(box string) {
	t.useBox(box, "v = "+boxValue, "kn_frozen_box_value", "w")
	t.give("v", factOf(anything))
}

func (t *translator) writeBox(box, value string) {
	t.useBox(box, boxValue+" = "+value, "kn_frozen_box_set", "w", value)
}

// useBox puts the box in w. Only a snapshot has boxes of another kind.
func (t *translator) useBox(box, access, inFlash string, args ...any) {
	quick := fmt.Sprintf("kn_is_kind(ctx, w = %s, KN_BOX) && (%s, true)", box, access)
	if t.program.hasSnapshot() {
		t.unless(quick, "", func() { t.engine("STORE", inFlash, args...) })
	} else {
		t.require(quick, "")
	}
}

// literal translates the instructions that make a closure, a box, an object or an array.
func (t *translator) literal() bool {
	operands := t.in.Operands
	switch t.in.Op {
	case isa.NewBox:
		value := t.value(operands[0])
		t.reserve("sizeof(KnBox)")
		t.write("v = kn_take_box(ctx, %s);", value)
		t.give("v", factOf(otherCell))
		return true
	case isa.Closure:
		c, _ := t.constant(operands[0])
		made := t.program.Image.Functions[c.(image.FunctionRef)]
		values := t.values(t.in.List)
		t.reserve(fmt.Sprintf("sizeof(KnClosure) + %d", 4*made.Captures))
		t.write("v = kn_take_closure(ctx, FUNCTION(%d), %#x, %d);", c, uint8(made.Flags), made.Captures)
		t.initialise("sizeof(KnClosure)", values)
		if made.Captures > len(values) {
			t.write("kn_fill(frame + %d, frame + %d, JS_UNDEFINED);", len(values), made.Captures)
		}
	case isa.Array:
		values := t.values(t.in.List)
		t.reserve(fmt.Sprintf("kn_array_size(%d)", len(values)))
		t.write("v = kn_take_array(ctx, %d, %[1]d);", len(values))
		t.initialise("sizeof(KnArray) + sizeof(KnValues)", values)
	case isa.Object:
		t.objectLiteral()
	case isa.NewObject:
		t.engine("STORE", "kn_new_object", strconv.Itoa(operands[0]))
	case isa.Append:
		t.appendItems()
		return true
	default:
		return false
	}
	t.give("v", factOf(object))
	return true
}

func (t *translator) values(list []int) []string {
	values := make([]string, len(list))
	for i, r := range list {
		values[i] = t.value(r)
	}
	return values
}

// reserve leaves it to the interpreter to collect, which costs far more than leaving does.
func (t *translator) reserve(bytes string) { t.require(fmt.Sprintf("kn_has_room(ctx, %s)", bytes), "") }

// initialise writes values into the new cell in v, from an offset on.
func (t *translator) initialise(offset string, values []string) {
	t.write("frame = kn_heap_pointer(ctx, v - 1 + %s);", offset)
	for i, value := range values {
		t.write("frame[%d] = %s;", i, value)
	}
}

func (t *translator) objectLiteral() {
	keys, _ := t.constantValue(t.in.Operands[0])
	shape := fmt.Sprintf("WORD(%d)", t.program.word(site{op: isa.Object, key: keys}, 1))
	bytes := 4 + 4*len(t.in.List)
	values := t.values(t.in.List)
	t.write("if (%s) {", t.fails(fmt.Sprintf("%s != KN_SITE_EMPTY && kn_has_room(ctx, %d)", shape, bytes), "", false))
	t.asideKeeping(t.in.reads.all, func() {
		t.collecting(t.in.reads.all, func() { t.write("v = kn_literal_site(ctx, fp, %s, %s, &%s);\nCHECK();", t.end(), keys, shape) })
	})
	t.write("}")
	t.write("v = kn_take(ctx, %d);", bytes)
	t.initialise("0", append([]string{shape}, values...))
}

func (t *translator) appendItems() {
	array, count := t.in.Operands[0], len(t.in.List)
	t.require(fmt.Sprintf("kn_class_of(ctx, %s) == JS_CLASS_ARRAY", t.value(array)), "")
	t.collecting(t.in.reads.all, func() {
		t.write("kn_stop_at(ctx, fp, %s);", t.end())
		t.write("if (kn_array_reserve(ctx, fp[%d], kn_array_length(ctx, fp[%[1]d]) + %d) < 0)\n    return JS_EXCEPTION;", array, count)
	})
	for _, value := range t.values(t.in.List) {
		t.write("kn_store_within(ctx, KN_CELL(KnArray, %s), KN_CELL(KnArray, %[1]s)->length, %s);", t.value(array), value)
	}
}
