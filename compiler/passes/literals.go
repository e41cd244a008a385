package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// dissolveLiterals makes no object or array for a literal from which its own items are only read,
// as when an inlined function takes options or returns several values.
func dissolveLiterals(p *ssa.Program) {
	// Any of the library's values may be a hole, which an array would read as undefined.
	if !p.Library {
		each(dissolveLiteralsIn)(p)
	}
}

func dissolveLiteralsIn(f *ssa.Func) {
	escapes := make([]bool, f.Values)
	var reads []*ssa.Value
	for _, v := range f.All {
		if v.Op == ssa.Get && literalItem(v) != nil {
			reads = append(reads, v)
			continue
		}
		for _, arg := range v.Args {
			if arg.Op != ssa.Const {
				escapes[arg.ID] = true
			}
		}
	}
	for _, read := range reads {
		if !escapes[read.Args[0].ID] {
			read.ReplaceWith(literalItem(read))
		}
	}
	if len(reads) > 0 {
		f.Sweep()
	}
}

// literalItem is what a Get finds in a literal that has not changed, or nil.
func literalItem(get *ssa.Value) *ssa.Value {
	literal, key := get.Args[0], get.Args[1]
	switch literal.Op {
	case ssa.Object:
		name, ok := key.Text()
		if i := slices.Index(literal.Aux.(*ssa.Keys).Names, name); ok && i >= 0 {
			return literal.Args[i]
		}
	case ssa.Array:
		if i, ok := key.IntIn(0, len(literal.Args)-1); ok && literal.Args[i].Type&ssa.Hole == 0 {
			return literal.Args[i]
		}
	}
	return nil
}
