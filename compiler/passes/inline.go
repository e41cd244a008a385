package passes

import (
	"cmp"
	"math"
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

const (
	inlineRounds = 4
	// siteCost stands for the record that keeps the call in stack traces.
	siteCost = 1
)

// inlining has limits, as counts of values.
type inlining struct {
	// A function is inlined only up to these sizes, the second if it has just one use.
	size, onceSize int
	// A program may grow by this fraction, and this many values more. The library may not grow.
	growth    float64
	allowance int
}

var (
	forBytecode = inlining{size: 32, onceSize: 64, growth: 0.25, allowance: 120}
	// A call costs machine code far more of its speed.
	forMachineCode = inlining{size: 48, onceSize: 64, growth: 0.5, allowance: 300}
)

// callSite is a call to a known function.
type callSite struct {
	site
	callee *ssa.Func
	// frequency guesses how often it runs; growth is what inlining it adds.
	frequency float64
	growth    int
	inLoop    bool
}

// inlineCalls puts the code of small functions in the place of calls, the best value first, until
// the budget is spent.
func (limits inlining) inlineCalls(p *ssa.Program) {
	budget := 0
	if !p.Library {
		for _, f := range p.Funcs {
			budget += sizeOf(f)
		}
		budget = int(float64(budget)*limits.growth) + limits.allowance
	}
	for range inlineRounds {
		// In one round a function is either copied or changed, so that the sizes stay true.
		chosen, copied := make(map[*ssa.Func]map[*ssa.Value]*ssa.Func), make(map[*ssa.Func]bool)
		for _, call := range limits.candidates(p) {
			if call.growth > budget || copied[call.fn] || chosen[call.callee] != nil {
				continue
			}
			if chosen[call.fn] == nil {
				chosen[call.fn] = make(map[*ssa.Value]*ssa.Func)
			}
			chosen[call.fn][call.value], copied[call.callee] = call.callee, true
			budget -= max(call.growth, 0)
		}
		if len(chosen) == 0 {
			return
		}
		for f, calls := range chosen {
			expandCalls(f, calls)
			simplify(p, f)
		}
	}
}

func sizeOf(f *ssa.Func) (size int) {
	for _, v := range f.All {
		if !v.Op.IsEntry() && v.Op != ssa.Jump && v.Op != ssa.Return {
			size++
		}
	}
	return size
}

func (limits inlining) candidates(p *ssa.Program) []callSite {
	s := takeSurvey(p)
	calls, uses := findCalls(p)
	once, sizes := findRunOnce(p, s), inlinableSizes(p, s, limits.onceSize)
	var candidates []callSite
	for _, call := range weighBySightings(p, calls) {
		size, ok := sizes[call.callee]
		if !ok || call.callee == call.fn {
			continue
		}
		call.growth = size - 1
		if !p.Library {
			call.growth += siteCost
		}
		if uses[call.callee] == 1 {
			call.growth = 0
		} else if size > limits.size {
			continue
		}
		if !once[call.block] && (!call.fn.RunsOnce || call.inLoop) || size <= 1 {
			candidates = append(candidates, call)
		}
	}
	worth := func(c callSite) float64 { return c.frequency / float64(max(c.growth, 0)+sizes[c.callee]+1) }
	slices.SortStableFunc(candidates, func(a, b callSite) int { return cmp.Compare(worth(b), worth(a)) })
	return candidates
}

// inlinableSizes has the size of each function whose code can stand anywhere that it is known.
func inlinableSizes(p *ssa.Program, s *survey, most int) map[*ssa.Func]int {
	sizes := make(map[*ssa.Func]int)
	for _, f := range p.Funcs {
		size := sizeOf(f)
		movable := isPlain(f) && size <= most
		for _, v := range f.All {
			switch variable := v.Variable(); {
			case v.Op == ssa.Closure, v.Op == ssa.Callee, v.Op == ssa.Rest, v.Op == ssa.Arguments, v.Op == ssa.Resume:
				movable = false
			case v.Op == ssa.Call && knownFunc(f, v.Args[0]) == f:
				movable = false
			case variable != nil:
				// A loop's variable may have been renewed since the closure was made.
				movable = movable && variable.Owner != f && len(s.of(variable).declares) <= 1
			}
		}
		if movable {
			sizes[f] = size
		}
	}
	return sizes
}

// findCalls gives the calls to known functions, and the number of uses of each such function.
func findCalls(p *ssa.Program) ([]callSite, map[*ssa.Func]int) {
	const escapeUses = 2
	var calls []callSite
	uses, escapes := make(map[*ssa.Func]int), make(map[*ssa.Func]bool)
	for _, f := range p.Exports {
		uses[f] = escapeUses
	}
	for _, f := range p.Funcs {
		frequencies, loops := blockFrequencies(f), f.Loops()
		for b, v := range f.All {
			for i, arg := range v.Args {
				switch callee := knownFunc(f, arg); {
				case callee == nil, v.Op.Assigns() && v.Variable().Func == callee && arg.Op == ssa.Closure:
				case isCallee(v, i):
					calls = append(calls, callSite{site: site{f, b, v}, callee: callee, frequency: frequencies[b.Index], inLoop: loops[b.Index] != nil})
					uses[callee]++
				default:
					uses[callee] += escapeUses
					escapes[callee] = true
				}
			}
		}
	}
	// A few steps along the call graph are enough for a guess, and end even if it has cycles.
	const steps, escapedFrequency = 6, 64
	var entries map[*ssa.Func]float64
	for range steps {
		next := map[*ssa.Func]float64{p.Funcs[0]: 1}
		for f := range escapes {
			next[f] = escapedFrequency
		}
		for _, call := range calls {
			if call.callee != call.fn {
				next[call.callee] += entries[call.fn] * call.frequency
			}
		}
		entries = next
	}
	for i := range calls {
		calls[i].frequency *= max(entries[calls[i].fn], 1)
	}
	return calls, uses
}

// blockFrequencies guesses how often each block runs in one call: a loop goes round eight times,
// and a test within one goes either way.
func blockFrequencies(f *ssa.Func) []float64 {
	const iterations = 8
	loops, share := f.Loops(), make([]float64, len(f.Blocks))
	share[0] = 1
	for i, b := range f.Blocks {
		leaves := func(to *ssa.Block) bool { return loops[i] != nil && to.Index > loops[i].Last }
		for _, succ := range b.Succs {
			part := share[i]
			if b.Control().Op.IsTest() && !slices.ContainsFunc(b.Succs, leaves) {
				part /= 2
			}
			if succ.Index > i && !succ.IsHandler() {
				share[succ.Index] = min(share[succ.Index]+part, 1)
			}
		}
		share[i] *= math.Pow(iterations, float64(min(loops[i].Depth(), 4)))
	}
	return share
}
