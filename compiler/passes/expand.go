package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// expandCalls replaces each of the given calls by a copy of its function's blocks.
func expandCalls(f *ssa.Func, calls map[*ssa.Value]*ssa.Func) {
	splitBlocks(f, func(b *ssa.Block, v *ssa.Value) *ssa.Block {
		if calls[v] == nil {
			return nil
		}
		return expand(f, b, v, calls[v])
	})
}

// splitBlocks rebuilds f value by value. replace gives nil to keep a value. Otherwise it has added
// blocks in its place, and gives the last.
func splitBlocks(f *ssa.Func, replace func(*ssa.Block, *ssa.Value) *ssa.Block) {
	edges, original := f.EdgeIndexes(), f.Blocks
	f.Blocks = nil
	for i, b := range original {
		values, succs := b.Values, b.Succs
		b.Values, b.Succs = nil, nil
		f.Blocks = append(f.Blocks, b)
		for _, v := range values {
			if next := replace(b, v); next != nil {
				b = next
			} else {
				b.Values = append(b.Values, v)
			}
		}
		b.Succs = succs
		for side, succ := range succs {
			succ.Preds[edges[i][side]] = b
		}
	}
	f.Sweep()
	f.Prune()
}

// expand continues from with callee's code, and gives the block that follows it.
func expand(f *ssa.Func, from *ssa.Block, call *ssa.Value, callee *ssa.Func) *ssa.Block {
	blocks, values := make([]*ssa.Block, len(callee.Blocks)), make([]*ssa.Value, callee.Values)
	for i := range blocks {
		blocks[i] = &ssa.Block{Handler: from.Handler}
	}
	var gathered *ssa.Value
	inlined := map[*ssa.InlinedCall]*ssa.InlinedCall{nil: {Name: callee.Name, At: call.Pos}}
	for b, v := range callee.All {
		switch v.Op {
		case ssa.Param:
			values[v.ID] = argument(call, v.Int)
		case ssa.Arguments:
			gathered = f.NewValue(ssa.Array, call.Pos, slices.Clone(call.Args[2:])...)
			values[v.ID], blocks[0].Values = gathered, append(blocks[0].Values, gathered)
		case ssa.NewTarget:
			values[v.ID] = ssa.UndefinedValue
		default:
			clone := f.NewValue(v.Op, within(inlined, v.Pos), slices.Clone(v.Args)...).With(v.Aux).WithInt(v.Int)
			clone.Type, clone.Final, clone.Rare = v.Type, v.Final, v.Rare
			values[v.ID], blocks[b.Index].Values = clone, append(blocks[b.Index].Values, clone)
		}
	}
	result := f.NewValue(ssa.Phi, call.Pos)
	after := &ssa.Block{Handler: from.Handler, Values: []*ssa.Value{result}}
	for i, b := range callee.Blocks {
		clone := blocks[i]
		for _, v := range clone.Values {
			for j, arg := range v.Args {
				if arg.Op != ssa.Const && v != gathered {
					v.Args[j] = values[arg.ID]
				}
			}
		}
		for _, pred := range b.Preds {
			clone.Preds = append(clone.Preds, blocks[pred.Index])
		}
		for _, succ := range b.Succs {
			clone.Succs = append(clone.Succs, blocks[succ.Index])
		}
		if b.Handler != nil {
			clone.Handler = blocks[b.Handler.Index]
		}
		if control := clone.Control(); control.Op == ssa.Return {
			result.Args = append(result.Args, control.Args[0])
			control.Become(ssa.Jump)
			clone.Link(after)
		}
	}
	from.Values = append(from.Values, f.NewValue(ssa.Jump, call.Pos))
	from.Link(blocks[0])
	f.Blocks = append(append(f.Blocks, blocks...), after)
	call.ReplaceWith(result)
	return after
}

// within is pos as seen from the caller. The map has the callee's inlined calls that are done.
func within(inlined map[*ssa.InlinedCall]*ssa.InlinedCall, pos ssa.Pos) ssa.Pos {
	if inlined[pos.Inlined] == nil {
		inlined[pos.Inlined] = &ssa.InlinedCall{Name: pos.Inlined.Name, At: within(inlined, pos.Inlined.At)}
	}
	return ssa.Pos{Offset: pos.Offset, Inlined: inlined[pos.Inlined]}
}
