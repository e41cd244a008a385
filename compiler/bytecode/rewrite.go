package bytecode

import (
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// An operand holds a place as a number until the sizes of the areas are known.
func (p place) packed() int { return p.index*int(areas) + int(p.area) }

func (f *frame) number(packed int) int { return f.start(area(packed%int(areas))) + packed/int(areas) }

// rewriter puts places in the stead of virtual registers, and moves in the stead of phis.
type rewriter struct {
	*function
	virtuals []virtual
	code     []instruction
	// spareRaw is beyond every raw register that has been given out.
	spareRaw place
}

func (f *function) rewrite(virtuals []virtual) {
	r := &rewriter{function: f, virtuals: virtuals, spareRaw: place{raw, f.size[raw]}}
	for _, b := range f.blocks {
		r.code = make([]instruction, 0, len(b.code)+len(b.copies))
		for _, in := range b.code {
			if in.op == isa.Move {
				r.move(tagged, r.placeOf(in.operands[0].value), r.placeOf(in.operands[1].value))
			} else {
				r.instruction(in)
			}
		}
		r.parallelCopy(b.copies)
		b.code = r.code
		if len(b.protects) > 0 {
			b.caught = r.placeOf(b.caught).packed()
		}
	}
}

func (r *rewriter) placeOf(register int) place { return r.virtuals[register].group().place }

func (r *rewriter) instruction(in instruction) {
	var stores [][2]place
	used := 0
	for i, o := range in.operands {
		if !o.reads() && !o.writes() {
			continue
		}
		p := r.placeOf(o.value)
		if p.area == far {
			home := p
			p = r.use(place{scratch, used}, tagged)
			used++
			if o.reads() {
				r.move(tagged, home, p)
			}
			if o.writes() || o.kind == isa.Cursor {
				stores = append(stores, [2]place{p, home})
			}
		}
		in.operands[i].value = p.packed()
	}
	r.code = append(r.code, in)
	for _, store := range stores {
		r.move(tagged, store[0], store[1])
	}
}

func (r *rewriter) move(in bank, from, to place) {
	op := [...]isa.Op{tagged: isa.Move, word: isa.WordMove, float: isa.FloatMove}[in]
	switch {
	case from == to:
		return
	case from.area == far && to.area == far:
		between := r.use(place{scratch, 1}, tagged)
		r.move(in, from, between)
		r.move(in, between, to)
		return
	case from.area == far:
		op = isa.LoadFar
	case to.area == far:
		op = isa.StoreFar
	}
	kinds := op.Info().Operands
	r.code = append(r.code, instruction{op: op, operands: []operand{{kinds[0], from.packed(), nil}, {kinds[1], to.packed(), nil}}})
}

// parallelCopy makes copies that take effect as if all at once.
func (r *rewriter) parallelCopy(copies []phiCopy) {
	if len(copies) == 0 {
		return
	}
	source, readers := make(map[place]place), make(map[place]int)
	for _, c := range copies {
		if c.from.Op == ssa.Const {
			continue
		}
		if from, to := r.placeOf(c.from.ID), r.placeOf(c.to); from != to {
			source[to] = from
			readers[from]++
		}
	}
	// chain fills to, and then each place that this leaves unread.
	chain := func(in bank, to place) {
		for from, pending := source[to]; pending && readers[to] == 0; from, pending = source[to] {
			r.move(in, from, to)
			delete(source, to)
			readers[from]--
			to = from
		}
	}
	for _, c := range copies {
		chain(r.banks[c.to], r.placeOf(c.to))
	}
	for _, c := range copies {
		in, to := r.banks[c.to], r.placeOf(c.to)
		if from, inCycle := source[to]; inCycle {
			spare := r.use(pick(in == tagged, place{scratch, 0}, r.spareRaw), in)
			r.move(in, from, spare)
			source[to] = spare
			readers[from]--
			chain(in, from)
		}
	}
	for _, c := range copies {
		if c.from.Op == ssa.Const {
			r.instruction(r.loadConstant(c.from, r.banks[c.to], c.to))
		}
	}
}
