package aot

import (
	"fmt"
	"math"
	"strings"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// operand is a register, or an integer within the instruction.
type operand struct {
	// register is negative for an integer.
	register int
	integer  int
	guess    ssa.Guess
}

// operands gives the two that an arithmetic instruction or a comparison has.
func (t *translator) operands() (left, right operand) {
	in := t.in
	left = operand{register: in.Operands[0], guess: t.guess(0)}
	right = operand{register: in.Operands[1], guess: t.guess(1)}
	kind := in.Op.Info().Operands[1]
	if kind == isa.Reg {
		return left, right
	}
	if in.Value != nil && in.Value.Args[0].Op == ssa.Const {
		left.guess = right.guess
	}
	right = operand{-1, in.Operands[1], ssa.GuessInteger}
	if kind == isa.IntConst || kind == isa.PositiveConst {
		c, _ := t.constant(in.Operands[1])
		right.integer = int(c.(image.Int))
	}
	return left, right
}

func (t *translator) about(o operand) register {
	if o.register < 0 {
		return register{exactly(o.integer), inLocal}
	}
	return t.state[o.register]
}

func (t *translator) tagged(o operand) string {
	if o.register < 0 {
		return literal(exactly(o.integer))
	}
	return t.value(o.register)
}

func (t *translator) asDouble(o operand) string {
	if o.register < 0 {
		return fmt.Sprintf("%d.0", o.integer)
	}
	return t.unboxed(o.register)
}

// asWord is ToInt32 of an operand. It may use the variable that is named.
func (t *translator) asWord(o operand, variable string) string {
	switch reg := t.about(o); {
	case reg.isSmall():
		return fmt.Sprintf("(uint32_t)kn_int_value(%s)", t.tagged(o))
	case reg.in(inDouble):
		return fmt.Sprintf("(uint32_t)kn_wrap_int32(%s)", t.double(o.register))
	}
	t.require(fmt.Sprintf("kn_unbox_word(ctx, %s, &%s)", t.tagged(o), variable), "a number")
	return variable
}

// trust makes a fact of an operand's guess, if that is only ever a small integer.
func (t *translator) trust(operands ...operand) {
	for _, o := range operands {
		if reg := t.about(o); o.guess == ssa.GuessInteger && !reg.isSmall() && reg.kinds&small != 0 && !reg.isUnboxed() {
			t.establish(o.register, factOf(small))
		}
	}
}

// areSmall is the test that operands are small integers, or "" if that is known.
func (t *translator) areSmall(operands ...operand) string {
	var unknown []string
	for _, o := range operands {
		if !t.about(o).isSmall() {
			unknown = append(unknown, t.tagged(o))
		}
	}
	return pick(len(unknown) == 0, "", fmt.Sprintf("JS_IsInt(%s)", strings.Join(unknown, " | ")))
}

func both(first, second string) string {
	return pick(first == "" || second == "", first+second, first+" && "+second)
}

// prefersDoubles reports whether to expect numbers, of which one is no small integer. op is Add for an
// operator that means something else for strings.
func (t *translator) prefersDoubles(op isa.Op, operands ...operand) bool {
	fractional, others := op == isa.Div, pick(op == isa.Add, ssa.GuessString|ssa.GuessBigInt, ssa.GuessBigInt)
	for _, o := range operands {
		reg := t.about(o)
		if reg.kinds&number == 0 || !reg.kinds.within(number) && (o.guess&others != 0 || o.guess.Only(ssa.GuessString|ssa.GuessObject|ssa.GuessBoolean)) {
			return false
		}
		fractional = fractional || reg.isUnboxed() || reg.kinds == boxed || !reg.isSmall() && o.guess&ssa.GuessFraction != 0
	}
	return fractional
}

// general is the form of an instruction that takes two registers.
var general = map[isa.Op]isa.Op{
	isa.AddI: isa.Add, isa.SubI: isa.Sub, isa.AddK: isa.Add, isa.MulK: isa.Mul, isa.ModK: isa.Mod, isa.AndK: isa.And,
	isa.OrK: isa.Or, isa.XorK: isa.Xor, isa.ShlI: isa.Shl, isa.SarI: isa.Sar, isa.ShrI: isa.Shr,
}

func opcode(op isa.Op) string { return "KN_OP_" + op.String() }

// arithmetic translates the operators and conversions on tagged values.
func (t *translator) arithmetic() bool {
	op := t.in.Op
	if form, ok := general[op]; ok {
		op = form
	}
	switch {
	case op >= isa.Add && op <= isa.Shr:
		left, right := t.operands()
		t.binary(op, left, right)
	case op >= isa.Neg && op <= isa.TypeOf:
		t.unary(op, operand{register: t.in.Operands[0], guess: t.guess(0)})
	case op == isa.Concat:
		t.collecting(t.in.reads.all, func() {
			t.write("v = SLOWLY(%s, STORE, kn_concat_registers(ctx, fp, INSTRUCTION_AT(PC(%d)) + 1));\nCHECK();", t.end(), t.in.pc)
		})
		t.give("v", factOf(text))
	default:
		return false
	}
	return true
}

func (t *translator) binary(op isa.Op, left, right operand) {
	a, b := t.about(left), t.about(right)
	slowly := func() { t.support("kn_operate", t.tagged(left), t.tagged(right), opcode(op)) }
	strings := op == isa.Add && (left.guess.Only(ssa.GuessString) || right.guess.Only(ssa.GuessString))
	switch {
	case op <= isa.Div && t.prefersDoubles(op, left, right):
		t.giveDouble(fmt.Sprintf("kn_operate_on_doubles(%s, %s, %s)", t.asDouble(left), t.asDouble(right), opcode(op)))
	case op == isa.Mod && (a.isUnboxed() || b.isUnboxed()) && t.prefersDoubles(isa.Sub, left, right):
		t.giveDouble(fmt.Sprintf("kn_remainder(%s, %s)", t.asDouble(left), t.asDouble(right)))
	case op >= isa.And && (a.isUnboxed() || b.isUnboxed()):
		bits := fmt.Sprintf("kn_operate_on_bits(%s, %s, %s)", t.asWord(left, "v"), t.asWord(right, "w"), opcode(op))
		t.giveWord(bits, spanOf(op, a.words(), b.words()), op != isa.Shr)
	case op == isa.Pow || strings || a.kinds&small == 0 || b.kinds&small == 0:
		slowly()
		t.give("v", anyResult(op, a.fact, b.fact))
	default:
		t.trust(left, right)
		t.onIntegers(op, left, right, slowly)
	}
}

// anyResult is what an operation gives, whichever path it takes.
func anyResult(op isa.Op, a, b fact) fact {
	const mayBeBigInt = object | otherCell
	result := factOf(number)
	if a.kinds&mayBeBigInt != 0 && b.kinds&mayBeBigInt != 0 {
		result.kinds |= otherCell
	}
	if op == isa.Add && (a.kinds|b.kinds)&(text|object) != 0 {
		result.kinds |= text
	}
	switch {
	case op >= isa.And:
		exact := spanOf(op, a.words(), b.words())
		if result.span = smallIn(exact).span; exact.within(anySmall) {
			result.kinds &^= boxed
		}
	case a.isSmall() && b.isSmall() && op != isa.Div && op != isa.Pow:
		result.span = smallIn(spanOf(op, a.span, b.span)).span
	case op == isa.Mod && b.isSmall():
		result.span = spanOf(op, anySmall, b.span)
	}
	return result
}

func (t *translator) onIntegers(op isa.Op, left, right operand, slowly func()) {
	a, b := t.about(left), t.about(right)
	x, y := t.tagged(left), t.tagged(right)
	name := strings.ToLower(op.String()) + "_ints"
	switch {
	case op >= isa.Shl:
		name, y = strings.TrimSuffix(name, "s"), fmt.Sprintf("kn_shift_count(%s)", y)
	case (op == isa.Mul || op == isa.Mod) && b.low > 0:
		name = strings.Replace(name, "ints", "by_positive", 1)
	}
	quick := fmt.Sprintf("kn_%s(%s, %s, &v)", name, x, y)

	exact := spanOf(op, a.span, b.span)
	cannotFail := exact.within(anySmall)
	switch op {
	case isa.Mul:
		cannotFail = cannotFail && (a.low > 0 || b.low > 0 || a.low >= 0 && b.low >= 0)
	case isa.Mod:
		cannotFail = a.low >= 0 && b.low > 0
	}
	if cannotFail {
		// The C compiler drops a test that nothing looks at.
		quick = fmt.Sprintf("(%s, true)", quick)
	}
	areSmall := t.areSmall(left, right)
	steps := right.register < 0 && (op == isa.Add || op == isa.Sub) && abs(right.integer) <= math.MaxInt8
	switch {
	case cannotFail && areSmall == "":
		t.write("kn_%s(%s, %s, &v);", name, x, y)
	case areSmall == "" && steps:
		// A counter seldom passes a thousand million.
		t.require(quick, "a small integer")
	default:
		t.unless(both(areSmall, quick), "small integers", slowly)
		t.give("v", anyResult(op, a.fact, b.fact))
		return
	}
	t.give("v", smallIn(exact))
}

func abs(n int) int { return max(n, -n) }

// giveWord makes a number of 32 bits the instruction's result.
func (t *translator) giveWord(bits string, exact span, signed bool) {
	if exact.within(anySmall) {
		t.give(fmt.Sprintf("(%s) << 1", bits), smallIn(exact))
		return
	}
	t.require(fmt.Sprintf("kn_box_word(ctx, %s, %t, &v)", bits, signed), "")
	t.give("v", fact{number, smallIn(exact).span})
}

func (t *translator) unary(op isa.Op, o operand) {
	reg := t.about(o)
	slowly := func() { t.support("kn_operate", o.register, "0", opcode(op)) }
	switch op {
	case isa.Not:
		t.give(fmt.Sprintf("JS_NewBool(!(%s))", t.truthy(o.register)), factOf(boolean))
	case isa.Neg, isa.Inc, isa.Dec, isa.BitNot:
		t.numericUnary(op, o, slowly)
	case isa.TypeOf:
		slowly()
		t.give("v", factOf(text))
	default:
		t.convert(op, o, reg, slowly)
	}
}

func (t *translator) numericUnary(op isa.Op, o operand, slowly func()) {
	if op != isa.BitNot && t.prefersDoubles(isa.Sub, o) {
		n := t.asDouble(o)
		t.giveDouble(pick(op == isa.Neg, "-("+n+")", fmt.Sprintf("kn_float_add(%s, %d)", n, pick(op == isa.Inc, 1, -1))))
		return
	}
	t.trust(o)
	reg := t.about(o)
	exact := map[isa.Op]span{
		isa.Neg: {-reg.high, -reg.low}, isa.BitNot: {^reg.high, ^reg.low},
		isa.Inc: {reg.low + 1, reg.high + 1}, isa.Dec: {reg.low - 1, reg.high - 1},
	}[op]
	quick := fmt.Sprintf("kn_%s_int(%s, &v)", strings.ToLower(op.String()), t.tagged(o))
	switch {
	case !reg.isSmall() || op == isa.Neg:
		t.unless(both(t.areSmall(o), quick), "a small integer", slowly)
		t.give("v", factOf(pick(reg.kinds.within(number), number, number|otherCell)))
		return
	case exact.within(anySmall):
		t.write("%s;", quick)
	default:
		t.require(quick, "a small integer")
	}
	t.give("v", smallIn(exact))
}

// convert translates a conversion, which most values pass unchanged.
func (t *translator) convert(op isa.Op, o operand, reg register, slowly func()) {
	passes, test := number, "kn_is_number(ctx, v)"
	switch op {
	case isa.ToString:
		passes, test = text, "kn_is_string(ctx, v)"
	case isa.ToPrimitive:
		passes, test = anything&^object, "!kn_is_object(ctx, v)"
	case isa.ToKey:
		passes, test = pick(reg.low >= 0, small, 0), "JS_IsInt(v) ? SIGNED(v) >= 0 : kn_is_atom(ctx, v)"
	}
	if passes&small != 0 {
		t.trust(o)
	}
	if t.about(o).kinds.within(passes) {
		t.move(o.register)
		return
	}
	t.write("v = %s;", t.value(o.register))
	t.unless(test, "", slowly)
	t.give("v", factOf(anything))
}

var wordOperations = map[isa.Op]isa.Op{
	isa.WordAdd: isa.Add, isa.WordSub: isa.Sub, isa.WordAnd: isa.And, isa.WordOr: isa.Or, isa.WordXor: isa.Xor,
	isa.WordShl: isa.Shl, isa.WordSar: isa.Sar, isa.WordShr: isa.Shr,
	isa.WordShlI: isa.Shl, isa.WordSarI: isa.Sar, isa.WordShrI: isa.Shr,
}

// raw translates the instructions on unboxed doubles and words.
func (t *translator) raw() bool {
	in := t.in
	first := func() operand { return operand{register: in.Operands[0], guess: t.guess(0)} }
	switch op := in.Op; op {
	case isa.FloatFrom:
		if r := in.Operands[0]; t.state[r].kinds.within(number) {
			t.giveDouble(t.unboxed(r))
		} else {
			t.require(fmt.Sprintf("kn_unbox(ctx, %s, &d)", t.value(r)), "a number")
			t.giveDouble("d")
		}
	case isa.FloatBox:
		t.giveDouble(t.unboxed(in.Operands[0]))
	case isa.FloatConst:
		c, _ := t.constant(in.Operands[0])
		n, _ := c.(image.Double)
		if integer, ok := c.(image.Int); ok {
			n = image.Double(integer)
		}
		t.giveDouble(doubleLiteral(float64(n)))
	case isa.FloatNeg:
		t.giveDouble("-" + t.unboxed(in.Operands[0]))
	case isa.FloatAdd, isa.FloatSub, isa.FloatMul, isa.FloatDiv:
		t.giveDouble(fmt.Sprintf("kn_%s(%s, %s)", strings.ToLower(op.String()), t.unboxed(in.Operands[0]), t.unboxed(in.Operands[1])))
	case isa.WordFrom:
		t.trust(first())
		words := t.about(first()).words()
		t.give(t.asWord(first(), "v"), fact{rawWord, words})
	case isa.WordBox, isa.WordBoxUnsigned:
		exact := t.state[in.Operands[0]].span
		if op == isa.WordBoxUnsigned && exact.low < 0 {
			exact = span{0, math.MaxUint32}
		}
		t.giveWord(t.value(in.Operands[0]), exact, op == isa.WordBox)
	case isa.WordConst:
		is := fact{rawWord, exactly(in.Operands[0]).span}
		t.give(literal(is), is)
	default:
		return t.wordOperation()
	}
	return true
}

func (t *translator) wordOperation() bool {
	op, ok := wordOperations[t.in.Op]
	if !ok {
		return false
	}
	left, right := t.in.Operands[0], t.in.Operands[1]
	x, y, b := t.value(left), fmt.Sprint(right), exactly(right).span
	if t.in.Op < isa.WordShlI {
		y, b = t.value(right), t.state[right].span
	}
	result := fmt.Sprintf("kn_operate_on_bits(%s, %s, %s)", x, y, opcode(op))
	if op <= isa.Sub {
		result = x + pick(op == isa.Add, " + ", " - ") + y
	}
	exact := spanOf(op, t.state[left].span, b)
	t.give(result, fact{rawWord, pick(exact.within(anyWord), exact, anyWord)})
	return true
}
