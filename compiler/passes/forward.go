package passes

import (
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// forwardCalls makes a plain call of f.call(...), and of f.apply(...) with an array that is written in
// place, behind a test that the method is the built-in.
func forwardCalls(p *ssa.Program) {
	g := newGuesser(p)
	fresh := make(map[*ssa.Value]bool)
	for _, f := range p.Funcs {
		findFreshLists(f, fresh)
	}
	forkEach(p, func(k *fork) *ssa.Block {
		v := k.replaced
		name, _ := v.MethodName()
		if v.IsRuntime(isa.ApplyArguments) {
			name = "apply"
		}
		// The method, the function, `this`, and the rest.
		args, what := v.Args, isa.AssumeCall
		var list *ssa.Value
		switch {
		case name == "call" && len(args) > 2:
		case name == "apply" && len(args) == 4 && fresh[args[3]]:
			list, what = args[3], isa.AssumeApply
			args = append(args[:3:3], list.Args...)
		default:
			return nil
		}
		k.assuming(what, args[:1], func(b *ssa.Block, _ *ssa.Value) (*ssa.Block, *ssa.Value) {
			return b, k.add(b, ssa.Call, args[1:]...)
		})
		rare := !g.stored[field(name)]
		if list == nil {
			return k.otherwise(rare, v.Args...)
		}
		// Only this path needs the array.
		late := k.add(k.last, ssa.Array, list.Args...)
		late.Rare = rare
		return k.otherwise(rare, append(args[:3:3], late)...)
	}, ssa.Call, ssa.Runtime)
}

// findFreshLists adds the arrays that are made anew for each run of their one use.
func findFreshLists(f *ssa.Func, fresh map[*ssa.Value]bool) {
	uses, loops, madeIn := f.CountUses(), f.Loops(), make(map[*ssa.Value]*ssa.Block)
	for b, v := range f.All {
		if isPlainList(v) && uses[v.ID] == 1 {
			madeIn[v] = b
		}
	}
	for b, v := range f.All {
		for _, arg := range v.Args {
			if from := madeIn[arg]; from != nil && loops[from.Index] == loops[b.Index] {
				fresh[arg] = true
			}
		}
	}
}

func isPlainList(v *ssa.Value) bool {
	var all ssa.Type
	for _, item := range v.Args {
		all |= item.Type
	}
	return v.Op == ssa.Array && all&ssa.Hole == 0
}
