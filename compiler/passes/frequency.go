package passes

import (
	"github.com/kiln/kiln/compiler/ssa"
)

// countRuns estimates how often each block runs in all: from the profile, or else from the loops alone.
func countRuns(p *ssa.Program) map[*ssa.Func][]float64 {
	const usualCalls = 64
	counts := make(map[*ssa.Func][]float64)
	if p.Guide.Profile == nil {
		for _, f := range p.Funcs {
			counts[f] = blockFrequencies(f)
			for i := range counts[f] {
				counts[f][i] *= pick(f.RunsOnce, 1.0, usualCalls)
			}
		}
		return counts
	}
	inlined := make(map[*ssa.Sighting]float64)
	for _, f := range p.Funcs {
		first := countSighted(p, f, nil)
		for b, v := range f.All {
			if seen, shared := p.Guide.Seen(v); shared {
				inlined[seen] += first[b.Index]
			}
		}
	}
	for _, f := range p.Funcs {
		counts[f] = countSighted(p, f, inlined)
	}
	return counts
}

// countSighted lets no block run more often than control reaches it. That leaves code which was inlined
// with the share of its runs that belongs to this caller.
func countSighted(p *ssa.Program, f *ssa.Func, inlined map[*ssa.Sighting]float64) []float64 {
	n := len(f.Blocks)
	sighted, known, counts, share := make([]float64, n), make([]bool, n), make([]float64, n), make([]float64, n)
	for i, b := range f.Blocks {
		sighted[i], known[i] = sightedCount(p, b, inlined)
	}
	// A block that only jumps has no sighting. Here it takes that of the block which it alone leads to.
	for i := n - 2; i >= 0; i-- {
		if succs := f.Blocks[i].Succs; !known[i] && len(succs) == 1 && len(succs[0].Preds) == 1 {
			sighted[i], known[i] = sighted[succs[0].Index], known[succs[0].Index]
		}
	}
	for i, b := range f.Blocks {
		var most, likely float64
		isLoop := false
		for _, pred := range b.Preds {
			if pred.Index >= i {
				isLoop = true
				continue
			}
			from := counts[pred.Index]
			most, share[i] = most+from, max(share[i], share[pred.Index])
			if other := pred.Succs[pick(pred.Succs[0] == b, len(pred.Succs)-1, 0)]; other == b || other.IsHandler() {
				likely += from
			} else if known[other.Index] && len(other.Preds) == 1 {
				likely += max(from-sighted[other.Index]*share[pred.Index], 0)
			} else if !b.IsHandler() {
				likely += from / 2
			}
		}
		switch {
		case i == 0:
			counts[i], share[i] = pick(known[i], sighted[i], 1), 1
		case !known[i]:
			counts[i] = likely
		case isLoop || !known[0] && most < 1:
			counts[i] = sighted[i] * share[i]
		default:
			counts[i] = min(sighted[i], most)
			share[i] = counts[i] / max(sighted[i], 1)
		}
	}
	return counts
}
