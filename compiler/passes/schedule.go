package passes

import "github.com/kiln/kiln/compiler/ssa"

// scheduleSteps moves an increment after the last use of the old value, so that in `a[i++]` both
// can have the same register.
func scheduleSteps(f *ssa.Func) {
	waiting := make([]bool, f.Values)
	for _, b := range f.Blocks {
		var held []*ssa.Value
		out := make([]*ssa.Value, 0, len(b.Values))
		release := func(v *ssa.Value) {
			if v.Op != ssa.Const && waiting[v.ID] {
				waiting[v.ID], out = false, append(out, v)
			}
		}
		for _, v := range b.Values {
			for _, arg := range v.Args {
				release(arg)
			}
			if (v.Op == ssa.Inc || v.Op == ssa.Dec) && v.Effect() == ssa.Pure {
				waiting[v.ID], held = true, append(held, v)
				continue
			}
			if v.Op.IsControl() {
				for _, step := range held {
					release(step)
				}
			}
			out = append(out, v)
		}
		b.Values = out
	}
}
