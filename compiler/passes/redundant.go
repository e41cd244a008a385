package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// reuseDistance bounds how many values back a result is reused, since it holds a register meanwhile.
const reuseDistance = 48

// computation identifies what a value computes, or which state it reads.
type computation struct {
	op          ssa.Op
	number      int
	aux         any
	left, right any
}

type available struct {
	value *ssa.Value
	block *ssa.Block
	at    int
	// epoch is that of the state which was read, or 0 if the value depends on none.
	epoch int
}

// removeRedundancy reuses the results of pure values and of loads, and drops stores to statics that
// nothing can see.
func removeRedundancy(f *ssa.Func) {
	dominators, known := f.Dominators(), make(map[computation]available)
	epochs, lastEpoch, at := make([]int, len(f.Blocks)), 0, 0
	for _, b := range f.Blocks {
		renew := func() {
			lastEpoch++
			epochs[b.Index] = lastEpoch
		}
		if renew(); len(b.Preds) == 1 && !b.IsHandler() {
			epochs[b.Index] = epochs[b.Preds[0].Index]
		}
		for _, v := range b.Values {
			at++
			v.UpdateArgs()
			effect := v.Effect()
			// Two boxes may be the same one.
			if effect == ssa.Calls || v.Op == ssa.SetBox || v.Op == ssa.SetCapturedBox {
				renew()
			}
			key, result, ok := computationOf(v, effect)
			if !ok {
				continue
			}
			now := available{result, b, at, epochs[b.Index]}
			if effect == ssa.Pure || v.Op == ssa.CheckInit {
				now.epoch = 0
			}
			old, found := known[key]
			if found && result == v && (old.epoch == now.epoch || old.epoch == epochs[b.Index]) &&
				at-old.at <= reuseDistance && dominators.Dominates(old.block, b) {
				v.ReplaceWith(old.value)
				now.value, now.block = old.value, old.block
			}
			known[key] = now
		}
		removeOverwrittenStores(b)
	}
	f.Sweep()
}

// computationOf gives the key under which v's result, or the value that it stores, can be found.
func computationOf(v *ssa.Value, effect ssa.Effect) (key computation, result *ssa.Value, ok bool) {
	operand := func(index int) any {
		if index >= len(v.Args) {
			return nil
		}
		if arg := v.Args[index]; arg.Op != ssa.Const {
			return arg
		}
		return v.Args[index].Aux
	}
	switch v.Op {
	case ssa.SetStatic:
		return computation{op: ssa.GetStatic, aux: v.Aux}, v.Args[0], true
	case ssa.SetCapturedBox:
		return computation{op: ssa.GetCapturedBox, number: v.Int}, v.Args[0], true
	case ssa.SetBox:
		return computation{op: ssa.GetBox, left: operand(0)}, v.Args[1], true
	case ssa.GetStatic, ssa.GetCapturedBox, ssa.GetBox, ssa.CheckInit:
	default:
		if effect != ssa.Pure || v.Op.Result() == 0 {
			return key, nil, false
		}
	}
	return computation{v.Op, v.Int, v.Aux, operand(0), operand(1)}, v, true
}

func removeOverwrittenStores(b *ssa.Block) {
	var overwritten map[*ssa.Variable]bool
	for _, v := range slices.Backward(b.Values) {
		switch {
		case v.Op == ssa.SetStatic && overwritten[v.Variable()]:
			v.Remove()
		case v.Op == ssa.SetStatic:
			if overwritten == nil {
				overwritten = make(map[*ssa.Variable]bool)
			}
			overwritten[v.Variable()] = true
		case v.Op == ssa.GetStatic:
			delete(overwritten, v.Variable())
		case v.Effect() >= ssa.Throws:
			overwritten = nil
		}
	}
}
