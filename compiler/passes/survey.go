package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// site is a value and where it is.
type site struct {
	fn    *ssa.Func
	block *ssa.Block
	value *ssa.Value
}

// accesses are all that is done with one variable.
type accesses struct {
	variable                *ssa.Variable
	declares, stores, loads []site
	// captured is true if a function other than the owner has any of them.
	captured bool
}

// survey is a picture of the whole program, good until a pass changes what it describes.
type survey struct {
	// variables are by ID.
	variables []accesses
	// closures has the value that makes each function.
	closures map[*ssa.Func]site
}

// takeSurvey also drops the functions that nothing refers to, and puts each of the others after
// the first that does.
func takeSurvey(p *ssa.Program) *survey {
	s := &survey{make([]accesses, p.Variables), make(map[*ssa.Func]site)}
	exported, seen := make(map[*ssa.Func]bool), make(map[*ssa.Func]bool)
	for _, f := range p.Exports {
		exported[f] = true
	}
	roots := slices.DeleteFunc(slices.Clone(p.Funcs), func(f *ssa.Func) bool { return f != p.Funcs[0] && !exported[f] })
	p.Funcs = nil
	reach := func(f *ssa.Func) {
		if f != nil && !seen[f] {
			seen[f] = true
			p.Funcs = append(p.Funcs, f)
		}
	}
	for _, f := range roots {
		reach(f)
	}
	for i := 0; i < len(p.Funcs); i++ {
		f := p.Funcs[i]
		for b, v := range f.All {
			for _, arg := range v.Args {
				if arg.Op == ssa.Const {
					reach(arg.Func())
				}
			}
			if v.Op == ssa.Closure {
				s.closures[v.Func()] = site{f, b, v}
				reach(v.Func())
			} else if variable := v.Variable(); variable != nil {
				s.variables[variable.ID].add(site{f, b, v})
			}
		}
	}
	return s
}

func (a *accesses) add(at site) {
	a.variable = at.value.Variable()
	a.captured = a.captured || at.fn != a.variable.Owner
	switch at.value.Op {
	case ssa.Declare:
		a.declares = append(a.declares, at)
	case ssa.Load, ssa.GetStatic:
		a.loads = append(a.loads, at)
	default:
		a.stores = append(a.stores, at)
	}
}

func (s *survey) of(variable *ssa.Variable) *accesses { return &s.variables[variable.ID] }

// parent is the function that makes f's closure, or nil.
func (s *survey) parent(f *ssa.Func) *ssa.Func { return s.closures[f].fn }

// checked reports whether anything looks to see if the variable is initialised.
func (a *accesses) checked() bool {
	return slices.ContainsFunc(a.loads, func(at site) bool { return at.value.Type&ssa.Hole != 0 })
}
