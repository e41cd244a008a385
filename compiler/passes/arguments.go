package passes

import (
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// useArgumentsArray makes no arguments object for a function that only reads its length and its
// elements. A read past the end then looks in Array.prototype first.
func useArgumentsArray(f *ssa.Func) {
	var object *ssa.Value
	for _, v := range f.Blocks[0].Values {
		if v.IsRuntime(isa.MakeArguments) {
			object = v
		}
	}
	if object == nil {
		return
	}
	for _, v := range f.All {
		for i, arg := range v.Args {
			if arg == object && (v.Op != ssa.Get || i != 0 || !v.Args[1].Type.Within(ssa.Numeric) && !isText(v.Args[1], "length")) {
				return
			}
		}
	}
	object.ReplaceWith(object.Args[0])
	f.Sweep()
}
