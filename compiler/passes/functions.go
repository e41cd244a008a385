package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// knownFunc is the function that v, a value of f, is a closure of, or nil.
func knownFunc(f *ssa.Func, v *ssa.Value) *ssa.Func {
	switch {
	case v.Op == ssa.Const, v.Op == ssa.Closure:
		return v.Func()
	case v.Op == ssa.Load && v.Final:
		return v.Variable().Func
	case v.Op == ssa.Callee:
		return f
	}
	return nil
}

// isPlain reports whether a call runs f's body and gives what that returns.
func isPlain(f *ssa.Func) bool { return f.Flags&(isa.KindMask|isa.FlagClass) == 0 }

type functionUse struct {
	// captures is true if the function needs anything from a closure.
	captures bool
	// dependents capture if this function does, because they call it through a variable.
	dependents []site
	// seesItself is true if the function can tell which of its closures is running.
	seesItself bool
	// changes is true if it looks likely to get properties or instances, which is slow in flash.
	changes bool
}

type functionUses struct {
	*survey
	of map[*ssa.Func]*functionUse
}

// useFunctionConstants calls functions without captures directly, and makes no closure at all for
// one that is made only once.
func useFunctionConstants(p *ssa.Program) {
	u := &functionUses{takeSurvey(p), make(map[*ssa.Func]*functionUse)}
	for _, f := range p.Funcs {
		// A generator's object inherits from its function's prototype property.
		generator := f.Flags&isa.FlagGenerator != 0
		u.of[f] = &functionUse{seesItself: generator, changes: generator || f.Flags&isa.FlagClass != 0}
	}
	escaping := u.findUses(p)
	u.findCapturing(escaping)

	once := findRunOnce(p, u.survey)
	constant := func(f *ssa.Func) bool {
		return !u.of[f].captures && !u.of[f].changes && once[u.closures[f].block]
	}
	for _, f := range p.Funcs {
		for _, v := range f.All {
			for i, arg := range v.Args {
				target := knownFunc(f, arg)
				if target != nil && (constant(target) || isCallee(v, i) && !u.of[target].captures && !u.of[target].seesItself) {
					v.Args[i] = ssa.FuncValue(target)
				}
			}
		}
		for _, v := range f.All {
			if v.Op == ssa.Load && knownFunc(f, v) == f && !v.Variable().Static {
				v.Become(ssa.Callee).Final = false
			}
		}
		removeDeadCode(f)
	}
}

// findUses gives the loads of known functions that are not only called.
func (u *functionUses) findUses(p *ssa.Program) map[*ssa.Value]bool {
	escaping, methods := make(map[*ssa.Value]bool), make(map[*ssa.Func]bool)
	for _, f := range p.Funcs {
		methods[f] = f.Flags&isa.FlagConstructor != 0 && slices.ContainsFunc(f.Blocks[0].Values, isThis)
	}
	for _, f := range p.Funcs {
		for _, v := range f.All {
			for i, arg := range v.Args {
				target := knownFunc(f, arg)
				if target == nil || isCallee(v, i) {
					continue
				}
				escaping[arg] = true
				use := u.of[target]
				use.seesItself = use.seesItself || arg.Op == ssa.Callee || arg.Op == ssa.Load && target == f
				use.changes = use.changes || treatsAsObject(v, i) || methods[target] && !installsMethod(v, i)
			}
		}
	}
	return escaping
}

func isThis(v *ssa.Value) bool { return v.Op == ssa.Param && v.Int == 0 }

func treatsAsObject(v *ssa.Value, index int) bool {
	switch v.Op {
	case ssa.Get:
		return index == 0 && !isText(v.Args[1], "call") && !isText(v.Args[1], "apply")
	case ssa.Set, ssa.Define:
		return index == 0
	case ssa.Construct, ssa.InstanceOf:
		return index < 2
	}
	return v.IsRuntime(isa.DefineClass) || v.IsRuntime(isa.SetFunctionName) ||
		v.IsRuntime(isa.DefineMethod) && v.Args[1].Op != ssa.Const
}

// installsMethod reports whether v makes its argument a property that is not named like a class.
func installsMethod(v *ssa.Value, index int) bool {
	var name string
	switch v.Op {
	case ssa.Set, ssa.Define:
		text, _ := v.Args[1].Text()
		name = string(text)
	case ssa.Object:
		name = string(v.Aux.(*ssa.Keys).Names[index])
	}
	return name != "" && name != "exports" && name != "constructor" && (name[0] < 'A' || name[0] > 'Z')
}

// findCapturing starts from no function capturing, so that functions which only call one another
// need no closures.
func (u *functionUses) findCapturing(escaping map[*ssa.Value]bool) {
	var work []site
	for i := range u.variables {
		a := &u.variables[i]
		if !a.captured || a.variable.Static {
			continue
		}
		work = append(work, a.stores...)
		for _, at := range a.loads {
			switch target := knownFunc(at.fn, at.value); {
			case target == at.fn:
			case target != nil && !escaping[at.value] && !u.of[target].seesItself:
				u.of[target].dependents = append(u.of[target].dependents, at)
			default:
				work = append(work, at)
			}
		}
	}
	for i := 0; i < len(work); i++ {
		for f := work[i].fn; f != work[i].value.Variable().Owner; f = u.parent(f) {
			if use := u.of[f]; !use.captures {
				use.captures = true
				work = append(work, use.dependents...)
			}
		}
	}
}
