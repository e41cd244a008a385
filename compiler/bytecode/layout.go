package bytecode

import (
	"slices"

	"github.com/kiln/kiln/compiler/isa"
)

// layOut orders the blocks so that few jumps are taken, and drops those that only jump.
func (f *function) layOut(compact bool) []*block {
	for _, b := range f.blocks {
		if !b.tests && len(b.succs) == 2 {
			b.succs = b.succs[:1]
		}
	}
	f.skipKnownTests()
	after := f.rotateLoops(compact)
	f.skipEmptyBlocks()

	reached := f.reachable()
	var hot, cold []*block
	moved := make([]bool, len(f.blocks))
	for _, header := range after {
		if header != nil {
			moved[header.index] = true
		}
	}
	add := func(b *block) {
		switch {
		case b == nil || !reached[b.index]:
		case len(b.protects) > 0 && len(b.succs) == 0:
			cold = append(cold, b)
		default:
			hot = append(hot, b)
		}
	}
	for _, b := range f.blocks {
		if !moved[b.index] {
			add(b)
		}
		add(after[b.index])
	}
	return append(hot, cold...)
}

// skipKnownTests enters a loop without its first test, where that is sure to pass.
func (f *function) skipKnownTests() {
	for _, b := range f.blocks {
		if b.outcome != unknown && len(b.succs[0].code) == 1 && b.succs[0].index > b.index {
			b.succs[0] = b.succs[0].succs[b.outcome-taken]
		}
	}
}

// rotateLoops puts the test of each loop at its bottom: as a copy if it is short, and otherwise by
// moving it. It gives the header to place after each block.
func (f *function) rotateLoops(compact bool) []*block {
	after := make([]*block, len(f.blocks))
	for _, header := range f.blocks {
		l := header.loop
		if l == nil || l.first != header || !header.tests {
			continue
		}
		latch := l.last
		leaves := slices.ContainsFunc(header.succs, func(b *block) bool {
			b = b.destination()
			return b.index > latch.index || b.index < header.index
		})
		if latch.tests || !slices.Contains(latch.succs, header) || !leaves || after[latch.index] != nil {
			continue
		}
		if len(header.code) <= pick(compact, 1, 2) {
			latch.takeCopyOf(header)
		} else {
			after[latch.index] = header
		}
	}
	return after
}

func (b *block) takeCopyOf(next *block) {
	b.code, b.tests, b.succs = append(b.code, next.code...), next.tests, slices.Clone(next.succs)
}

// destination is the first block from b on that does more than jump forward.
func (b *block) destination() *block {
	skips := func(b *block) bool { return len(b.code) == 0 && b.succs[0].index > b.index }
	last := b
	for skips(last) {
		last = last.succs[0]
	}
	for b != last {
		b, b.succs[0] = b.succs[0], last
	}
	return last
}

func (f *function) skipEmptyBlocks() {
	for _, b := range f.blocks {
		for i, succ := range b.succs {
			succ = succ.destination()
			if len(succ.code) == 0 {
				succ = succ.succs[0]
			}
			b.succs[i] = succ
		}
		if len(b.succs) == 1 && len(b.succs[0].succs) == 0 && len(b.succs[0].code) == 1 {
			b.takeCopyOf(b.succs[0])
			b.returnDirectly()
		}
	}
}

// returnDirectly drops a move whose only purpose is the return that follows it.
func (b *block) returnDirectly() {
	n := len(b.code)
	if n < 2 || b.code[n-1].op != isa.Return {
		return
	}
	before, result := b.code[n-2], b.code[n-1].operands[0].value
	switch {
	case before.op == isa.Move && before.operands[1].value == result:
		b.code = append(b.code[:n-2], instruction{op: isa.Return, operands: before.operands[:1]})
	case before.op == isa.LoadSpecial && before.operands[1].value == result && before.operands[0].value == int(isa.Undefined):
		b.code = append(b.code[:n-2], instruction{op: isa.ReturnUndefined})
	}
}

func (f *function) reachable() []bool {
	reached := make([]bool, len(f.blocks))
	var work []*block
	reach := func(b *block) {
		if b != nil && !reached[b.index] {
			reached[b.index] = true
			work = append(work, b)
		}
	}
	for reach(f.blocks[0]); len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, succ := range b.succs {
			reach(succ)
		}
		for _, in := range b.code {
			if in.canFail() {
				reach(in.handler)
			}
		}
	}
	return reached
}

// canFail reports whether the instruction might throw, if only for want of memory.
func (in *instruction) canFail() bool {
	switch in.op {
	case isa.Move, isa.LoadFar, isa.StoreFar, isa.LoadInt, isa.LoadSpecial, isa.LoadConst, isa.LoadConstWide,
		isa.FloatConst, isa.FloatMove, isa.WordConst, isa.WordMove, isa.GetStatic, isa.SetStatic,
		isa.GetCapture, isa.Return, isa.ReturnUndefined, isa.Jump:
		return false
	}
	return true
}
