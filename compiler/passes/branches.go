package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// threadJumps sends a block straight on, past a test of a phi whose outcome it settles.
func threadJumps(f *ssa.Func) (changed bool) {
	uses, edges := f.CountUses(), f.EdgeIndexes()
	headers := make([]bool, len(f.Blocks))
	for i, b := range f.Blocks {
		headers[i] = b.IsLoopHeader()
	}
	for _, b := range f.Blocks {
		phi := b.Values[0]
		if len(b.Values) != 2 || phi.Op != ssa.Phi || uses[phi.ID] != 1 || headers[b.Index] || !slices.Contains(b.Control().Args, phi) {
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
	kept := f.Blocks[:1]
	for _, b := range f.Blocks[1:] {
		for i, pred := range b.Preds {
			if into := merged[pred.Index]; into != nil {
				b.Preds[i] = into
			}
		}
		last := kept[len(kept)-1]
		if len(b.Preds) != 1 || b.Preds[0] != last || len(last.Succs) != 1 || b.Handler != last.Handler {
			kept = append(kept, b)
			continue
		}
		for _, phi := range b.Phis() {
			phi.ReplaceWith(phi.Args[0])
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
	f.Sweep()
}
