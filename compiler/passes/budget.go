package passes

// Spends a flash budget. A function can have its busiest blocks compiled and no others, because machine
// code can leave to the interpreter anywhere, and is entered again at the head of a loop.

import (
	"cmp"
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// price is the bytes of some machine code for RV32IMC, and the instructions that it saves in one run.
// The figures are rough: the caller measures the whole, and tries again with another budget.
type price struct{ bytes, saving float64 }

var (
	priceOfEntry = price{56, 30}
	priceOfLoop  = price{40, 0}
	// To leave is also to come back.
	priceOfLeaving = price{16, -90}
)

func priceOf(p *ssa.Program, v *ssa.Value) price {
	switch op := v.Op; {
	case op.IsEntry(), op == ssa.Jump, op == ssa.Try, op == ssa.Catch:
		return price{}
	case op == ssa.Get || op == ssa.Set || op == ssa.Define || op == ssa.GetPrivate || op == ssa.SetPrivate:
		// An inline cache holds one shape.
		if seen, _ := p.Guide.Seen(v); seen != nil && seen.Shapes > 1 && v.Args[1].Op == ssa.Const {
			return price{48, 0}
		}
		return price{48, 14}
	case op == ssa.Call:
		return price{56, 16}
	case op >= ssa.Add && op <= ssa.Dec, op.IsTest(), op == ssa.GetGlobal:
		return price{22, 10}
	case op >= ssa.FloatFrom && op <= ssa.FloatDiv, op == ssa.WordBox, op == ssa.WordBoxUnsigned:
		return price{20, 12}
	case v.Effect() >= ssa.Throws && op != ssa.CheckInit, op >= ssa.NewObject && op <= ssa.Append, op == ssa.Closure:
		return price{40, 6}
	}
	return price{6, 7}
}

// portion is the blocks of a function that run at least so often.
type portion struct {
	least, bytes, gain float64
}

// portions lists those worth having from the smallest up, starting with nothing.
func portions(p *ssa.Program, f *ssa.Func, counts []float64) []portion {
	// Counts that are this close are not worth telling apart.
	const step = 1.25
	prices := make([]price, len(f.Blocks))
	for b, v := range f.All {
		if v.Rare {
			counts[b.Index] = 0
		}
		cost := priceOf(p, v)
		prices[b.Index] = price{prices[b.Index].bytes + cost.bytes, prices[b.Index].saving + cost.saving}
	}
	list := []portion{{}}
	for least := slices.Max(counts); least >= 1; {
		next := 0.0
		least /= step
		for _, count := range counts {
			if count < least {
				next = max(next, count)
			}
		}
		if candidate := appraise(f, counts, prices, least); candidate.gain > list[len(list)-1].gain {
			list = append(list, candidate)
		}
		least = next
	}
	return list
}

// appraise follows the runs that stay in machine code from block to block.
func appraise(f *ssa.Func, counts []float64, prices []price, least float64) portion {
	result := portion{least: least}
	pay := func(cost price, runs float64) {
		result.bytes, result.gain = result.bytes+cost.bytes, result.gain+runs*cost.saving
	}
	runs := make([]float64, len(f.Blocks))
	for i, b := range f.Blocks {
		if counts[i] < least {
			continue
		}
		if i == 0 || slices.ContainsFunc(b.Preds, func(pred *ssa.Block) bool { return pred.Index >= i }) {
			runs[i] = counts[i]
			pay(pick(i == 0, priceOfEntry, priceOfLoop), runs[i])
		}
		if runs[i] == 0 {
			continue
		}
		pay(prices[i], runs[i])
		total := 0.0
		for _, succ := range b.Succs {
			total += min(counts[succ.Index], counts[i])
		}
		for _, succ := range b.Succs {
			taken := runs[i] * min(counts[succ.Index], counts[i]) / max(total, 1)
			if counts[succ.Index] < least {
				pay(priceOfLeaving, taken)
			} else if succ.Index > i {
				runs[succ.Index] += taken
			}
		}
	}
	return result
}

// spending is what one function can have, and has so far.
type spending struct {
	function *ssa.Func
	counts   []float64
	portions []portion
	chosen   portion
}

// upgrade is a step from one portion of a function to a larger one.
type upgrade struct {
	*spending
	from, to portion
}

func (u upgrade) worth() float64 { return (u.to.gain - u.from.gain) / max(u.to.bytes-u.from.bytes, 1) }

// upgrades gives steps that are each worth less for their bytes than the one before.
func (s *spending) upgrades() (steps []upgrade) {
	for i, to := range s.portions[1:] {
		step := upgrade{s, s.portions[i], to}
		for len(steps) > 0 && steps[len(steps)-1].worth() <= step.worth() {
			step.from, steps = steps[len(steps)-1].from, steps[:len(steps)-1]
		}
		steps = append(steps, step)
	}
	return steps
}

// spendBudget keeps the machine code that gains the most for its bytes.
func spendBudget(p *ssa.Program) {
	if p.Guide.Budget == 0 {
		return
	}
	counts, left := countRuns(p), float64(p.Guide.Budget)
	var all []*spending
	var steps []upgrade
	for _, f := range p.Funcs {
		if f.Compiled {
			s := &spending{function: f, counts: counts[f], portions: portions(p, f, counts[f])}
			all, steps = append(all, s), append(steps, s.upgrades()...)
		}
	}
	slices.SortStableFunc(steps, func(a, b upgrade) int { return cmp.Compare(b.worth(), a.worth()) })
	for _, step := range steps {
		if step.chosen != step.from {
			continue
		}
		// If the step is too large, a part of it may still be nearly as good.
		for _, to := range slices.Backward(step.portions) {
			part := upgrade{step.spending, step.from, to}
			if to.gain > step.from.gain && to.gain <= step.to.gain && to.bytes-step.from.bytes <= left && part.worth() >= step.worth()/2 {
				step.chosen, left = to, left-(to.bytes-step.from.bytes)
				break
			}
		}
	}
	for _, s := range all {
		f := s.function
		f.Compiled = s.chosen.gain > 0
		f.RunsOnce = f.RunsOnce || s.counts[0] < s.chosen.least
		for b, v := range f.All {
			v.Rare = v.Rare || s.counts[b.Index] < s.chosen.least
		}
	}
}
