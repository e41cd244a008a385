package aot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// test is a condition, and what each outcome says of one register.
type test struct {
	condition    string
	register     int
	holds, fails fact
}

func (t *translator) branch(b *block) {
	op := t.in.Op
	negated := op.Negated() < op
	if negated {
		op = op.Negated()
	}
	found := t.test(op)
	if negated {
		found = test{"!(" + found.condition + ")", found.register, found.fails, found.holds}
	}
	learn := func(is fact) {
		if is.kinds != 0 {
			t.narrow(found.register, is)
		}
	}
	onward := slices.Clone(t.state)
	learn(found.holds)
	t.write("if (%s) {", found.condition)
	t.depth++
	t.edge(b, b.succs[0], false)
	t.depth--
	t.write("}")
	t.state = onward
	learn(found.fails)
}

func (t *translator) truthy(r int) string {
	switch reg := t.state[r]; {
	case reg.isUnboxed():
		return fmt.Sprintf("kn_float_less(0, __builtin_fabs(%s))", t.double(r))
	case reg.kinds.within(boolean | nullish):
		return t.value(r) + " == JS_TRUE"
	case reg.isSmall():
		return t.value(r) + " != 0"
	case reg.kinds.within(object | nullish):
		return fmt.Sprintf("JS_IsPtr(%s)", t.value(r))
	}
	return fmt.Sprintf("kn_is_truthy(ctx, %s)", t.value(r))
}

var typeTests = []struct {
	name string
	is   kinds
}{
	isa.TypeUndefined: {"UNDEFINED", nullish | hole}, isa.TypeBoolean: {"BOOLEAN", boolean}, isa.TypeNumber: {"NUMBER", number},
	isa.TypeString: {"STRING", text}, isa.TypeSymbol: {"SYMBOL", otherCell}, isa.TypeBigInt: {"BIGINT", otherCell},
	isa.TypeFunction: {"FUNCTION", object}, isa.TypeObject: {"OBJECT", object | nullish}, isa.TypeAnyObject: {"ANY_OBJECT", object},
}

// test gives the condition of a jump that is not the negation of another.
func (t *translator) test(op isa.Op) test {
	operands := t.in.Operands
	r := operands[0]
	switch op {
	case isa.JumpIfTrue:
		return test{t.truthy(r), r, factOf(anything &^ nullish), fact{}}
	case isa.JumpIfNullish:
		return test{fmt.Sprintf("kn_is_nullish(%s)", t.value(r)), r, factOf(nullish), factOf(anything &^ nullish)}
	case isa.JumpIfSpecial:
		name, is := special(operands[1])
		return test{t.value(r) + " == " + name, r, is, pick(is.kinds == hole, factOf(anything&^hole), fact{})}
	case isa.JumpIfType:
		kind := typeTests[operands[1]]
		return test{fmt.Sprintf("kn_has_type(ctx, %s, KN_TYPE_%s)", t.value(r), kind.name), r, factOf(kind.is), fact{}}
	case isa.JumpIfSameName:
		name, _ := t.constantValue(operands[1])
		return test{condition: fmt.Sprintf("kn_equals_atom(ctx, %s, %s)", t.value(r), name)}
	case isa.JumpIfFloatLess, isa.JumpIfFloatAtMost:
		name := strings.ToLower(strings.TrimPrefix(op.String(), "JUMP_IF_"))
		return test{condition: fmt.Sprintf("kn_%s(%s, %s)", name, t.unboxed(r), t.unboxed(operands[1]))}
	case isa.JumpIfSame, isa.JumpIfSameK:
		return test{condition: t.same(t.operands())}
	case isa.JumpIfEqual:
		return test{condition: t.equal(t.operands())}
	}
	if op >= isa.JumpIfLessK {
		op -= isa.JumpIfLessK - isa.JumpIfLess
	}
	left, right := t.operands()
	return t.order(op, left, right)
}

func (t *translator) same(left, right operand) string {
	a, b := t.about(left), t.about(right)
	const byIdentity = object | boolean | nullish | hole
	// Zero is the one integer that can also be boxed, as -0.
	nonzero := func(r register) bool { return r.isSmall() && (r.low > 0 || r.high < 0) }
	if (a.isUnboxed() || b.isUnboxed()) && a.kinds.within(number) && b.kinds.within(number) {
		return fmt.Sprintf("kn_float_equal(%s, %s)", t.asDouble(left), t.asDouble(right))
	}
	x, y := t.tagged(left), t.tagged(right)
	switch {
	case a.isSmall() && b.isSmall(), a.kinds.within(byIdentity), b.kinds.within(byIdentity), nonzero(a), nonzero(b):
		return x + " == " + y
	case b.isSmall():
		return fmt.Sprintf("kn_equals_int(ctx, %s, %s)", x, y)
	case a.isSmall():
		return fmt.Sprintf("kn_equals_int(ctx, %s, %s)", y, x)
	case (left.guess | right.guess).Only(ssa.GuessInteger | ssa.GuessLarge):
		return fmt.Sprintf("KN_LIKELY(JS_IsInt(%s | %s)) ? %[1]s == %[2]s : kn_strictly_equal(ctx, %[1]s, %[2]s)", x, y)
	}
	return fmt.Sprintf("kn_are_strictly_equal(ctx, %s, %s)", x, y)
}

