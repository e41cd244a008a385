package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// threadJumps sends a block straight on, past a test of a phi whose outcome it settles.
func threadJumps(f *ssa.Func) (changed bool) {
	testsPhi := func(b *ssa.Block) bool {
		return len(b.Values) == 2 && b.Values[0].Op == ssa.Phi && b.Control().Op.IsTest() &&
			slices.Contains(b.Control().Args, b.Values[0]) && !b.IsLoopHeader()
	}
	if !slices.ContainsFunc(f.Blocks, testsPhi) {
		return false
	}
	uses, edges := f.CountUses(), f.EdgeIndexes()
	headers := make([]bool, len(f.Blocks))
	for i, b := range f.Blocks {
		headers[i] = b.IsLoopHeader()
	}
	for _, b := range f.Blocks {
		if !testsPhi(b) || uses[b.Values[0].ID] != 1 {
			continue
		}
		for i, pred := range b.Preds {
			holds, known := b.DecideFrom(i)
			if !known || len(pred.Succs) != 1 {
				continue
			}
			side := 1
			if holds {
				side = 0
			}
			target := b.Succs[side]
			if headers[target.Index] {
				continue
			}
			pred.Succs = nil
			pred.Link(target)
			for _, later := range target.Phis() {
				later.Args = append(later.Args, later.Args[edges[b.Index][side]])
			}
			changed = true
		}
	}
	if changed {
		f.Prune()
	}
	return changed
}

// mergeBlocks joins each block to the one before it, if that is its only way in.
func mergeBlocks(f *ssa.Func) {
	merged := make([]*ssa.Block, len(f.Blocks))
	kept, replaced := f.Blocks[:1], false
	for _, b := range f.Blocks[1:] {
		last := kept[len(kept)-1]
		if len(b.Preds) != 1 || len(last.Succs) != 1 || last.Succs[0] != b || b.Handler != last.Handler {
			kept = append(kept, b)
			continue
		}
		for _, phi := range b.Phis() {
			phi.ReplaceWith(phi.Args[0])
			replaced = true
		}
		last.Values, last.Succs = append(last.Values[:len(last.Values)-1], b.Values...), b.Succs
		merged[b.Index] = last
	}
	for _, b := range kept {
		for i, pred := range b.Preds {
			if into := merged[pred.Index]; into != nil {
				b.Preds[i] = into
			}
		}
	}
	f.Blocks = kept
	f.Renumber()
	if replaced {
		f.Sweep()
	}
}
