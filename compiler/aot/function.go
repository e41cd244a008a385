package aot

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// translator makes one pass over a function. Passes repeat until what they assume of each loop holds;
// only the last one keeps its text.
type translator struct {
	*function
	final bool
	// changed says that a backward edge has brought something new.
	changed bool

	in *instruction
	// state is nil where nothing reaches.
	state state
	// resume is where the interpreter goes on if compiled code leaves now, and needed what it reads.
	resume int
	needed registers
	// offset is the position in the source.
	offset int

	lines     []line
	depth     int
	exits     []string
	exitIndex map[string]int
	labelled  map[*block]bool
	// These have the C variables that are used.
	locals, doubles, pointers registers
	calls                     bool
}

type line struct {
	text   string
	offset int
	// label, if not nil, is a block that starts here.
	label *block
}

func (f *function) translate() {
	for final := false; ; {
		t := &translator{
			function: f, final: final, exitIndex: make(map[string]int), labelled: make(map[*block]bool),
			offset: f.program.listings[f.index].Source.Offset,
		}
		t.pass()
		if final {
			f.text = t.finish()
			return
		}
		final = !t.changed
	}
}

func (t *translator) pass() {
	for _, b := range t.blocks {
		b.arriving = tally{}
	}
	for i, b := range t.blocks {
		if !t.final {
			start := t.chooseStart(b)
			t.changed = t.changed || !slices.Equal(start, b.start) && b.isLoop
			b.start = start
		}
		if b.start == nil {
			continue
		}
		t.lines = append(t.lines, line{label: b})
		t.state = slices.Clone(b.start)
		for j := range b.code {
			if t.instruction(b, &b.code[j]); t.state == nil {
				break
			}
		}
		if t.state != nil {
			next := b.succs[len(b.succs)-1]
			following := slices.IndexFunc(t.blocks[i+1:], func(b *block) bool { return b.start != nil })
			t.edge(b, next, following >= 0 && t.blocks[i+1+following] == next)
		}
	}
}

