package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// maxHoisted bounds the registers that hoisting ties up in one loop.
const maxHoisted = 8

// hoistInvariants computes before an innermost loop what every iteration would compute alike:
// pure values, and the constants that no operation can take as they are.
func hoistInvariants(p *ssa.Program) {
	for _, f := range p.Funcs {
		loops := f.Loops()
		if !slices.ContainsFunc(loops, func(l *ssa.Loop) bool { return l != nil }) {
			continue
		}
		h := &hoister{fn: f, dominators: f.Dominators(), home: make([]int, f.Values)}
		for b, v := range f.All {
			h.home[v.ID] = b.Index
		}
		for i, l := range loops {
			if l != nil && l.First == i && !slices.ContainsFunc(loops[i:l.Last+1], func(in *ssa.Loop) bool { return in != l }) {
				h.hoistFrom(l)
			}
		}
	}
}

type hoister struct {
	fn         *ssa.Func
	dominators *ssa.Dominators
	// home is the index of each value's block, by ID. It leaves out the Holds.
	home []int
}

func (h *hoister) hoistFrom(l *ssa.Loop) {
	blocks := h.fn.Blocks[l.First : l.Last+1]
	before := h.dominators.Parent[l.First]
	var hoisted []*ssa.Value
	varies := func(v *ssa.Value) bool { return v.Op != ssa.Const && v.Op != ssa.Hold && h.home[v.ID] >= l.First }
	for _, b := range blocks {
		always := h.dominators.Dominates(b, blocks[len(blocks)-1])
		b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool {
			room := always && len(hoisted) < maxHoisted
			if room && v.Effect() == ssa.Pure && v.Op.Result() != 0 && !slices.ContainsFunc(v.Args, varies) {
				hoisted, h.home[v.ID] = append(hoisted, v), before.Index
				return true
			}
			for i, arg := range v.Args {
				if arg.Op != ssa.Const || !needsRegister(v, i) {
					continue
				}
				form := operandForm(v, arg)
				held := slices.IndexFunc(hoisted, func(other *ssa.Value) bool {
					return other.Op == ssa.Hold && other.Type == form && ssa.Identical(other.Args[0], arg)
				})
				if held < 0 && room {
					hold := h.fn.NewValue(ssa.Hold, v.Pos, arg)
					hold.Type, held = form, len(hoisted)
					hoisted = append(hoisted, hold)
				}
				if held >= 0 {
					v.Args[i] = hoisted[held]
				}
			}
			return false
		})
	}
	before.Append(hoisted...)
}

// needsRegister reports whether v's constant argument of that index costs a step of its own.
func needsRegister(v *ssa.Value, index int) bool {
	arg := v.Args[index]
	_, small := arg.IntIn(isa.MinInt, isa.MaxInt)
	switch v.Op {
	case ssa.Add, ssa.Sub, ssa.Mod, ssa.Shl, ssa.Sar, ssa.Shr:
		return !small || index == 0 && (v.Op != ssa.Add || !v.Args[1].Type.Within(ssa.Number))
	case ssa.Mul, ssa.And, ssa.Or, ssa.Xor, ssa.IfLess, ssa.IfAtMost, ssa.IfGreater, ssa.IfAtLeast:
		return !small
	case ssa.Div, ssa.Pow, ssa.Array, ssa.Object, ssa.Concat, ssa.Append:
		return true
	case ssa.WordShl, ssa.WordSar, ssa.WordShr:
		return index == 0
	case ssa.Set:
		return index == 2 || small
	case ssa.Call, ssa.Construct:
		return index >= 2
	}
	return operandForm(v, arg) != arg.Type
}

// operandForm is the type in which v takes a constant.
func operandForm(v, constant *ssa.Value) ssa.Type {
	switch {
	case v.Op >= ssa.FloatAdd && v.Op <= ssa.FloatDiv, v.Op == ssa.IfFloatLess, v.Op == ssa.IfFloatAtMost:
		return ssa.RawFloat
	case v.Op >= ssa.WordAdd && v.Op <= ssa.WordShr:
		return ssa.RawWord
	}
	return constant.Type
}
