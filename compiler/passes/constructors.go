package passes

import (
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// maxConstructorSize is the most values of a constructor that is inlined.
const maxConstructorSize = 16

// inlineConstructors puts a small constructor's code in the place of `new`, behind a test that it is the
// one expected.
func inlineConstructors(p *ssa.Program) {
	g := newGuesser(p)
	inlinable := make(map[*ssa.Func]bool)
	for _, f := range p.Funcs {
		inlinable[f] = isInlinableConstructor(f)
	}
	forkEach(p, func(k *fork) *ssa.Block {
		v := k.replaced
		expected := g.of(v.Args[0])
		if v.Args[0] != v.Args[1] || len(expected.things) != 1 || !inlinable[expected.things[0].function] {
			return nil
		}
		constructor := expected.things[0].function
		k.assuming(isa.AssumeConstructor, []*ssa.Value{v.Args[0], ssa.FuncValue(constructor)}, func(b *ssa.Block, instance *ssa.Value) (*ssa.Block, *ssa.Value) {
			call := k.f.NewValue(ssa.Call, v.Pos, append([]*ssa.Value{v.Args[0], instance}, v.Args[2:]...)...)
			return expand(k.f, b, call, constructor), instance
		})
		return k.otherwise(expected.guess == ssa.GuessFunction, v.Args...)
	}, ssa.Construct)
}

// isInlinableConstructor reports whether f's code can stand anywhere, and `new` always gives its `this`.
// It has no `new` of its own, so it does not change while it is being copied.
func isInlinableConstructor(f *ssa.Func) bool {
	if f.Flags&(isa.FlagConstructor|isa.FlagDerived) != isa.FlagConstructor || sizeOf(f) > maxConstructorSize {
		return false
	}
	for _, v := range f.All {
		switch variable := v.Variable(); {
		case v.Op == ssa.Closure, v.Op == ssa.Callee, v.Op == ssa.Rest, v.Op == ssa.NewTarget, v.Op == ssa.Construct:
			return false
		case v.Op == ssa.Return && v.Args[0] != ssa.UndefinedValue && !isThis(v.Args[0]):
			return false
		case variable != nil && !variable.Static:
			return false
		}
	}
	return true
}
