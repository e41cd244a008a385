package aot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler/isa"
)

// places says where a register's value is at hand. A live register has at least one of the first three.
type places uint8

const (
	inLocal places = 1 << iota
	inFrame
	// inDouble alone, in a tagged register, is a number whose box has been put off.
	inDouble
	// decoded is a reference whose pointer is at hand too.
	decoded
)

type register struct {
	fact
	places
}

func (r register) in(p places) bool { return r.places&p != 0 }

func (r register) isUnboxed() bool { return !r.in(inLocal|inFrame) && r.kinds != rawDouble }

// state has an element for each near register.
type state []register

// inFrameOnly is the state in which the interpreter leaves a frame.
func (f *function) inFrameOnly(live liveSet) state {
	s := make(state, min(f.Registers, isa.NearRegisters))
	for r := range live.all.all {
		s[r] = register{factOf(pick(f.isRaw(r), pick(live.doubles.has(r), rawDouble, rawWord), anything)), inFrame}
	}
	return s
}

// ---- Moving values between places ----

func (t *translator) local(r int) string  { t.locals |= only(r); return fmt.Sprintf("r%d", r) }
func (t *translator) double(r int) string { t.doubles |= only(r); return fmt.Sprintf("f%d", r) }

// value is a register as a tagged value or a raw word.
func (t *translator) value(r int) string {
	if r >= isa.NearRegisters {
		return fmt.Sprintf("fp[%d]", r)
	}
	reg := &t.state[r]
	if reg.isConstant() {
		return literal(reg.fact)
	}
	t.load(r)
	return t.local(r)
}

func literal(f fact) string {
	if f.kinds == rawWord {
		return fmt.Sprintf("%#xu", uint32(f.low))
	}
	return fmt.Sprintf("INT(%d)", f.low)
}

func (t *translator) load(r int) {
	switch reg := &t.state[r]; {
	case reg.in(inLocal):
		return
	case reg.isConstant():
		t.write("%s = %s;", t.local(r), literal(reg.fact))
	case reg.in(inFrame):
		t.write("%s = fp[%d];", t.local(r), r)
	default:
		t.require(fmt.Sprintf("kn_box(ctx, %s, &%s)", t.double(r), t.local(r)), "")
	}
	t.state[r].places |= inLocal
}

// unboxed is a register as a double. The interpreter takes over for a value that is hard to convert.
func (t *translator) unboxed(r int) string {
	reg := &t.state[r]
	switch {
	case reg.in(inDouble):
	case reg.kinds == rawDouble:
		t.write("%s = kn_load_double(&fp[%d]);", t.double(r), r)
	case reg.isConstant():
		return fmt.Sprintf("%d.0", reg.low)
	case reg.isSmall():
		t.write("%s = kn_float_from_int(kn_int_value(%s));", t.double(r), t.value(r))
	case reg.kinds.within(number):
		t.write("%s = kn_number_value(ctx, %s);", t.double(r), t.value(r))
	default:
		t.require(fmt.Sprintf("kn_read_double(ctx, %s, &%s)", t.value(r), t.double(r)), "a number")
		reg.kinds = number
	}
	reg.places |= inDouble
	return t.double(r)
}

// cell is the pointer that a register refers to. It must be known to be a reference.
func (t *translator) cell(r int) string {
	if t.load(r); !t.state[r].in(decoded) {
		t.pointers |= only(r)
		t.write("DECODE(%d);", r)
		t.state[r].places |= decoded
	}
	return fmt.Sprintf("CELL(%d)", r)
}

// storeOf is the statement that puts a register, which is not a number without its box, in the frame.
func (t *translator) storeOf(r int) string {
	if t.state[r].kinds == rawDouble {
		return fmt.Sprintf("kn_store_double(&fp[%d], %s);", r, t.double(r))
	}
	return fmt.Sprintf("fp[%d] = %s;", r, t.value(r))
}

func (t *translator) spill(which registers) {
	for r := range which.all {
		if t.state[r].isUnboxed() {
			t.load(r)
		}
	}
	for r := range which.all {
		if !t.state[r].in(inFrame) {
			t.write("%s", t.storeOf(r))
			t.state[r].places |= inFrame
		}
	}
}

// surviving are the registers that matter after the current instruction, however it ends.
func (t *translator) surviving() registers {
	return t.in.after.all&^t.in.writes | t.in.handlerNeeds().all
}

// collecting runs emit, whose code may collect or hand the frame over, with the frame complete.
func (t *translator) collecting(alsoNeeded registers, emit func()) {
	t.spill(t.surviving() | alsoNeeded)
	emit()
	for r := range t.state {
		t.state[r].places &^= inLocal | decoded
	}
}

// conform moves the given registers to where target has them.
func (t *translator) conform(target state, which registers) {
	// What can fail comes first, while the state still describes the frame.
	for r := range which.all {
		if t.state[r].isUnboxed() && target[r].in(inLocal|inFrame) {
			t.load(r)
		}
	}
	for r := range which.all {
		if want := target[r]; !t.state[r].implies(want.fact) {
			t.establish(r, want.fact)
		}
	}
	for r := range which.all {
		want := target[r]
		if want.in(inDouble) {
			if name := t.unboxed(r); name != t.double(r) {
				t.write("%s = %s;", t.double(r), name)
			}
		}
		if want.in(inLocal) {
			t.load(r)
		}
		if want.in(decoded) {
			t.cell(r)
		}
		if want.in(inFrame) {
			t.spill(only(r))
		}
	}
}

