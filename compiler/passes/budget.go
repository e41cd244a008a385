package passes

// Spends a flash budget. A function can have its busiest blocks compiled and no others, because machine
// code can leave to the interpreter anywhere, and is entered again at the head of a loop.

import (
	"cmp"
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// price is the bytes of some machine code for RV32IMC, and the instructions that it saves in one run.
// The bytes are rough, and ssa.Budget has corrections.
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

// EstimateBytes is the rough size of the machine code that a program is to have, once the passes have run.
func EstimateBytes(p *ssa.Program) int {
	bytes := 0.0
	for _, f := range p.Funcs {
		for _, v := range f.All {
			if f.Compiled && !v.Rare {
				bytes += priceOf(p, v).bytes
			}
		}
	}
	return int(bytes)
}

// inlineForMachineCode copies less within a budget: each copy of a busy function takes its bytes again.
func inlineForMachineCode(p *ssa.Program) {
	const bytesForEachValue = 150
	limits := forMachineCode
	if p.Guide.Budget.Bytes > 0 {
		size := 0
		for _, f := range p.Funcs {
			size += sizeOf(f)
		}
		usual := int(float64(size)*limits.growth) + limits.allowance
		limits.growth, limits.allowance = 0, min(p.Guide.Budget.Bytes/bytesForEachValue, usual)
	}
	limits.inlineCalls(p)
}

// portion is the first so many blocks of a function, in the order of their rank.
type portion struct {
	blocks      int
	bytes, gain float64
}

// spending is what one function can have, and has so far. Its slices are by block, but for portions.
type spending struct {
	function *ssa.Func
	counts   []float64
	prices   []price
	ranks    []int
	scale    float64
	// portions are those worth having from the smallest up, starting with nothing.
	portions []portion
	chosen   portion
}

func newSpending(p *ssa.Program, f *ssa.Func, counts []float64) *spending {
	const mostPortions = 64
	s := &spending{function: f, counts: counts, prices: make([]price, len(counts)), portions: []portion{{}}}
	s.scale = cmp.Or(p.Guide.Budget.Scales[p.Guide.NameOf(f)], p.Guide.Budget.Scale, 1)
	for b, v := range f.All {
		if v.Rare {
			counts[b.Index] = 0
		}
		sum, cost := &s.prices[b.Index], priceOf(p, v)
		sum.bytes, sum.saving = sum.bytes+cost.bytes, sum.saving+cost.saving
	}
	ranked := s.rank()
	step := 1 + ranked/mostPortions
	for blocks := step; blocks < ranked+step; blocks += step {
		if candidate := s.appraise(min(blocks, ranked)); candidate.gain > s.portions[len(s.portions)-1].gain {
			s.portions = append(s.portions, candidate)
		}
	}
	return s
}

// isEntry reports whether the interpreter can go over to machine code at a block.
func isEntry(b *ssa.Block) bool {
	return b.Index == 0 || slices.ContainsFunc(b.Preds, func(pred *ssa.Block) bool { return pred.Index >= b.Index })
}

// rank takes each time the busiest block that machine code could reach next. It gives how many run at all.
func (s *spending) rank() (ranked int) {
	blocks := s.function.Blocks
	s.ranks = slices.Repeat([]int{len(blocks)}, len(blocks))
	var next []*ssa.Block
	offered := make([]bool, len(blocks))
	offer := func(b *ssa.Block) {
		if !offered[b.Index] && s.counts[b.Index] > 0 {
			offered[b.Index] = true
			at, _ := slices.BinarySearchFunc(next, b, func(x, y *ssa.Block) int {
				return cmp.Or(cmp.Compare(s.counts[x.Index], s.counts[y.Index]), y.Index-x.Index)
			})
			next = slices.Insert(next, at, b)
		}
	}
	for _, b := range blocks {
		if isEntry(b) {
			offer(b)
		}
	}
	for ; len(next) > 0; ranked++ {
		b := next[len(next)-1]
		next, s.ranks[b.Index] = next[:len(next)-1], ranked
		for _, succ := range b.Succs {
			offer(succ)
		}
	}
	return ranked
}

// appraise follows the runs that stay in machine code from block to block.
func (s *spending) appraise(blocks int) portion {
	result, counts := portion{blocks: blocks}, s.counts
	pay := func(cost price, runs float64) {
		result.bytes, result.gain = result.bytes+s.scale*cost.bytes, result.gain+runs*cost.saving
	}
	runs := make([]float64, len(counts))
	for i, b := range s.function.Blocks {
		if s.ranks[i] >= blocks {
			continue
		}
		if isEntry(b) {
			runs[i] = counts[i]
			pay(pick(i == 0, priceOfEntry, priceOfLoop), runs[i])
		}
		pay(s.prices[i], runs[i])
		total := 0.0
		for _, succ := range b.Succs {
			total += min(counts[succ.Index], counts[i])
		}
		for _, succ := range b.Succs {
			taken := runs[i] * min(counts[succ.Index], counts[i]) / max(total, 1)
			if s.ranks[succ.Index] >= blocks {
				pay(priceOfLeaving, taken)
			} else if succ.Index > i {
				runs[succ.Index] += taken
			}
		}
	}
	return result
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

// splitLongBlocks lets a budget have part of a long run of code.
func splitLongBlocks(f *ssa.Func) {
	const longest = 24
	if !f.Compiled {
		return
	}
	// What the caller passed must stay in the first block.
	passed := 0
	for _, v := range f.Blocks[0].Values {
		passed += pick(v.Op.IsEntry(), 1, 0)
	}
	splitBlocks(f, func(b *ssa.Block, v *ssa.Value) *ssa.Block {
		if v.Op.IsEntry() {
			passed--
			return nil
		}
		if passed > 0 || len(b.Values) < longest || v.Op == ssa.Phi || v.Op.IsControl() {
			return nil
		}
		rest := &ssa.Block{Handler: b.Handler, Values: []*ssa.Value{v}}
		b.Values, f.Blocks = append(b.Values, f.NewValue(ssa.Jump, v.Pos)), append(f.Blocks, rest)
		b.Link(rest)
		return rest
	})
}

// spendBudget keeps the machine code that gains the most for its bytes.
func spendBudget(p *ssa.Program) {
	// A step must give this share of what all of them would, even if there is room for it.
	const leastShare = 1e-4
	if p.Guide.Budget.Bytes == 0 {
		return
	}
	for _, f := range p.Funcs {
		splitLongBlocks(f)
	}
	counts, left, possible := countRuns(p), float64(p.Guide.Budget.Bytes-p.Guide.Budget.Reserved), 0.0
	var all []*spending
	var steps []upgrade
	for _, f := range p.Funcs {
		if f.Compiled {
			s := newSpending(p, f, counts[f])
			all, steps = append(all, s), append(steps, s.upgrades()...)
			possible += s.portions[len(s.portions)-1].gain
		}
	}
	slices.SortStableFunc(steps, func(a, b upgrade) int { return cmp.Compare(b.worth(), a.worth()) })
	for _, step := range steps {
		if step.chosen != step.from || step.to.gain-step.from.gain < leastShare*possible {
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
		f.Compiled, f.Estimate = s.chosen.gain > 0, ssa.Estimate{Bytes: s.chosen.bytes / s.scale, Gain: s.chosen.gain}
		f.RunsOnce = f.RunsOnce || s.ranks[0] >= s.chosen.blocks
		for b, v := range f.All {
			v.Rare = v.Rare || s.ranks[b.Index] >= s.chosen.blocks
		}
	}
}
