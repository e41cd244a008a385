package aot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// shortCall is the most arguments that a call passes in C variables.
const shortCall = isa.MinRegisters - 1

// call has the parts of a call, each a register as an int or else C.
type call struct {
	function, receiver any
	args               []int
}

func (t *translator) decodeCall() (call, bool) {
	in := t.in
	c := call{receiver: "JS_UNDEFINED"}
	leading := 1
	switch {
	case in.Op >= isa.Call0 && in.Op <= isa.Call:
		c.function = in.Operands[0]
	case in.Op >= isa.CallMethod0 && in.Op <= isa.CallMethod:
		c.function, c.receiver, leading = in.Operands[0], in.Operands[1], 2
	case in.Op >= isa.CallConst0 && in.Op <= isa.CallConst:
		c.function, _ = t.constantValue(in.Operands[0])
	default:
		return c, false
	}
	c.args = in.Operands[leading : len(in.Operands)-1]
	if slices.Contains(in.Op.Info().Operands, isa.List) {
		c.args = in.List
	}
	return c, true
}

// call translates calls and `new`.
func (t *translator) call() bool {
	if op := t.in.Op; op == isa.New || op == isa.Construct {
		t.calls = true
		function, target := t.value(t.in.Operands[0]), t.value(t.in.Operands[pick(op == isa.New, 0, 1)])
		site := t.site("KnNewSite", fmt.Sprint(t.in.pc), newSiteWords)
		t.collecting(listed(t.in.List), func() {
			t.write("v = kn_construct(ctx, fp, %s, %d, %s, %s, %s);\nCHECK();", t.end(), len(t.in.List), function, target, site)
		})
		t.give("v", factOf(object))
		return true
	}
	c, ok := t.decodeCall()
	if ok && !t.intrinsic(c) {
		t.callGenerally(c)
		t.give("v", factOf(anything))
	}
	return ok
}

func listed(list []int) (all registers) {
	for _, r := range list {
		all |= only(r)
	}
	return all
}

// callee is the function that the current call is known to call, if compiled code can call it directly.
func (t *translator) callee() *function {
	if v := t.in.Value; v != nil && v.Op == ssa.Call && v.Args[0].Op == ssa.Const && v.Args[0].Func() != nil {
		if f := t.program.functions[t.program.indexes[v.Args[0].Func()]]; f.isCallable() {
			return f
		}
	}
	return nil
}

// callGenerally leaves the result in v.
func (t *translator) callGenerally(c call) {
	head, args := t.arguments([]any{c.function, c.receiver}), t.values(c.args)
	callee := t.callee()
	// A call that is not expected to run the program's code is no reason to count this function's calls.
	builtIn := t.in.Value == nil || t.in.Value.Op == ssa.Runtime || callee == nil && t.guess(0)&ssa.GuessFunction == 0 && t.isBuiltIn()
	t.calls = t.calls || !builtIn
	if callee != nil {
		t.require(fmt.Sprintf("STACK_HAS(%d)", callee.frameBytes()), "")
	} else if len(args) > shortCall {
		t.spill(listed(c.args))
	}
	t.collecting(0, func() {
		switch {
		case callee != nil:
			t.callDirectly(callee, c, args)
		case len(args) > shortCall:
			t.write("if ((frame = kn_begin_call(ctx, fp, %s, %s, %d, &target))) {", t.end(), head, len(args))
			for i, arg := range args {
				t.write("    frame[%d] = %s;", 1+i, arg)
			}
			t.write("    v = target->run(ctx, frame, %d);\n} else {", len(args))
			t.write("    v = %s;\n}", t.callAnything(head, args))
		case builtIn:
			t.write("v = %s;\nCHECK();", t.callAnything(head, args))
			return
		default:
			t.write("v = kn_call%d(ctx, fp, %s, %s);", len(args), t.end(), strings.Join(append([]string{head}, args...), ", "))
		}
		t.write("FINISH_CALL();")
	})
}

// isBuiltIn reports whether the function is read by a name that the program gives to none of its own.
func (t *translator) isBuiltIn() bool {
	from := t.in.Value.Args[0]
	return from.Op == ssa.GetGlobal || from.Op == ssa.Get && from.Args[1].Op == ssa.Const
}

func (t *translator) callAnything(head string, args []string) string {
	if len(args) > shortCall {
		return fmt.Sprintf("kn_call_listed(ctx, fp, %s, %d, %s)", t.end(), len(args), head)
	}
	return fmt.Sprintf("kn_call_any(ctx, fp, %s * 4 + %d, %s, %s)", t.end(), len(args), head, strings.Join(padded(args, shortCall), ", "))
}

func padded(args []string, count int) []string {
	return append(slices.Clone(args), slices.Repeat([]string{"JS_UNDEFINED"}, max(count-len(args), 0))...)[:count]
}

func (t *translator) callDirectly(callee *function, c call, args []string) {
	t.write("frame = OPEN_FRAME(FUNCTION(%d), %d, %s, 0);", callee.index, callee.frameBytes(), t.end())
	args = padded(args, max(callee.Params, shortCall))
	for i, arg := range append([]string{t.arguments([]any{c.receiver})}, args...) {
		t.write("frame[%d] = %s;", i, arg)
	}
	t.write("v = %s(ctx, frame, %d);", callee.name, len(args))
}