func (t *translator) equal(left, right operand) string {
	if t.prefersDoubles(isa.Sub, left, right) && (left.guess | right.guess).Only(ssa.GuessNumber) {
		return fmt.Sprintf("kn_float_equal(%s, %s)", t.asDouble(left), t.asDouble(right))
	}
	x, y := t.tagged(left), t.tagged(right)
	areSmall := t.areSmall(left, right)
	if areSmall == "" {
		return x + " == " + y
	}
	quick := fmt.Sprintf("%s && (v = %s == %s, true)", areSmall, x, y)
	if !(left.guess | right.guess).Only(ssa.GuessNumber) && !t.about(left).isSmall() && !t.about(right).isSmall() {
		quick = fmt.Sprintf("(%s) || kn_equal_by_identity(ctx, %s, %s, &v)", quick, x, y)
	}
	return t.relate(isa.JumpIfEqual, quick, left, right)
}

// relate tries a quick comparison, which leaves a bool in v.
func (t *translator) relate(op isa.Op, quick string, left, right operand) string {
	t.unless(quick, "small integers", func() {
		// Whichever way it goes, the jump is the same as the instruction's.
		own := pick(t.in.Op.Negated() < t.in.Op, op.Negated(), op)
		t.support("kn_relate", t.tagged(left), t.tagged(right), opcode(own))
		t.write("v = v %s JS_TRUE;", pick(own == op, "==", "!="))
	})
	return "v"
}

var relations = map[isa.Op]string{isa.JumpIfLess: "<", isa.JumpIfAtMost: "<=", isa.JumpIfGreater: ">", isa.JumpIfAtLeast: ">="}

func (t *translator) order(op isa.Op, left, right operand) test {
	if t.prefersDoubles(pick(t.about(left).kinds.within(number) || t.about(right).kinds.within(number), isa.Sub, isa.Add), left, right) {
		return test{condition: fmt.Sprintf("kn_doubles_relate(%s, %s, %s)", t.asDouble(left), t.asDouble(right), opcode(op))}
	}
	t.trust(left, right)
	compared := fmt.Sprintf("SIGNED(%s) %s SIGNED(%s)", t.tagged(left), relations[op], t.tagged(right))
	found := test{condition: compared, register: left.register}
	if areSmall := t.areSmall(left, right); areSmall != "" {
		found.condition = t.relate(op, fmt.Sprintf("%s && (v = %s, true)", areSmall, compared), left, right)
	}
	b := t.about(right)
	if !b.isSmall() {
		return found
	}
	// These hold if the left operand is small too.
	below, above := fact{anything, span{isa.MinInt, b.high}}, fact{anything, span{b.low, isa.MaxInt}}
	if op == isa.JumpIfLess || op == isa.JumpIfAtLeast {
		below.high--
	} else {
		above.low++
	}
	if below.low > below.high || above.low > above.high {
		return found
	}
	less := op == isa.JumpIfLess || op == isa.JumpIfAtMost
	found.holds, found.fails = pick(less, below, above), pick(less, above, below)
	return found
}

// control translates returns, iteration and coroutines.
func (t *translator) control() bool {
	operands := t.in.Operands
	switch t.in.Op {
	case isa.Return:
		t.write("return %s;", t.value(operands[0]))
		t.state = nil
	case isa.ReturnUndefined:
		t.write("return JS_UNDEFINED;")
		t.state = nil
	case isa.IterOpen:
		t.engine("STORE", "kn_iteration_open", operands[0])
		t.give("v", factOf(anything))
	case isa.IterClose:
		t.engine("DISCARD", "kn_iteration_close", operands[0], pick(operands[1] != 0, "JS_TRUE", "JS_FALSE"))
	case isa.IterNext:
		t.iterate(operands[0], operands[1])
	case isa.CoroutineState:
		t.require(fmt.Sprintf("kn_is_kind(ctx, %s, KN_COROUTINE)", t.value(operands[0])), "")
		t.give(fmt.Sprintf("kn_int((int32_t)KN_CELL(KnCoroutine, %s)->state)", t.value(operands[0])), factOf(small))
	case isa.Suspend:
		coroutine, result := t.value(operands[0]), t.value(operands[1])
		t.spill(t.surviving())
		t.write("kn_stop_at(ctx, fp, %s);", t.end())
		t.write("return kn_suspend_coroutine(ctx, %s, %d) ? %s : JS_EXCEPTION;", coroutine, operands[2], result)
		t.state = nil
	default:
		return false
	}
	return true
}

func (t *translator) iterate(iterator, cursor int) {
	t.load(cursor)
	t.state[cursor] = register{factOf(anything), inLocal}
	t.unless(fmt.Sprintf("kn_step_array(ctx, %s, &%s, &v)", t.value(iterator), t.local(cursor)), "an array", func() {
		t.collecting(t.in.reads.all, func() {
			t.write("v = kn_step_slowly(ctx, fp, %s, %d, %d);\nCHECK();", t.end(), iterator, cursor)
		})
	})
	t.give("v", factOf(anything))
}