func (t *translator) write(format string, args ...any) {
	if !t.final {
		return
	}
	indent := strings.Repeat("    ", 1+t.depth)
	t.lines = append(t.lines, line{text: indent + strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n"+indent), offset: t.offset})
}

// edge ends the current path with a step to a block.
func (t *translator) edge(from, to *block, fallsThrough bool) {
	live := to.live().all
	for r := range t.state {
		if !live.has(r) {
			t.state[r] = register{}
		}
	}
	backward := to.order <= from.order
	switch {
	case t.final:
		if t.resume, t.needed = to.pc(), live; backward {
			t.write("if (FAILS(TICK()))\n    goto %s;", t.exit("kn_pause"))
		}
		t.enter(to, fallsThrough)
	case backward:
		t.changed = to.backward.add(t.state, live, true) || t.changed
	default:
		to.arriving.add(t.state, live, false)
	}
	t.state = nil
}

func (t *translator) enter(b *block, fallsThrough bool) {
	// To resume at the COMPILED instruction would only repeat the test that failed.
	t.resume, t.needed = pick(b.isEntry(), b.code[0].Next, b.pc()), b.live().all
	if t.conform(b.start, b.live().all); !fallsThrough {
		t.labelled[b] = true
		t.write("goto at%d;", b.pc())
	}
}

func (t *translator) instruction(b *block, in *instruction) {
	t.in, t.resume, t.needed = in, in.pc, in.before.all
	if in.Value != nil && in.Value.Pos.Offset != 0 {
		t.offset = in.Value.Pos.Offset
	}
	switch op := in.Op; {
	case op == isa.Compiled:
	case in.Value != nil && in.Value.Rare:
		if in.Value.Op == ssa.Call && t.program.checking {
			t.write("(void)%s;", t.fails("false", "no call from here", true))
		}
		t.leave()
	case op == isa.Jump, op == isa.JumpFar:
	case in.jumps():
		t.branch(b)
	case t.variable(), t.arithmetic(), t.raw(), t.property(), t.element(), t.literal(), t.call(), t.control():
	default:
		t.leave()
	}
	for r := range t.state {
		if !in.after.all.has(r) {
			t.state[r] = register{}
		}
	}
}

// end is the PC that says that the current instruction is at work.
func (t *translator) end() string { return fmt.Sprintf("PC(%d)", t.in.Next) }

// support finishes the instruction with a function of compiled_support.h, and leaves its result in v.
// A register among the arguments is an int.
func (t *translator) support(function string, args ...any) {
	text := t.arguments(args)
	t.collecting(0, func() { t.write("v = %s(ctx, fp, %s, %s);\nCHECK();", function, t.end(), text) })
}

// engine is support for an operation of the engine itself, which may ask for a call.
func (t *translator) engine(mode, function string, args ...any) {
	text := t.arguments(args)
	t.collecting(0, func() { t.write("v = SLOWLY(%s, %s, %s(ctx, %s));\nCHECK();", t.end(), mode, function, text) })
}

func (t *translator) arguments(args []any) string {
	parts := make([]string, len(args))
	for i, arg := range args {
		if r, ok := arg.(int); ok {
			parts[i] = t.value(r)
		} else {
			parts[i] = fmt.Sprint(arg)
		}
	}
	return strings.Join(parts, ", ")
}

// guess is what is expected of an argument of the instruction's value.
func (t *translator) guess(arg int) ssa.Guess {
	if v := t.in.Value; v != nil && arg < len(v.Args) {
		return v.Args[arg].Expected()
	}
	return 0
}

// constant is the constant that an operand names, and its index in the image.
func (t *translator) constant(operand int) (any, int) {
	img, index := t.program.Image, t.Window+operand
	for index >= len(img.Strings) {
		c := img.Constants[index-len(img.Strings)]
		earlier, copies := c.(image.Copy)
		if !copies {
			return c, index
		}
		index = int(earlier)
	}
	return img.Strings[index], index
}

func (t *translator) constantValue(operand int) (string, fact) {
	c, index := t.constant(operand)
	kind := object
	switch c := c.(type) {
	case image.Int:
		return literal(exactly(int(c))), exactly(int(c))
	case image.FunctionRef:
		return fmt.Sprintf("FUNCTION(%d)", c), factOf(object)
	case image.Text:
		return fmt.Sprintf("CONSTANT(%d /* %s */)", index, identifier(c)), factOf(text)
	case image.Double:
		kind = boxed
	}
	return fmt.Sprintf("CONSTANT(%d)", index), factOf(kind)
}

// ---- The text around the blocks ----

// prologue completes a frame that compiled code has made, or goes to where the interpreter was.
func (t *translator) prologue() {
	t.offset = t.program.listings[t.index].Source.Offset
	t.in = nil
	resumes := t.entries
	if t.hasStart() {
		resumes = resumes[1:]
		t.write("if (entry >= 0) {")
		t.depth++
		t.completeFrame()
		t.depth--
		t.write("}")
	}
	for _, b := range resumes {
		t.write("if (KN_UNLIKELY(entry == ~%d)) {", b.code[0].last())
		t.depth++
		t.state = t.inFrameOnly(b.live())
		t.enter(b, false)
		t.depth--
		t.write("}")
	}
	if t.hasStart() {
		t.state = t.inFrameOnly(t.entries[0].live())
		t.typeParameters(t.state)
		t.enter(t.entries[0], false)
	} else {
		t.write("__builtin_unreachable();")
	}
}

func (t *translator) completeFrame() {
	if t.Params > isa.MinRegisters-1 {
		t.write("kn_fill(fp + 1 + entry, fp + %d, JS_UNDEFINED);", 1+t.Params)
	}
	first := 1 + t.Params
	first += bits.OnesCount8(uint8(t.Flags & (isa.FlagRest | isa.FlagArguments | isa.FlagNewTarget)))
	// The collector reads every tagged register. The caller has set the first four.
	var unset []string
	for r := max(first, isa.MinRegisters); r < min(t.Registers, isa.NearRegisters); r++ {
		if !t.isRaw(r) {
			unset = append(unset, fmt.Sprintf("fp[%d] = ", r))
		}
	}
	if len(unset) > 0 {
		t.write("%s0;", strings.Join(unset, ""))
	}
	if t.Registers > isa.NearRegisters {
		t.write("kn_fill(fp + %d, fp + %d, 0);", isa.NearRegisters, t.Registers)
	}
	if t.calls {
		t.write("if (FAILS(TICK() && !kn_c_stack_is_full(ctx)))\n    return kn_pause(ctx, fp, PC(0));")
	}
}

func (t *translator) finish() string {
	body := t.lines
	t.lines = nil
	t.prologue()
	t.lines = append(t.lines, body...)

	var out strings.Builder
	var file string
	next := 0
	emit := func(text string, offset int) {
		at, number, _ := t.program.source.Locate(offset)
		number = max(number, 1)
		// A statement of C has one line, so that all of it has the position.
		if at != file {
			fmt.Fprintf(&out, "#line %d %s\n", number, quote(at))
		} else if number != next {
			fmt.Fprintf(&out, "#line %d\n", number)
		}
		file, next = at, number+1
		indent := text[:len(text)-len(strings.TrimLeft(text, " "))]
		out.WriteString(indent + strings.Join(strings.Fields(text), " ") + "\n")
	}
	start := t.program.listings[t.index].Source.Offset
	emit(fmt.Sprintf("static JSValue %s(JSContext *ctx KN_UNUSED, JSValue *fp KN_UNUSED, int entry KN_UNUSED) {", t.name), start)
	emit("    "+t.declarations(), start)
	for _, l := range t.lines {
		if l.label == nil {
			emit(l.text, l.offset)
		} else if t.labelled[l.label] {
			fmt.Fprintf(&out, "at%d:;\n", l.label.pc())
			next++
		}
	}
	for i, code := range t.exits {
		emit(fmt.Sprintf("leave%d: %s", i, code), start)
	}
	return out.String() + "}\n"
}

func (t *translator) declarations() string {
	list := func(kind, prefix string, names []string, which registers) string {
		for r := range which.all {
			names = append(names, fmt.Sprint(prefix, r))
		}
		return pick(len(names) == 0, "", fmt.Sprintf("KN_UNUSED %s %s; ", kind, strings.Join(names, ", ")))
	}
	return list("JSValue", "r", []string{"v", "w", "*frame"}, t.locals) + list("double", "f", []string{"d"}, t.doubles) +
		list("char", "*p", nil, t.pointers) + "KN_UNUSED const KnCompiledFunction *target; KN_UNUSED const void *element;"
}
