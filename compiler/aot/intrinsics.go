package aot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler/isa"
)

// native is a C function of the engine, and its magic.
type native struct{ name, magic string }

var mathNatives = map[string]native{
	"floor": {"js_math_round", "KN_ROUND_FLOOR"}, "ceil": {"js_math_round", "KN_ROUND_CEILING"},
	"round": {"js_math_round", "KN_ROUND_NEAREST"}, "trunc": {"js_math_round", "KN_ROUND_TOWARD_ZERO"},
	"min": {"js_math_extreme", "0"}, "max": {"js_math_extreme", "1"},
	"abs": {"js_math_abs", "0"}, "imul": {"js_math_imul", "0"}, "sqrt": {"js_math_function", "KN_MATH_SQRT"},
}

// is gives the test that a call's function is that native, which a program may have replaced.
func (t *translator) is(function any, n native) string {
	word := t.program.word(site{op: isa.Call, key: n.name + n.magic}, 1)
	return fmt.Sprintf("IS_NATIVE(%s, %d, %s, %s)", t.arguments([]any{function}), word, n.name, n.magic)
}

// intrinsic does the work of a built-in in the place of its call, if the method has the name of one.
func (t *translator) intrinsic(c call) bool {
	v := t.in.Value
	if v == nil {
		return false
	}
	if v.IsRuntime(isa.ApplyArguments) {
		t.apply(c, c.args...)
		return true
	}
	if v.IsRuntime(isa.Assume) {
		t.assume(c.args[1], c.args[len(c.args)-1])
		return true
	}
	receiver, isMethod := c.receiver.(int)
	name, ok := v.MethodName()
	if !ok || !isMethod {
		return false
	}
	args := make([]operand, len(c.args))
	for i, r := range c.args {
		args[i] = operand{register: r, guess: t.guess(2 + i)}
	}
	if n, ok := mathNatives[name]; ok && v.Args[1].IsGlobal("Math") {
		return t.math(c, n, args)
	}
	attempt := func(n native, quick string) {
		t.unless(both(t.is(c.function, n), quick), "the built-in "+name, func() { t.callGenerally(c) })
	}
	switch {
	case name == "apply" && len(args) == 2:
		t.apply(c, t.in.Operands[0], receiver, c.args[0], c.args[1])
		return true
	case name == "push" && len(args) == 1:
		attempt(native{"js_array_push", "0"}, fmt.Sprintf("kn_push(ctx, %s, %s, &v)", t.value(receiver), t.tagged(args[0])))
	case name == "charCodeAt" && len(args) == 1:
		attempt(native{"js_string_char_code_at", "0"}, fmt.Sprintf("kn_code_at(ctx, %s, %s, &v)", t.value(receiver), t.tagged(args[0])))
	case name == "charAt" && len(args) == 1:
		attempt(native{"js_string_char_at", "0"}, fmt.Sprintf("kn_character_at(ctx, %s, %s, &v)", t.value(receiver), t.tagged(args[0])))
	default:
		return false
	}
	t.give("v", factOf(anything))
	return true
}

var applyNative = native{"js_function_apply", "0"}

var visitors = map[isa.Assumption]string{
	isa.AssumeForEach: "FOR_EACH", isa.AssumeMap: "MAP", isa.AssumeFilter: "FILTER", isa.AssumeSome: "SOME", isa.AssumeEvery: "EVERY",
}

// assume translates isa.Assume, given the registers of its function and of its last argument.
func (t *translator) assume(function, last int) {
	args := t.in.Value.Args
	number, _ := args[0].IntIn(0, isa.MaxInt)
	if what := isa.Assumption(number); what != isa.AssumeConstructor {
		var holds string
		switch what {
		case isa.AssumeCall:
			holds = t.is(function, native{"js_function_call", "0"})
		case isa.AssumeApply:
			holds = t.is(function, applyNative)
		case isa.AssumeReduce:
			holds = t.is(function, native{"js_array_reduce", "0"})
		default:
			holds = fmt.Sprintf("%s == ARRAY_%s", t.value(function), visitors[what])
		}
		if what >= isa.AssumeForEach {
			holds += fmt.Sprintf(" && kn_is_ordinary_array(ctx, %s)", t.value(last))
		}
		t.give(fmt.Sprintf("KN_LIKELY(%s) ? JS_TRUE : JS_UNDEFINED", holds), factOf(boolean|nullish))
		return
	}
	value, code := t.value(function), fmt.Sprintf("FUNCTION(%d)", t.program.indexes[args[2].Func()])
	site := fmt.Sprintf("SITE(KnNewSite, %d)", t.program.word(site{function: t.function, op: t.in.Op, receiver: t.in.pc}, newSiteWords))
	t.unless(fmt.Sprintf("(v = kn_quick_instance(ctx, %s, %s, %s)) != 0", value, code, site), "", func() {
		t.support("kn_instance_site", value, code, site)
	})
	t.give("v", factOf(object|nullish))
}