// establish tests a testable fact, and leaves if it does not hold.
func (t *translator) establish(r int, want fact) {
	have := t.state[r].fact
	if have.implies(want) {
		return
	}
	value := t.value(r)
	switch {
	case want.kinds == rawWord:
		t.require(fmt.Sprintf("SIGNED(%s) >= %d && SIGNED(%[1]s) <= %[3]d", value, want.low, want.high), "a smaller integer")
	case want.isSmall() && have.within(want.span):
		t.require(fmt.Sprintf("JS_IsInt(%s)", value), "a small integer")
	case want.isSmall():
		t.require(fmt.Sprintf("kn_in_range(%s, %d, %d)", value, want.low, want.high), "a small integer")
	case want.kinds == number:
		t.require(fmt.Sprintf("kn_is_number(ctx, %s)", value), "a number")
	case want.kinds == object:
		t.require(fmt.Sprintf("kn_is_object(ctx, %s)", value), "an object")
	case want.kinds == reference:
		t.require(fmt.Sprintf("JS_IsPtr(%s)", value), "an object or a string")
	default:
		panic(fmt.Sprintf("aot: %v cannot be tested", want))
	}
	t.narrow(r, want)
}

// narrow records that a fact holds as well.
func (t *translator) narrow(r int, also fact) {
	reg := &t.state[r]
	both := fact{reg.kinds & also.kinds, reg.intersect(also.span)}
	// Code that follows a contradiction never runs, so either fact will do.
	reg.fact = pick(both.kinds == 0 || both.low > both.high, also, both)
}

// ---- Handing over ----

// exit gives the label of code that completes the frame, and has the interpreter go on at t.resume.
func (t *translator) exit(how string) string {
	var stores, boxes []string
	for r := range t.needed.all {
		switch reg := t.state[r]; {
		case reg.in(inFrame):
		case reg.isUnboxed():
			boxes = append(boxes, fmt.Sprintf("if (!kn_box_into(ctx, fp, PC(%d), %d, %s))\n        return JS_EXCEPTION;", t.resume, r, t.double(r)))
		default:
			stores = append(stores, t.storeOf(r))
		}
	}
	code := strings.Join(slices.Concat(stores, boxes, []string{fmt.Sprintf("return %s(ctx, fp, PC(%d));", how, t.resume)}), "\n    ")
	index, ok := t.exitIndex[code]
	if !ok {
		index = len(t.exits)
		t.exitIndex[code] = index
		t.exits = append(t.exits, code)
	}
	return fmt.Sprintf("leave%d", index)
}

func (t *translator) leave() {
	t.write("goto %s;", t.exit("kn_hand_over"))
	t.state = nil
}

// fails is the negation of a guard. One that expects nothing in particular is not counted.
func (t *translator) fails(condition, expects string, leaves bool) string {
	if !t.program.checking || expects == "" || !t.final {
		return fmt.Sprintf("FAILS(%s)", condition)
	}
	g := Guard{Expects: expects, Leaves: leaves}
	g.File, g.Line, g.Column = t.program.source.Locate(t.offset)
	return fmt.Sprintf("COUNTED(%d, %s)", t.program.guard(g), condition)
}

// require leaves unless the condition holds. The instruction must have had no effect yet.
func (t *translator) require(condition, expects string) {
	t.write("if (%s)\n    goto %s;", t.fails(condition, expects, true), t.exit("kn_hand_over"))
}

// unless runs a slow path, which leaves its result in v, if the condition fails. Afterwards every
// value is where it was before.
func (t *translator) unless(condition, expects string, slowly func()) {
	t.write("if (%s) {", t.fails(condition, expects, false))
	t.aside(slowly)
	t.write("}")
}

func (t *translator) aside(slowly func()) { t.asideKeeping(0, slowly) }

// asideKeeping also puts back registers that the rest of the instruction reads.
func (t *translator) asideKeeping(operands registers, slowly func()) {
	quick := t.state
	t.state = slices.Clone(quick)
	t.depth++
	slowly()
	t.conform(quick, t.in.after.all&^t.in.writes|operands)
	t.depth--
	t.state = quick
}

// ---- Results ----

// give makes an expression the value of the instruction's destination.
func (t *translator) give(expression string, is fact) {
	r := t.in.last()
	if r >= isa.NearRegisters {
		t.write("fp[%d] = %s;", r, expression)
		return
	}
	if t.in.Gives && is.kinds != rawWord {
		is.kinds = pick(is.kinds&kindsOf(t.in.Value.Type) != 0, is.kinds&kindsOf(t.in.Value.Type), is.kinds)
	}
	if t.in.after.all.has(r) {
		t.write("%s = %s;", t.local(r), expression)
	}
	t.state[r] = register{is, inLocal}
}

// giveDouble is give for a number that is unboxed, and stays so for as long as it can.
func (t *translator) giveDouble(expression string) {
	r := t.in.last()
	if !t.isRaw(r) && len(t.Handlers) > 0 {
		// A box that is made later could fail outside the handler's range.
		t.require(fmt.Sprintf("kn_box(ctx, %s, &v)", expression), "")
		t.give("v", factOf(number))
		return
	}
	t.write("%s = %s;", t.double(r), expression)
	t.state[r] = register{factOf(pick(t.isRaw(r), rawDouble, number)), inDouble}
}
