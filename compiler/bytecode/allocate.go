package bytecode

import (
	"cmp"
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// area is a part of the frame. They are in this order.
type area uint8

const (
	near area = iota
	// scratch holds far values for one instruction, and breaks cycles of moves.
	scratch
	raw
	far
	areas
)

type place struct {
	area  area
	index int
}

// frame has the number of registers in each area.
type frame struct{ size [areas]int }

func (f *frame) use(p place, in bank) place {
	f.size[p.area] = max(f.size[p.area], p.index+in.width())
	return p
}

func (f *frame) start(a area) int {
	start := 0
	for before := range a {
		start += f.size[before]
		if before == scratch {
			start = max(start, isa.MinRegisters)
		}
	}
	return start
}

func (in bank) width() int { return pick(in == float, 2, 1) }

func (v *virtual) group() *virtual {
	for v.leader != nil {
		if v.leader.leader != nil {
			v.leader = v.leader.leader
		}
		v = v.leader
	}
	return v
}

// allocateRegisters fails only if raw registers leave too little room for the others.
func (f *function) allocateRegisters() bool {
	virtuals := f.findLifetimes()
	for id, index := range f.passed {
		virtuals[id].fixed, virtuals[id].place = true, place{near, index}
		if index == 0 && f.keepsThis() {
			virtuals[id].life = f.wholeLife()
		}
	}
	f.coalesce(virtuals)

	var groups [float + 1][]*virtual
	for i := range virtuals {
		if v := &virtuals[i]; v.leader == nil && v.life != nil {
			groups[v.bank] = append(groups[v.bank], v)
		}
	}
	f.colour(byStart(groups[word]), raw, isa.NearRegisters)
	f.colour(byStart(groups[float]), raw, isa.NearRegisters)
	taggedGroups := groups[tagged]
	room := isa.NearRegisters - f.size[raw] - pick(f.size[raw] > 0, float.width(), 0)
	if f.size[raw] > 0 && room < f.entryRegisters+f.mostOperands()+isa.MinRegisters {
		return false
	}
	if len(f.colour(byStart(taggedGroups), near, room-1)) > 0 {
		f.size[near] = 0
		slices.SortStableFunc(taggedGroups, func(a, b *virtual) int { return cmp.Compare(b.density(), a.density()) })
		f.placeFar(f.colour(taggedGroups, near, room-f.mostOperands()))
	}
	f.size[near] = max(f.size[near], f.entryRegisters)
	f.rewrite(virtuals)
	return true
}

// keepsThis reports whether `new` will read register 0 on return.
func (f *function) keepsThis() bool {
	return f.flags&(isa.FlagConstructor|isa.FlagDerived) == isa.FlagConstructor
}

func (f *function) wholeLife() lifetime { return lifetime{{0, f.blocks[len(f.blocks)-1].end}} }

func byStart(groups []*virtual) []*virtual {
	slices.SortStableFunc(groups, func(a, b *virtual) int { return a.life[0].first - b.life[0].first })
	return groups
}

const longLifetime = 2048

func (v *virtual) length() int { return 1 + v.life[len(v.life)-1].last - v.life[0].first }

func (v *virtual) density() float64 { return float64(v.weight) / float64(v.length()) }

func (f *function) mostOperands() int {
	most := 2
	for _, b := range f.blocks {
		for _, in := range b.code {
			most = max(most, len(in.operands))
		}
	}
	return most
}

// coalesce groups the two ends of each move, the hottest first, unless both are live at once.
func (f *function) coalesce(virtuals []virtual) {
	type move struct{ from, to, weight int }
	var moves []move
	for _, b := range f.blocks {
		for _, in := range b.code {
			if in.op == isa.Move {
				moves = append(moves, move{in.operands[0].value, in.operands[1].value, b.weight()})
			}
		}
		for _, c := range b.copies {
			if c.from.Op != ssa.Const {
				moves = append(moves, move{c.from.ID, c.to, b.weight()})
			}
		}
	}
	slices.SortStableFunc(moves, func(a, b move) int { return b.weight - a.weight })
	for _, m := range moves {
		large, small := virtuals[m.from].group(), virtuals[m.to].group()
		if len(small.life) > len(large.life) {
			large, small = small, large
		}
		if large == small || large.fixed && small.fixed || large.life.overlaps(small.life) {
			continue
		}
		for _, s := range small.life {
			large.life = large.life.with(s)
		}
		if small.fixed {
			large.fixed, large.place = true, small.place
		}
		large.weight += small.weight
		small.leader = large
	}
}

// occupancy has a bit for each position at which a register is taken.
type occupancy []uint64

// visit calls each with the bits that life has in each word, until it returns false.
func (o occupancy) visit(life lifetime, each func(word *uint64, bits uint64) bool) bool {
	for _, s := range life {
		for i := s.first / 64; i <= s.last/64; i++ {
			low, high := max(s.first-i*64, 0), min(s.last-i*64, 63)
			if !each(&o[i], ^uint64(0)>>(63-high+low)<<low) {
				return false
			}
		}
	}
	return true
}

func (o occupancy) isFree(life lifetime) bool {
	return o == nil || o.visit(life, func(word *uint64, bits uint64) bool { return *word&bits == 0 })
}

// colour gives each group in turn the first free register beyond what the area has so far. It
// returns those that get none.
func (f *function) colour(groups []*virtual, in area, limit int) (left []*virtual) {
	var registers [isa.NearRegisters]occupancy
	take := func(index int, life lifetime) {
		if registers[index] == nil {
			registers[index] = make(occupancy, f.wholeLife()[0].last/64+1)
		}
		registers[index].visit(life, func(word *uint64, bits uint64) bool {
			*word |= bits
			return true
		})
	}
	first := f.size[in]
	if in == near && f.keepsThis() {
		take(0, f.wholeLife())
	}
	for _, v := range groups {
		if v.fixed {
			take(v.place.index, v.life)
		}
	}
	for _, v := range groups {
		if v.fixed {
			continue
		}
		// Once some have missed, long lifetimes are not worth the search.
		if len(left) > isa.NearRegisters && v.length() > longLifetime {
			left = append(left, v)
			continue
		}
		index := first
		for index < limit && !registers[index].isFree(v.life) {
			index += v.bank.width()
		}
		if index >= limit {
			left = append(left, v)
			continue
		}
		v.place = f.use(place{in, index}, v.bank)
		take(index, v.life)
	}
	return left
}

// placeFar is a linear scan that ignores the gaps in lifetimes.
func (f *function) placeFar(groups []*virtual) {
	end := func(v *virtual) int { return v.life[len(v.life)-1].last }
	ending := slices.SortedStableFunc(slices.Values(groups), func(a, b *virtual) int { return end(a) - end(b) })
	var free []int
	for _, v := range byStart(groups) {
		for ; end(ending[0]) < v.life[0].first; ending = ending[1:] {
			free = append(free, ending[0].place.index)
		}
		index := f.size[far]
		if n := len(free); n > 0 {
			index, free = free[n-1], free[:n-1]
		}
		v.place = f.use(place{far, index}, tagged)
	}
}
