package passes

import (
	"math"
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// floatForm is only for what is probably fractional: without an FPU, small integers are far quicker
// as they are.
var floatForm = rawForm{
	kind: ssa.RawFloat, from: ssa.FloatFrom, candidates: floatCandidates,
	saving: func(v *ssa.Value) int {
		if v.Op == ssa.Phi || v.Op.IsTest() {
			return 0
		}
		return 65
	},
	suits:          func([]*ssa.Value) bool { return true },
	conversionCost: 18, boxCost: 45,
	rewrite: func(v *ssa.Value) {
		if v.Op == ssa.IfGreater || v.Op == ssa.IfAtLeast {
			slices.Reverse(v.Args)
		}
		v.Op = floatOps[v.Op]
	},
	box: func(*ssa.Value) ssa.Op { return ssa.FloatBox },
}

var floatOps = map[ssa.Op]ssa.Op{
	ssa.Phi: ssa.Phi, ssa.Neg: ssa.FloatNeg,
	ssa.Add: ssa.FloatAdd, ssa.Sub: ssa.FloatSub, ssa.Mul: ssa.FloatMul, ssa.Div: ssa.FloatDiv,
	ssa.IfLess: ssa.IfFloatLess, ssa.IfGreater: ssa.IfFloatLess,
	ssa.IfAtMost: ssa.IfFloatAtMost, ssa.IfAtLeast: ssa.IfFloatAtMost,
}

// fractionalMath are the members of Math that seldom give an integer.
var fractionalMath = []string{"PI", "E", "sqrt", "sin", "cos", "tan", "atan", "atan2", "exp", "log", "random", "hypot"}

func looksFractional(v *ssa.Value) bool {
	if n, ok := v.Number(); ok {
		return n != math.Trunc(n) && !math.IsNaN(n)
	}
	if v.Op == ssa.Call {
		v = v.Args[0]
	}
	if v.Op != ssa.Get || v.Args[0].Op != ssa.GetGlobal || !isText(v.Args[0].Args[0], "Math") {
		return false
	}
	name, _ := v.Args[1].Text()
	return slices.Contains(fractionalMath, string(name))
}

// floatCandidates are the operations that a fraction, or a quotient, flows into.
func floatCandidates(f *ssa.Func) []bool {
	// Each round carries the guess once more around a loop.
	const rounds = 3
	fractional, members := make([]bool, f.Values), make([]bool, f.Values)
	seeded := func(v *ssa.Value) bool { return isMember(fractional, v) || looksFractional(v) }
	for range rounds {
		for _, v := range f.All {
			if _, ok := floatOps[v.Op]; !ok || v.Op != ssa.Div && !slices.ContainsFunc(v.Args, seeded) {
				continue
			}
			fractional[v.ID] = true
			if v.Op == ssa.Phi || v.Op.IsTest() {
				members[v.ID] = !slices.ContainsFunc(v.Args, isNotNumber)
			} else {
				members[v.ID] = convertsSimply(v)
			}
		}
	}
	return members
}

func isNotNumber(v *ssa.Value) bool { return !v.Type.Within(ssa.Number) }
