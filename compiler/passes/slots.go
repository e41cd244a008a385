package passes

import (
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// maxInstanceSlots bounds the guess, and the search for it.
const maxInstanceSlots = 32

// initializer is what a function does to its `this`.
type initializer struct {
	keys []any
	// helpers are the functions that it hands `this` to, and a class's parent.
	helpers []*ssa.Func
}

// guessInstanceSlots counts the properties that each constructor gives its instance, itself or
// through a parent or a field initialiser. A wrong guess costs only memory or time.
func guessInstanceSlots(p *ssa.Program) {
	s := takeSurvey(p)
	initializers := make(map[*ssa.Func]*initializer)
	for _, f := range p.Funcs {
		initializers[f] = new(initializer)
	}
	for _, f := range p.Funcs {
		for _, v := range f.All {
			if !v.IsRuntime(isa.DefineClass) {
				initializers[f].note(s, f, v)
			} else if class := initializers[v.Args[0].Func()]; class != nil {
				class.helpers = append(class.helpers, s.likelyFunc(v.Args[1]))
			}
		}
	}
	for _, f := range p.Funcs {
		if f.Flags&isa.FlagConstructor == 0 {
			continue
		}
		keys, work := make(map[any]bool), []*ssa.Func{f}
		for i := 0; i < len(work) && i < maxInstanceSlots; i++ {
			if found := initializers[work[i]]; found != nil {
				for _, key := range found.keys[:min(len(found.keys), 4*maxInstanceSlots)] {
					keys[key] = true
				}
				work = append(work, found.helpers[:min(len(found.helpers), maxInstanceSlots)]...)
			}
		}
		f.InstanceSlots = min(len(keys), maxInstanceSlots)
	}
}

func (i *initializer) note(s *survey, f *ssa.Func, v *ssa.Value) {
	instance := func(index int) bool { return index < len(v.Args) && isInstance(f, v.Args[index]) }
	switch {
	case (v.Op == ssa.Set || v.Op == ssa.Define) && instance(0) && v.Args[1].Op == ssa.Const:
		i.keys = append(i.keys, v.Args[1].Aux)
	case v.IsRuntime(isa.DefinePrivate) && instance(0):
		i.keys = append(i.keys, v)
	case v.Op == ssa.Call && instance(1):
		i.helpers = append(i.helpers, s.likelyFunc(v.Args[0]))
	case v.Op == ssa.Call && instance(2):
		// Parent.call(this)
		i.helpers = append(i.helpers, s.likelyFunc(v.Args[1]))
	}
}

func isInstance(f *ssa.Func, v *ssa.Value) bool {
	if v.Op == ssa.CheckInit {
		v = v.Args[0]
	}
	if v.Op == ssa.Load {
		return v.Variable().Name == "this"
	}
	if f.Flags&isa.FlagDerived != 0 {
		return v.Op == ssa.Construct && v.Args[0].IsRuntime(isa.SuperBase) || v.IsRuntime(isa.ConstructArray)
	}
	return isThis(v)
}

// likelyFunc is the function that v is, unless its variable is unset. It may be nil.
func (s *survey) likelyFunc(v *ssa.Value) *ssa.Func {
	if v.Op == ssa.CheckInit {
		v = v.Args[0]
	}
	if v.Op == ssa.Load {
		if stores := s.of(v.Variable()).stores; len(stores) == 1 {
			v = stores[0].value.Args[0]
		}
	}
	return v.Func()
}