// apply calls a function itself, in the place of its `apply`, if the array is short. It takes the
// registers of the method, the function, `this` and the array.
func (t *translator) apply(c call, parts ...int) {
	values := t.values(parts)
	t.calls = true
	t.spill(t.surviving())
	condition := fmt.Sprintf("%s && kn_is_short_list(ctx, %s) && kn_is_object(ctx, %s)", t.is(values[0], applyNative), values[3], values[1])
	t.write("if (%s) {", t.fails(condition, "the built-in apply, and a short array", false))
	quick := t.state
	t.state = slices.Clone(quick)
	t.depth++
	t.callGenerally(c)
	t.depth--
	t.state = quick
	t.collecting(0, func() {
		t.write("} else {\n    v = kn_apply(ctx, fp, %s, %s);\n    FINISH_CALL();\n}", t.end(), strings.Join(values[1:], ", "))
	})
	t.give("v", factOf(anything))
}

func (t *translator) math(c call, n native, args []operand) bool {
	if len(args) != pick(n.name == "js_math_extreme" || n.name == "js_math_imul", 2, 1) {
		return false
	}
	const expects = "the built-in Math"
	doubles := t.prefersDoubles(pick(n.name == "js_math_function", isa.Div, isa.Sub), args...)
	attempt := func(quick string) {
		t.unless(both(t.is(c.function, n), quick), expects+", and a small result", func() { t.callGenerally(c) })
		t.give("v", factOf(anything))
	}
	if n.name == "js_math_round" && doubles {
		attempt(fmt.Sprintf("kn_round_to_int(%s, %s, &v)", t.asDouble(args[0]), n.magic))
		return true
	}
	if n.name == "js_math_function" && !doubles {
		return false
	}
	if doubles || n.name == "js_math_imul" {
		t.require(t.is(c.function, n), expects)
	} else {
		t.trust(args...)
	}
	areSmall := ""
	if !doubles && n.name != "js_math_imul" {
		areSmall = t.areSmall(args...)
	}
	switch {
	case n.name == "js_math_imul":
		t.giveWord(fmt.Sprintf("%s * %s", t.asWord(args[0], "v"), t.asWord(args[1], "w")), anyWord, true)
	case n.name == "js_math_function":
		t.giveDouble(fmt.Sprintf("kn_float_sqrt(%s)", t.asDouble(args[0])))
	case n.name == "js_math_abs" && doubles:
		t.giveDouble(fmt.Sprintf("__builtin_fabs(%s)", t.asDouble(args[0])))
	case n.name == "js_math_abs":
		attempt(both(areSmall, fmt.Sprintf("(SIGNED(v = %s) >= 0 || kn_neg_int(v, &v))", t.tagged(args[0]))))
	case n.name == "js_math_extreme" && doubles:
		t.require(fmt.Sprintf("kn_float_extreme(%s, %s, %s, &d)", t.asDouble(args[0]), t.asDouble(args[1]), n.magic), "numbers that can be ordered")
		t.giveDouble("d")
	case n.name == "js_math_extreme":
		x, y := t.tagged(args[0]), t.tagged(args[1])
		attempt(both(areSmall, fmt.Sprintf("(v = SIGNED(%s) %s SIGNED(%s) ? %[1]s : %[3]s, true)", x, pick(n.magic == "0", "<", ">"), y)))
	default:
		attempt(both(areSmall, fmt.Sprintf("(v = %s, true)", t.tagged(args[0]))))
	}
	return true
}
