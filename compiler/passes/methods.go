package passes

import (
	"slices"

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
				if arg.Op == ssa.Const && arg.Func() != nil && !isCallee(v, i) {
					constants[arg.Func()] = isPlain(arg.Func())
				}
			}
		}
	}
	for _, f := range p.Funcs {
		loops := f.Loops()
		targets := make(map[*ssa.Value][]*ssa.Func)
		for b, v := range f.All {
			if v.Op != ssa.Call || v.Args[0].Op == ssa.Const || f.RunsOnce && loops[b.Index] == nil {
				continue
			}
			var expected []*ssa.Func
			for _, t := range g.of(v.Args[0]).things {
				expected = append(expected, t.function)
			}
			if len(expected) > 0 && len(expected) <= maxTargets && !slices.ContainsFunc(expected, func(f *ssa.Func) bool { return !constants[f] }) {
				targets[v] = expected
			}
		}
		if len(targets) > 0 {
			splitBlocks(f, func(b *ssa.Block, v *ssa.Value) *ssa.Block {
				if targets[v] == nil {
					return nil
				}
				return guardCall(f, b, v, targets[v])
			})
		}
	}
}

// guardCall continues from with the tests, and gives the block that follows them.
func guardCall(f *ssa.Func, from *ssa.Block, call *ssa.Value, targets []*ssa.Func) *ssa.Block {
	joined := f.NewValue(ssa.Phi, call.Pos)
	joined.Type = call.Type
	after := &ssa.Block{Handler: from.Handler, Values: []*ssa.Value{joined}}
	follow := func(pred *ssa.Block) *ssa.Block {
		b := &ssa.Block{Handler: from.Handler}
		f.Blocks = append(f.Blocks, b)
		pred.Link(b)
		return b
	}
	callIn := func(b *ssa.Block, function *ssa.Value) *ssa.Value {
		v := f.NewValue(ssa.Call, call.Pos, append([]*ssa.Value{function}, call.Args[1:]...)...)
		b.Values = append(b.Values, v, f.NewValue(ssa.Jump, call.Pos))
		joined.Args = append(joined.Args, v)
		b.Link(after)
		return v
	}
	for _, target := range targets {
		from.Values = append(from.Values, f.NewValue(ssa.IfSame, call.Pos, call.Args[0], ssa.FuncValue(target)))
		callIn(follow(from), ssa.FuncValue(target))
		from = follow(from)
	}
	callIn(from, call.Args[0]).Rare = call.Args[0].Guess == ssa.GuessFunction
	f.Blocks = append(f.Blocks, after)
	call.ReplaceWith(joined)
	return after
}
