package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// maxTargets is the most functions that one call tests for.
const maxTargets = 4

// guardCalls has each call whose function is expected to be one of a few constants test for those, and
// call them directly. That is how a method comes to be inlined, though a program may still replace it.
func guardCalls(p *ssa.Program) {
	g := newGuesser(p)
	constants := make(map[*ssa.Func]bool)
	for _, f := range p.Funcs {
		for _, v := range f.All {
			for i, arg := range v.Args {
				if arg.Op == ssa.Const && arg.Func() != nil && !isCallee(v, i) && !v.IsRuntime(isa.Assume) {
					constants[arg.Func()] = isPlain(arg.Func())
				}
			}
		}
	}
	named := functionsByName(p)
	forkEach(p, func(k *fork) *ssa.Block {
		call := k.replaced
		var expected []*ssa.Func
		for _, t := range g.of(call.Args[0]).things {
			expected = append(expected, t.function)
		}
		if sighted, ok := sightedCallees(p, call, constants, named); ok {
			expected = sighted
		}
		if call.Args[0].Op == ssa.Const || len(expected) == 0 || len(expected) > maxTargets ||
			slices.ContainsFunc(expected, func(f *ssa.Func) bool { return !constants[f] }) {
			return nil
		}
		for _, target := range expected {
			k.when(true, ssa.IfSame, []*ssa.Value{call.Args[0], ssa.FuncValue(target)}, func(b *ssa.Block) (*ssa.Block, *ssa.Value) {
				return b, k.add(b, ssa.Call, append([]*ssa.Value{ssa.FuncValue(target)}, call.Args[1:]...)...)
			})
		}
		callee := g.of(call.Args[0])
		return k.otherwise(callee.guess == ssa.GuessFunction && len(expected) == len(callee.things), call.Args...)
	}, ssa.Call)
}
