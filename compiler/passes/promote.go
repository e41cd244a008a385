package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// promoteVariables turns each variable that only its owner uses into values and phis.
func promoteVariables(p *ssa.Program) {
	s := takeSurvey(p)
	locals := make(map[*ssa.Func][]*local)
	byID := make([]*local, p.Variables)
	for i := range s.variables {
		if a := &s.variables[i]; a.variable != nil && !a.captured && !a.variable.Static {
			byID[i] = &local{accesses: a}
			locals[a.variable.Owner] = append(locals[a.variable.Owner], byID[i])
		}
	}
	for _, f := range p.Funcs {
		if len(locals[f]) == 0 {
			continue
		}
		r := &promoter{fn: f, byID: byID, dominators: f.Dominators(), phis: make([][]localPhi, len(f.Blocks))}
		r.shadowInSlots()
		r.placePhis(locals[f])
		r.rename()
		f.Sweep()
	}
}

type local struct {
	*accesses
	current *ssa.Value
	// slot, if not nil, holds the variable: it would have needed too many phis.
	slot *ssa.Value
}

type localPhi struct {
	local *local
	phi   *ssa.Value
}

type promoter struct {
	fn         *ssa.Func
	byID       []*local
	dominators *ssa.Dominators
	phis       [][]localPhi
}

func (r *promoter) localOf(v *ssa.Value) *local {
	if variable := v.Variable(); variable != nil {
		return r.byID[variable.ID]
	}
	return nil
}

// inScope reports whether the variable exists on entry to b.
func (r *promoter) inScope(l *local, b *ssa.Block) bool {
	home := l.declares[0].block
	return home != b && r.dominators.Dominates(home, b)
}

// shadowInSlots has each store under a handler also write a slot, which the handler reads back.
// The slots that turn out not to be needed are dead code.
func (r *promoter) shadowInSlots() {
	type key struct {
		local   *local
		handler *ssa.Block
	}
	f, slots := r.fn, make(map[key]*ssa.Value)
	restores := make([][]*ssa.Value, len(f.Blocks))
	slotFor := func(l *local, handler *ssa.Block, pos ssa.Pos) *ssa.Value {
		if slots[key{l, handler}] == nil {
			load := f.NewValue(ssa.Load, pos).With(l.variable)
			slot := f.NewValue(ssa.NewSlot, pos, load)
			handler.Preds[0].Append(load, slot)
			saved := f.NewValue(ssa.GetSlot, pos, slot)
			store := f.NewValue(ssa.Store, pos, saved).With(l.variable)
			restores[handler.Index] = append(restores[handler.Index], saved, store)
			l.stores = append(l.stores, site{f, handler, store})
			slots[key{l, handler}] = slot
		}
		return slots[key{l, handler}]
	}
	for _, b := range f.Blocks {
		if b.Handler == nil {
			continue
		}
		var values []*ssa.Value
		for _, v := range b.Values {
			values = append(values, v)
			l := r.localOf(v)
			if l == nil || !v.Op.Assigns() || len(l.loads) == 0 {
				continue
			}
			for handler := b.Handler; handler != nil && r.inScope(l, handler); handler = handler.Handler {
				values = append(values, f.NewValue(ssa.SetSlot, v.Pos, slotFor(l, handler, v.Pos), v.Args[0]))
			}
		}
		b.Values = values
	}
	for i, values := range restores {
		f.Blocks[i].Values = slices.Insert(f.Blocks[i].Values, 1, values...)
	}
}

// frontiers gives the joins at which the dominance of each block ends, for the blocks that may
// define a variable. It gives nil if there are too many.
func (r *promoter) frontiers(budget int) [][]*ssa.Block {
	blocks, parent := r.fn.Blocks, r.dominators.Parent
	frontiers, definer := make([][]*ssa.Block, len(blocks)), make([]*ssa.Block, len(blocks))
	for i, b := range blocks {
		if definer[i] = b; i > 0 && len(b.Preds) == 1 && !slices.ContainsFunc(b.Values, func(v *ssa.Value) bool { return v.Op.Assigns() }) {
			definer[i] = definer[parent[i].Index]
		}
	}
	for _, join := range blocks {
		for _, pred := range join.Preds {
			for b := definer[pred.Index]; b.Index > parent[join.Index].Index; b = definer[parent[b.Index].Index] {
				known := frontiers[b.Index]
				if len(known) > 0 && known[len(known)-1] == join {
					break
				}
				if budget--; budget < 0 {
					return nil
				}
				frontiers[b.Index] = append(known, join)
			}
		}
	}
	return frontiers
}

func (r *promoter) placePhis(locals []*local) {
	f, budget := r.fn, 4096+4*r.fn.Values
	frontiers, placed := r.frontiers(16*budget), make([]*local, len(f.Blocks))
	var slots []*ssa.Value
	var work, joins []*ssa.Block
	for _, l := range locals {
		if len(l.loads) == 0 {
			continue
		}
		work, joins = work[:0], joins[:0]
		for _, at := range slices.Concat(l.declares, l.stores) {
			work = append(work, at.block)
		}
		fits := frontiers != nil
		for i := 0; i < len(work) && fits; i++ {
			for _, join := range frontiers[work[i].Index] {
				if placed[join.Index] != l && r.inScope(l, join) {
					placed[join.Index], budget = l, budget-len(join.Preds)
					work, joins = append(work, join), append(joins, join)
					if fits = budget >= 0; !fits {
						break
					}
				}
			}
		}
		if !fits {
			l.slot = f.NewValue(ssa.NewSlot, ssa.Pos{}, ssa.UndefinedValue)
			slots = append(slots, l.slot)
			continue
		}
		for _, join := range joins {
			phi := f.NewValue(ssa.Phi, ssa.Pos{}, make([]*ssa.Value, len(join.Preds))...)
			r.phis[join.Index] = append(r.phis[join.Index], localPhi{l, phi})
		}
	}
	f.Blocks[0].Values = append(slots, f.Blocks[0].Values...)
}

func (r *promoter) rename() {
	type change struct {
		local  *local
		before *ssa.Value
	}
	var changes []change
	set := func(l *local, v *ssa.Value) {
		changes, l.current = append(changes, change{l, l.current}), v
	}
	marks, edges := make([]int, len(r.fn.Blocks)), r.fn.EdgeIndexes()
	r.dominators.Walk(r.fn.Blocks[0], func(b *ssa.Block) {
		marks[b.Index] = len(changes)
		var phis []*ssa.Value
		for _, p := range r.phis[b.Index] {
			set(p.local, p.phi)
			phis = append(phis, p.phi)
		}
		for _, v := range b.Values {
			switch l := r.localOf(v); {
			case l == nil:
			case l.slot != nil && v.Op == ssa.Load:
				v.Become(ssa.GetSlot, l.slot).Final = false
			case l.slot != nil:
				v.Become(ssa.SetSlot, l.slot, v.Args[0])
			case v.Op == ssa.Load:
				v.ReplaceWith(l.current)
			default:
				set(l, v.Args[0])
				v.Remove()
			}
		}
		b.Values = slices.Insert(b.Values, 0, phis...)
		for side, succ := range b.Succs {
			for _, p := range r.phis[succ.Index] {
				p.phi.Args[edges[b.Index][side]] = p.local.current
			}
		}
	}, func(b *ssa.Block) {
		for _, c := range slices.Backward(changes[marks[b.Index]:]) {
			c.local.current = c.before
		}
		changes = changes[:marks[b.Index]]
	})
}
