package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// fork replaces a value by paths that give the same result, each behind a test.
type fork struct {
	f        *ssa.Func
	replaced *ssa.Value
	// last is where control is once every test so far has failed.
	last, after *ssa.Block
	// paths build what follows each test.
	paths []func()
}

func newFork(f *ssa.Func, from *ssa.Block, replaced *ssa.Value) *fork {
	joined := f.NewValue(ssa.Phi, replaced.Pos)
	joined.Type = replaced.Type
	return &fork{f, replaced, from, &ssa.Block{Handler: from.Handler, Values: []*ssa.Value{joined}}, nil}
}

// add appends a new value to a block.
func (k *fork) add(b *ssa.Block, op ssa.Op, args ...*ssa.Value) *ssa.Value {
	v := k.f.NewValue(op, k.replaced.Pos, slices.Clone(args)...)
	b.Values = append(b.Values, v)
	return v
}

func (k *fork) follow(pred *ssa.Block) *ssa.Block {
	b := &ssa.Block{Handler: pred.Handler}
	k.f.Blocks = append(k.f.Blocks, b)
	pred.Link(b)
	return b
}

// end joins a path, whose last block is b.
func (k *fork) end(b *ssa.Block, result *ssa.Value) {
	k.add(b, ssa.Jump)
	k.after.Values[0].Args = append(k.after.Values[0].Args, result)
	b.Link(k.after)
}

// when has path run if a test gives the wanted outcome. It gives its last block, and its result.
func (k *fork) when(wanted bool, test ssa.Op, args []*ssa.Value, path func(*ssa.Block) (*ssa.Block, *ssa.Value)) {
	from := k.last
	k.add(from, test, args...)
	start := &ssa.Block{Handler: from.Handler}
	from.Link(start)
	k.paths = append(k.paths, func() {
		k.f.Blocks = append(k.f.Blocks, start)
		k.end(path(start))
	})
	if k.last = k.follow(from); !wanted {
		slices.Reverse(from.Succs)
	}
}

// assuming is when for an isa.Assume, whose result path also gets.
func (k *fork) assuming(what isa.Assumption, args []*ssa.Value, path func(*ssa.Block, *ssa.Value) (*ssa.Block, *ssa.Value)) {
	held := k.add(k.last, ssa.Runtime, append([]*ssa.Value{ssa.IntValue(int(what))}, args...)...).With(isa.Assume)
	k.when(false, ssa.IfNullish, []*ssa.Value{held}, func(b *ssa.Block) (*ssa.Block, *ssa.Value) { return path(b, held) })
}

// otherwise ends the fork with the value's own operation, and gives the block that follows.
func (k *fork) otherwise(rare bool, args ...*ssa.Value) *ssa.Block {
	v := k.add(k.last, k.replaced.Op, args...).With(k.replaced.Aux)
	v.Rare = rare
	k.end(k.last, v)
	// These come later, because an error finds the name of what was called only in straight code.
	for _, build := range k.paths {
		build()
	}
	k.f.Blocks = append(k.f.Blocks, k.after)
	k.replaced.ReplaceWith(k.after.Values[0])
	return k.after
}

// forkEach offers each value that may run often to replace, which gives nil to keep it.
func forkEach(p *ssa.Program, replace func(*fork) *ssa.Block, ops ...ssa.Op) {
	for _, f := range p.Funcs {
		loops, offered := f.Loops(), make(map[*ssa.Value]bool)
		for b, v := range f.All {
			if slices.Contains(ops, v.Op) && !v.Rare && (!f.RunsOnce || loops[b.Index] != nil) {
				offered[v] = true
			}
		}
		if len(offered) == 0 {
			continue
		}
		splitBlocks(f, func(b *ssa.Block, v *ssa.Value) *ssa.Block {
			if !offered[v] {
				return nil
			}

			return replace(newFork(f, b, v))
		})
	}
}
