package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

type capture struct {
	fn       *ssa.Func
	variable *ssa.Variable
}

// captureSets has what each function needs of the functions around it.
type captureSets struct {
	*survey
	captures map[*ssa.Func][]*ssa.Variable
	index    map[capture]int
}

func findCaptures(p *ssa.Program) *captureSets {
	c := &captureSets{takeSurvey(p), make(map[*ssa.Func][]*ssa.Variable), make(map[capture]int)}
	for i := range c.variables {
		if a := &c.variables[i]; a.captured && !a.variable.Static {
			for _, at := range slices.Concat(a.loads, a.stores) {
				c.capture(at.fn, a.variable)
			}
		}
	}
	return c
}

type converter struct {
	*captureSets
	boxed []bool
}

// convertClosures leaves each variable accessed by its owner alone. A closure gets a copy of what
// it uses; if the variable can change afterwards, the variable holds a box and that is copied.
func convertClosures(p *ssa.Program) {
	c := &converter{findCaptures(p), make([]bool, p.Variables)}
	searches := make(map[*ssa.Func]*captureSearch)
	for i := range c.variables {
		a := &c.variables[i]
		if !a.captured || a.variable.Static {
			continue
		}
		owner := a.variable.Owner
		if searches[owner] == nil {
			searches[owner] = newCaptureSearch(c, owner)
		}
		c.boxed[i] = searches[owner].changesAfterCapture(a)
	}
	for i := range c.variables {
		if a := &c.variables[i]; a.variable != nil && a.variable.Static {
			convertStatic(a)
		}
	}
	for _, f := range p.Funcs {
		f.Captures = len(c.captures[f])
		for _, b := range f.Blocks {
			var values []*ssa.Value
			for _, v := range b.Values {
				c.convert(f, v, func(op ssa.Op, args ...*ssa.Value) *ssa.Value {
					values = append(values, f.NewValue(op, v.Pos, args...))
					return values[len(values)-1]
				})
				values = append(values, v)
			}
			b.Values = values
		}
		f.Sweep()
	}
}

func (c *captureSets) capture(f *ssa.Func, variable *ssa.Variable) {
	for ; f != variable.Owner && !c.has(f, variable); f = c.parent(f) {
		c.index[capture{f, variable}] = len(c.captures[f])
		c.captures[f] = append(c.captures[f], variable)
	}
}

func (c *captureSets) has(f *ssa.Func, variable *ssa.Variable) bool {
	_, ok := c.index[capture{f, variable}]
	return ok
}

func convertStatic(a *accesses) {
	checked := a.checked()
	for _, at := range a.declares {
		at.value.Op = ssa.SetStatic
		if first := at.value.Args[0]; first == ssa.UndefinedValue || at.value.Int == 1 || first == ssa.HoleValue && !checked {
			at.value.Remove()
		}
	}
	for _, at := range a.stores {
		at.value.Op = ssa.SetStatic
	}
	for _, at := range a.loads {
		at.value.Op = ssa.GetStatic
	}
}

// convert rewrites v. What it emits goes before v.
func (c *converter) convert(f *ssa.Func, v *ssa.Value, emit func(ssa.Op, ...*ssa.Value) *ssa.Value) {
	if v.Op == ssa.Closure {
		for _, variable := range c.captures[v.Func()] {
			if variable.Owner == f {
				v.Args = append(v.Args, emit(ssa.Load).With(variable))
			} else {
				v.Args = append(v.Args, emit(ssa.GetCapture).WithInt(c.index[capture{f, variable}]))
			}
		}
		return
	}
	variable := v.Variable()
	if variable == nil || variable.Static {
		return
	}
	boxed, index := c.boxed[variable.ID], c.index[capture{f, variable}]
	switch outer := variable.Owner != f; {
	case outer && !boxed:
		v.Become(ssa.GetCapture).WithInt(index)
	case outer && v.Op == ssa.Load:
		v.Become(ssa.GetCapturedBox).WithInt(index)
	case outer:
		v.Become(ssa.SetCapturedBox, v.Args...).WithInt(index)
	case !boxed:
	case v.Op == ssa.Declare:
		v.Args[0] = emit(ssa.NewBox, v.Args[0])
	case v.Op == ssa.Load:
		v.Become(ssa.GetBox, emit(ssa.Load).With(variable))
	default:
		v.Become(ssa.SetBox, emit(ssa.Load).With(variable), v.Args[0])
	}
}

// captureSearch looks for paths from a closure to a store, within one function.
type captureSearch struct {
	*converter
	fn        *ssa.Func
	protected [][]*ssa.Block
	position  []int
	visited   []*accesses
	// budget keeps the time linear: once it is spent, variables are boxed.
	budget int
}

func newCaptureSearch(c *converter, f *ssa.Func) *captureSearch {
	return &captureSearch{c, f, f.Protected(), positions(f), make([]*accesses, len(f.Blocks)), 64 * f.Values}
}

// positions gives each value's index in its block, by ID.
func positions(f *ssa.Func) []int {
	position := make([]int, f.Values)
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			position[v.ID] = i
		}
	}
	return position
}

func (s *captureSearch) changesAfterCapture(a *accesses) bool {
	type stretch struct {
		block *ssa.Block
		end   int
	}
	var work []stretch
	for _, at := range a.stores {
		if at.fn != s.fn {
			return true
		}
		work = append(work, stretch{at.block, s.position[at.value.ID]})
	}
search:
	for len(work) > 0 {
		next := work[len(work)-1]
		work = work[:len(work)-1]
		for _, v := range slices.Backward(next.block.Values[:next.end]) {
			if s.budget--; s.budget < 0 || v.Op == ssa.Closure && s.has(v.Func(), a.variable) {
				return true
			}
			if v.Op == ssa.Declare && v.Variable() == a.variable {
				continue search
			}
		}
		for _, earlier := range slices.Concat(next.block.Preds, s.protected[next.block.Index]) {
			if s.visited[earlier.Index] != a {
				s.visited[earlier.Index] = a
				work = append(work, stretch{earlier, len(earlier.Values)})
			}
		}
	}
	return false
}
