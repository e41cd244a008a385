package aot

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/kiln/kiln/compiler/bytecode"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// registers is a set of near registers. A raw double counts as its first. Far ones stay in the frame.
type registers uint64

func only(r int) registers {
	if r >= isa.NearRegisters {
		return 0
	}
	return 1 << r
}

func (s registers) has(r int) bool { return s&only(r) != 0 }

func (s registers) all(yield func(int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
	}
}

// liveSet has the registers that are yet to be read, and those of them that hold raw doubles.
type liveSet struct{ all, doubles registers }

func (s liveSet) union(other liveSet) liveSet {
	return liveSet{s.all | other.all, s.doubles | other.doubles}
}

type instruction struct {
	image.Instruction
	bytecode.Origin
	pc            int
	reads         liveSet
	writes        registers
	before, after liveSet
	// handler is where an exception goes, if that is in this function.
	handler *block
	// caught is the register that the handler gets the exception in.
	caught registers
}

// last is the destination or the jump's target.
func (in *instruction) last() int { return in.Operands[len(in.Operands)-1] }

func (in *instruction) jumps() bool {
	kinds := in.Op.Info().Operands
	return len(kinds) > 0 && (kinds[len(kinds)-1] == isa.Offset || kinds[len(kinds)-1] == isa.FarOffset)
}

func (in *instruction) handlerNeeds() liveSet {
	if in.handler == nil {
		return liveSet{}
	}
	return liveSet{in.handler.live().all &^ in.caught, in.handler.live().doubles}
}

type block struct {
	code []instruction
	// succs has a jump's target first.
	succs []*block
	// order is the place in reverse postorder.
	order int
	// loopReads is, for the target of a backward edge, what the loop reads.
	loopReads registers
	isLoop    bool
	merge
}

func (b *block) pc() int       { return b.code[0].pc }
func (b *block) live() liveSet { return b.code[0].before }

// isEntry reports whether the interpreter can enter here.
func (b *block) isEntry() bool { return b.code[0].Op == isa.Compiled }

// function is one function's bytecode as a graph.
type function struct {
	*image.Function
	program *Program
	index   int
	name    string
	// blocks are in reverse postorder; entries are those that start with a COMPILED instruction.
	blocks, entries []*block
	text            string
	// called has the values that are the function of some call.
	called map[*ssa.Value]bool
}

func readFunction(p *Program, index int) (*function, error) {
	source := p.Image.Functions[index]
	f := &function{Function: source, program: p, index: index}
	f.name = fmt.Sprintf("js_%s_%d", cmp.Or(identifier(p.Image.Strings[source.Name]), identifier(p.storedAs[p.listings[index].Source]), "anonymous"), index)
	var code []instruction
	starts := map[int]*block{0: {}}
	for _, handler := range f.Handlers {
		starts[handler.Target] = new(block)
	}
	for pc := 0; pc < len(f.Code); pc = code[len(code)-1].Next {
		decoded, err := f.InstructionAt(pc)
		if err != nil {
			return nil, err
		}
		in := instruction{Instruction: decoded, Origin: p.listings[index].Origins[pc], pc: pc}
		in.findOperands()
		if in.jumps() {
			starts[in.last()] = new(block)
		}
		if in.jumps() || in.Op.Info().Ends {
			starts[in.Next] = new(block)
		}
		if in.Op == isa.Compiled {
			starts[pc] = new(block)
		}
		code = append(code, in)
	}
	f.called = make(map[*ssa.Value]bool)
	for _, v := range p.listings[index].Source.All {
		if v.Op == ssa.Call {
			f.called[v.Args[0]] = true
		}
	}
	f.link(code, starts)
	f.sortBlocks()
	f.findLiveness()
	return f, nil
}

func (in *instruction) findOperands() {
	for i, kind := range in.Op.Info().Operands {
		switch value := in.Operands[i]; kind {
		case isa.Reg, isa.Word, isa.Cursor:
			in.reads.all |= only(value)
		case isa.Float:
			in.reads = in.reads.union(liveSet{only(value), only(value)})
		case isa.Dst, isa.WordDst, isa.FloatDst:
			in.writes = only(value)
		case isa.FarReg:
			if in.Op == isa.StoreFar {
				in.writes = only(value)
			} else {
				in.reads.all |= only(value)
			}
		}
	}
	for _, r := range in.List {
		in.reads.all |= only(r)
	}
}

