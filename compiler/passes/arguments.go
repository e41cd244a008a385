package passes

import (
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// useArgumentsArray makes no arguments object for a function that only reads its length and its
// elements, or only hands it to `apply`. A read past the end then looks in Array.prototype first.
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
	if call := soleApply(f, object); call != nil {
		call.Become(ssa.Runtime, call.Args...).With(isa.ApplyArguments)
	} else if !isOnlyRead(f, object) {
		return
	}
	object.ReplaceWith(object.Args[0])
	f.Sweep()
}

func isOnlyRead(f *ssa.Func, object *ssa.Value) bool {
	for _, v := range f.All {
		for i, arg := range v.Args {
			if arg == object && (v.Op != ssa.Get || i != 0 || !v.Args[1].Type.Within(ssa.Numeric) && !isText(v.Args[1], "length")) {
				return false
			}
		}
	}
	return true
}

// soleApply is the call f.apply(this, object), if that is the object's one use and runs at most once.
func soleApply(f *ssa.Func, object *ssa.Value) *ssa.Value {
	if f.CountUses()[object.ID] != 1 {
		return nil
	}
	for b, v := range f.All {
		if name, _ := v.MethodName(); name == "apply" && len(v.Args) == 4 && v.Args[3] == object && f.Loops()[b.Index] == nil {
			return v
		}
	}
	return nil
}
