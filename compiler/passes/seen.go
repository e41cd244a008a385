package passes

// What a profile changes. Each use of it is only a better guess, so a wrong profile costs only speed.

import (
	"cmp"
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// useSightings replaces the guesses for the values that a profile saw.
func useSightings(p *ssa.Program) {
	if p.Guide.Profile == nil {
		return
	}
	for _, f := range p.Funcs {
		// A sighting that is shared with other callers counts only if there is no better one.
		own, shared := make([]ssa.Guess, f.Values), make([]ssa.Guess, f.Values)
		for _, v := range f.All {
			seen, isShared := p.Guide.Seen(v)
			if seen == nil {
				continue
			}
			into := pick(isShared, shared, own)
			into[v.ID] |= seen.Result
			for i, guess := range seen.Args[:min(len(seen.Args), len(v.Args))] {
				if arg := v.Args[i]; arg.Op != ssa.Const {
					into[arg.ID] |= guess
				}
			}
		}
		for _, v := range f.All {
			v.Guess = cmp.Or(cmp.Or(own[v.ID], shared[v.ID])&guessesOf(v.Type), v.Guess)
		}
	}
}

// markUnseen leaves the code that never ran to the interpreter.
func markUnseen(p *ssa.Program) {
	if p.Guide.Profile == nil {
		return
	}
	for _, f := range p.Funcs {
		ran := make([]bool, len(f.Blocks))
		for i, b := range f.Blocks {
			count, known := sightedCount(p, b, nil)
			ran[i] = count > 0 || !known && (i == 0 || slices.ContainsFunc(b.Preds, func(pred *ssa.Block) bool { return ran[pred.Index] }))
			for _, v := range b.Values {
				v.Rare = v.Rare || !ran[i]
			}
		}
	}
}

// sightedCount is how often the profile saw a block's code run. inlined has the runs that now take
// place in copies, and so no longer count for the original.
func sightedCount(p *ssa.Program, b *ssa.Block, inlined map[*ssa.Sighting]float64) (count float64, known bool) {
	for _, v := range b.Values {
		// A constant may have been hoisted.
		if seen, shared := p.Guide.Seen(v); seen != nil && v.Op != ssa.Hold {
			count, known = max(count, float64(seen.Count)-pick(shared, 0, inlined[seen])), true
		}
	}
	return count, known
}

// sightedCallees gives the constants that a call is worth testing for, the likeliest first. With them,
// the guess for its function says whether it reached any other.
func sightedCallees(p *ssa.Program, call *ssa.Value, constants map[*ssa.Func]bool, named map[ssa.FuncName]*ssa.Func) (targets []*ssa.Func, sighted bool) {
	// A function that gets fewer than one call in this many is not worth a test.
	const rarest = 16
	seen, _ := p.Guide.Seen(call)
	if seen == nil {
		return nil, false
	}
	counts := make(map[*ssa.Func]uint64)
	for name, count := range seen.Callees {
		if f := named[name]; constants[f] && count >= seen.Count/rarest {
			targets, counts[f] = append(targets, f), count
		}
	}
	slices.SortFunc(targets, func(a, b *ssa.Func) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), a.Offset-b.Offset, cmp.Compare(a.Name, b.Name))
	})
	targets = targets[:min(len(targets), maxTargets)]
	var covered uint64
	for _, f := range targets {
		covered += counts[f]
	}
	call.Args[0].Guess = ssa.GuessFunction | pick(covered < seen.Count, ssa.GuessUnknown, 0)
	return targets, true
}

// functionsByName is empty without a profile or a snapshot.
func functionsByName(p *ssa.Program) map[ssa.FuncName]*ssa.Func {
	named := make(map[ssa.FuncName]*ssa.Func)
	if p.Guide.Profile != nil || p.Guide.StartUp != nil {
		for _, f := range p.Funcs {
			named[p.Guide.NameOf(f)] = f
		}
	}
	return named
}

// weighBySightings gives calls the frequencies that a profile saw, and drops those that never ran.
func weighBySightings(p *ssa.Program, calls []callSite) []callSite {
	if p.Guide.Profile == nil {
		return calls
	}
	for i, call := range calls {
		if seen, _ := p.Guide.Seen(call.value); seen != nil {
			count, indirect := seen.Callees[p.Guide.NameOf(call.callee)]
			calls[i].frequency = float64(pick(indirect, count, seen.Count))
		}
	}
	return slices.DeleteFunc(calls, func(call callSite) bool { return call.frequency == 0 })
}
