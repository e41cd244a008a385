package bytecode

import (
	"slices"
	"sort"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// span is the positions from first to last. An instruction reads at an even position and writes at
// the next, so that its result can take the register of an operand.
type span struct{ first, last int }

// lifetime is sorted spans that do not touch.
type lifetime []span

// from is the index of the first span that ends at or after position.
func (l lifetime) from(position int) int {
	return sort.Search(len(l), func(i int) bool { return l[i].last >= position })
}

func (l lifetime) overlaps(other lifetime) bool {
	if len(other) > len(l) {
		l, other = other, l
	}
	for _, s := range other {
		if i := l.from(s.first); i < len(l) && l[i].first <= s.last {
			return true
		}
	}
	return false
}

// with adds a span, in place.
func (l lifetime) with(s span) lifetime {
	i := l.from(s.first - 1)
	j := i
	for ; j < len(l) && l[j].first <= s.last+1; j++ {
		s = span{min(s.first, l[j].first), max(s.last, l[j].last)}
	}
	return slices.Replace(l, i, j, s)
}

type use struct {
	block    *block
	position int
}

// virtual is a virtual register, or a group of them that will share a real one.
type virtual struct {
	definition use
	uses       []use
	life       lifetime
	weight     int
	// leader is the group that this has joined.
	leader *virtual
	bank   bank
	// fixed is true if the caller chooses the place.
	fixed bool
	place place
}

func (f *function) findUses() []virtual {
	virtuals := make([]virtual, len(f.banks))
	position := 0
	for _, b := range f.blocks {
		define := func(register, position int) {
			virtuals[register].definition = use{b, position}
			virtuals[register].weight += b.weight()
		}
		read := func(register, position int) {
			virtuals[register].uses = append(virtuals[register].uses, use{b, position})
			virtuals[register].weight += b.weight()
		}
		b.start = position
		for _, register := range b.defined {
			define(register, position)
		}
		for _, in := range b.code {
			position += 2
			for _, o := range in.operands {
				switch {
				case o.kind == isa.Cursor:
					read(o.value, position+1)
				case o.reads():
					read(o.value, position)
				case o.writes():
					define(o.value, position+1)
				}
			}
		}
		position += 2
		for _, c := range b.copies {
			if c.from.Op != ssa.Const {
				read(c.from.ID, position)
			}
		}
		b.end = position + 1
		position += 2
	}
	return virtuals
}

// livenessWork is how many blocks may be visited for each position. Beyond that a function's
// remaining lifetimes are overestimated, which keeps the time linear.
const livenessWork = 32

// findLifetimes walks back from the uses of each register to its definition.
func (f *function) findLifetimes() []virtual {
	virtuals := f.findUses()
	budget := livenessWork * f.blocks[len(f.blocks)-1].end
	liveIn := make([]*virtual, len(f.blocks))
	var work []use
	var spans []span
	for i := range virtuals {
		v := &virtuals[i]
		v.bank = f.banks[i]
		home := v.definition
		if home.block == nil {
			continue
		}
		spans = append(spans[:0], span{home.position, home.position})
		for work = append(work[:0], v.uses...); len(work) > 0 && budget > 0; budget-- {
			at := work[len(work)-1]
			work = work[:len(work)-1]
			if at.block == home.block {
				spans = append(spans, span{home.position, at.position})
				continue
			}
			spans = append(spans, span{at.block.start, at.position})
			if liveIn[at.block.index] == v {
				continue
			}
			liveIn[at.block.index] = v
			for _, pred := range at.block.preds {
				work = append(work, use{pred, pred.end})
			}
			for _, protected := range at.block.protects {
				work = append(work, use{protected, protected.end})
			}
		}
		if len(work) > 0 {
			spans = append(spans[:0], v.hull())
		}
		slices.SortFunc(spans, func(a, b span) int { return a.first - b.first })
		for _, s := range spans {
			v.life = v.life.with(s)
		}
	}
	return virtuals
}

// hull covers a lifetime without following any edge.
func (v *virtual) hull() span {
	s := span{v.definition.position, v.definition.position}
	for _, at := range v.uses {
		s.last = max(s.last, at.position)
		for l := at.block.loop; l != nil && l.first.start > s.first; l = l.parent {
			s.last = max(s.last, l.last.end)
		}
	}
	return s
}
