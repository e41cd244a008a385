package bytecode

import (
	"math"
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// Origin is the value that an instruction was selected for.
type Origin struct {
	Value *ssa.Value
	// Gives is true if the instruction's destination is that value.
	Gives bool
	// Uses are those of the value's arguments that the instruction reads from tagged registers.
	Uses []Use
}

// Use has an index into a value's arguments, and one into an instruction's operands, among which a
// list has its length and then its registers.
type Use struct{ Argument, Operand uint8 }

// usesOf is for an instruction whose registers are still virtual.
func usesOf(v *ssa.Value, in *instruction) (uses []Use) {
	if in.op == isa.Move {
		// The allocator replaces it.
		return nil
	}
	for i, o := range in.operands {
		for j, arg := range v.Args[:min(len(v.Args), ssa.MaxList)] {
			if o.kind == isa.Reg && arg.Op != ssa.Const && arg.ID == o.value {
				uses = append(uses, Use{uint8(j), uint8(i)})
			}
		}
	}
	return uses
}

// Listing ties a function's bytecode to its SSA form.
type Listing struct {
	Source *ssa.Func
	// Origins are by PC, for a function that is to be machine code. A move between registers has none.
	Origins map[int]Origin
}

// markEntries adds the instructions at which the interpreter can go over to machine code: at the
// function's start, at the head of each loop, and where a coroutine resumes.
func (f *function) markEntries(index int, order []*block) {
	places := 0
	marker := func(place int) instruction {
		return instruction{op: isa.Compiled, operands: []operand{{kind: isa.Uint16, value: index}, {kind: isa.Uint8, value: place}}}
	}
	// next gives a marker while there are numbers left, unless the code from there on is rare.
	next := func(code []instruction) []instruction {
		if places == math.MaxUint8 || startsRare(code) {
			return nil
		}
		places++
		return []instruction{marker(places)}
	}
	heads := loopHeads(order)
	for _, b := range order {
		for i := len(b.code) - 1; i >= 0; i-- {
			if op := b.code[i].op; op == isa.Suspend || op == isa.Coroutine {
				b.code = slices.Insert(b.code, i+1, next(b.code[i+1:])...)
			}
		}
		if heads[b] {
			b.code = append(next(b.code), b.code...)
		}
	}
	if first := order[0]; f.flags&isa.KindMask == 0 && !f.source.RunsOnce {
		first.code = append([]instruction{marker(0)}, first.code...)
	}
}

func startsRare(code []instruction) bool {
	return len(code) > 0 && code[0].origin.Value != nil && code[0].origin.Value.Rare
}

// loopHeads has a block of every cycle.
func loopHeads(order []*block) map[*block]bool {
	type visit struct {
		block *block
		next  int
	}
	heads, seen, onPath := make(map[*block]bool), make(map[*block]bool), make(map[*block]bool)
	for _, root := range order {
		if seen[root] {
			continue
		}
		seen[root], onPath[root] = true, true
		for path := []visit{{root, 0}}; len(path) > 0; {
			top := &path[len(path)-1]
			if top.next == len(top.block.succs) {
				onPath[top.block], path = false, path[:len(path)-1]
				continue
			}
			succ := top.block.succs[top.next]
			top.next++
			if onPath[succ] {
				heads[succ] = true
			} else if !seen[succ] {
				seen[succ], onPath[succ] = true, true
				path = append(path, visit{succ, 0})
			}
		}
	}
	return heads
}