func (f *function) link(code []instruction, starts map[int]*block) {
	var b *block
	handlers := f.Handlers
	for _, in := range code {
		if next := starts[in.pc]; next != nil {
			b = next
			f.blocks = append(f.blocks, b)
		}
		// The compiler's handlers are in order, and do not overlap.
		for len(handlers) > 0 && handlers[0].End <= in.pc {
			handlers = handlers[1:]
		}
		if len(handlers) > 0 && handlers[0].Start <= in.pc {
			in.handler, in.caught = starts[handlers[0].Target], only(handlers[0].Register)
		}
		b.code = append(b.code, in)
		if in.jumps() {
			b.succs = append(b.succs, starts[in.last()])
		}
		if starts[in.Next] != nil && !in.Op.Info().Ends {
			b.succs = append(b.succs, starts[in.Next])
		}
	}
	for _, b := range f.blocks {
		if b.isEntry() {
			f.entries = append(f.entries, b)
		}
	}
}

// sortBlocks puts the blocks in reverse postorder, and finds the loops.
func (f *function) sortBlocks() {
	var finished []*block
	seen := make(map[*block]bool)
	var visit func(*block)
	visit = func(b *block) {
		if seen[b] {
			return
		}
		seen[b] = true
		// The block that comes later in the bytecode is visited first, which keeps the order.
		for _, succ := range slices.SortedFunc(slices.Values(b.succs), func(x, y *block) int { return y.pc() - x.pc() }) {
			visit(succ)
		}
		finished = append(finished, b)
	}
	for _, b := range f.blocks {
		visit(b)
	}
	slices.Reverse(finished)
	f.blocks = finished
	for i, b := range f.blocks {
		b.order = i
	}
	preds := make(map[*block][]*block)
	for _, b := range f.blocks {
		for _, succ := range b.succs {
			preds[succ] = append(preds[succ], b)
		}
	}
	for _, head := range f.blocks {
		work := slices.DeleteFunc(slices.Clone(preds[head]), func(b *block) bool { return b.order < head.order })
		head.isLoop = len(work) > 0
		inside := make(map[*block]bool)
		for ; len(work) > 0; work = work[1:] {
			if b := work[0]; !inside[b] && b.order >= head.order {
				inside[b] = true
				for i := range b.code {
					head.loopReads |= b.code[i].reads.all
				}
				if b != head {
					work = append(work, preds[b]...)
				}
			}
		}
	}
}

func (f *function) findLiveness() {
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.blocks) {
			var live liveSet
			for _, succ := range b.succs {
				live = live.union(succ.live())
			}
			old := b.live()
			for i := len(b.code) - 1; i >= 0; i-- {
				in := &b.code[i]
				in.after = live
				live = liveSet{live.all &^ in.writes, live.doubles &^ in.writes}.union(in.reads).union(in.handlerNeeds())
				in.before = live
			}
			changed = changed || live != old
		}
	}
}

func (f *function) isRaw(r int) bool { return r >= f.RawStart && r < f.RawStart+f.RawCount }

func (f *function) frameBytes() int {
	const header = 12
	return header + 4*f.Registers
}

// hasStart reports whether a call can begin in machine code.
func (f *function) hasStart() bool { return f != nil && f.entries[0].code[0].last() == 0 }

// isCallable reports whether compiled code can make its frame for a plain call.
func (f *function) isCallable() bool { return f.hasStart() && f.Flags&isa.SlowEntryFlags == 0 }

// tableEntry initialises a KnCompiledFunction.
func (f *function) tableEntry() string {
	const slow = "KN_SLOW_ENTRY"
	if f == nil {
		return fmt.Sprintf("NULL, %s, %s, 0, 0", slow, slow)
	}
	bytes := fmt.Sprint(f.frameBytes())
	constructs := f.hasStart() && f.Flags&isa.FlagConstructor != 0
	return fmt.Sprintf("%s, %s, %s, %#x, %d", f.name, pick(f.isCallable(), bytes, slow), pick(constructs, bytes, slow), uint8(f.Flags), f.Params)
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
