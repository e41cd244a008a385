package aot

import (
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// tally sums up the states in which some edges arrive.
type tally struct {
	// state has the union of their facts, and the places that all of them have.
	state state
	// unboxed has the registers that any of them has not boxed.
	unboxed registers
}

// add reports whether the tally changed. With widen, a span that grows takes a large step.
func (t *tally) add(s state, live registers, widen bool) bool {
	old := *t
	if t.state == nil {
		t.state = slices.Clone(s)
	} else {
		t.state = slices.Clone(t.state)
	}
	for r := range live.all {
		sum := &t.state[r]
		sum.fact = pick(widen, sum.grown(s[r].fact), sum.union(s[r].fact))
		sum.places &= s[r].places
		if s[r].isUnboxed() {
			t.unboxed |= only(r)
		}
	}
	return old.unboxed != t.unboxed || !slices.Equal(old.state, t.state)
}

// merge is what the passes over a function have learnt of a block's start.
type merge struct {
	// arriving has this pass's forward edges.
	arriving tally
	// A loop's forward tally only grows from pass to pass, as does its backward one in between, so the
	// passes end.
	forward, backward tally
	start             state
}

// chooseStart decides the state in which a block starts, or gives nil if nothing reaches it.
func (f *function) chooseStart(b *block) state {
	live := b.live()
	from := b.arriving
	if b.isLoop && from.state != nil && b.forward.add(from.state, live.all, true) {
		// What the loop merely kept from a narrower start must not pass for what it ensures.
		b.backward = tally{}
	}
	if b.isLoop {
		from = b.forward
	}
	if from.state == nil && b.isEntry() {
		from.state = f.inFrameOnly(live)
		if b.pc() == 0 && b.code[0].last() == 0 {
			f.typeParameters(from.state)
			return from.state
		}
	}
	if from.state == nil {
		from = b.backward
	}
	if from.state == nil {
		return nil
	}
	start := make(state, len(from.state))
	for r := range live.all.all {
		reg, unboxed := from.state[r], from.unboxed.has(r)
		if b.isLoop {
			reg, unboxed = b.loopStart(r, reg), b.backward.unboxed.has(r)
		}
		if b.isEntry() || b.isLoop {
			reg.fact = reg.testable()
		}
		switch {
		case reg.kinds == rawDouble:
			reg.places = pick(reg.in(inDouble|inFrame), reg.places&(inDouble|inFrame), inDouble)
		case unboxed && reg.kinds.within(number):
			reg = register{factOf(number), inDouble}
		case !reg.in(inLocal | inFrame):
			reg.places = reg.places&inDouble | inLocal
		}
		if !reg.in(inLocal) || !reg.kinds.within(reference) {
			reg.places &^= decoded
		}
		if !reg.kinds.within(number | rawDouble) {
			reg.places &^= inDouble
		}
		start[r] = reg
	}
	return start
}

// loopStart is a register at the head of a loop. What every turn leaves as an integer or a reference
// is tested once, on the way in.
func (b *block) loopStart(r int, first register) register {
	used := b.loopReads.has(r)
	wanted := inFrame
	if used {
		wanted |= decoded | pick(first.kinds == rawDouble, inDouble, inLocal|first.places&inDouble)
	}
	if b.backward.state == nil {
		return register{first.fact, wanted}
	}
	again := b.backward.state[r]
	for _, likely := range []kinds{small, number, reference} {
		if again.kinds.within(likely) && first.kinds&likely != 0 {
			first.kinds &= likely
			break
		}
	}
	return register{first.grown(again.fact), wanted & again.places}
}

// typeParameters adds what whole-program analysis has proved.
func (f *function) typeParameters(s state) {
	for _, v := range f.program.listings[f.index].Source.Blocks[0].Values {
		// A derived class's `this` is a hole, whatever its type says.
		if v.Op == ssa.Param && v.Int < len(s) && s[v.Int].places != 0 && f.Flags&isa.FlagDerived == 0 {
			s[v.Int].fact = factOf(kindsOf(v.Type))
		}
	}
}
