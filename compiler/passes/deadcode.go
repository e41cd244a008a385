package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// removeDeadCode removes the values that no effect depends on.
func removeDeadCode(f *ssa.Func) {
	live := make([]bool, f.Values)
	writers := make(map[*ssa.Value][]*ssa.Value)
	var work []*ssa.Value
	keep := func(v *ssa.Value) {
		if v.Op != ssa.Const && !live[v.ID] {
			live[v.ID] = true
			work = append(work, v)
		}
	}
	for _, v := range f.All {
		if v.Op == ssa.SetSlot {
			writers[v.Args[0]] = append(writers[v.Args[0]], v)
		} else if v.Op.IsControl() || v.Effect() > ssa.Reads {
			keep(v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, arg := range v.Args {
			keep(arg)
		}
		if v.Op == ssa.NewSlot {
			for _, writer := range writers[v] {
				keep(writer)
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool { return !live[v.ID] })
	}
}
