package passes

import (
	"cmp"
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// propagateBindings finds the loads of captured variables that can only run after the first store.
// They need no check for initialisation; and if that store is the only one, they give its constant
// or its function.
func propagateBindings(p *ssa.Program) {
	s := takeSurvey(p)
	owned := make(map[*ssa.Func][]*accesses)
	for i := range s.variables {
		if a := &s.variables[i]; a.captured && len(a.declares) > 0 {
			owned[a.variable.Owner] = append(owned[a.variable.Owner], a)
		}
	}
	for _, f := range p.Funcs {
		if owned[f] == nil {
			continue
		}
		t := newTimeline(s, f, owned[f])
		for _, a := range owned[f] {
			if len(a.declares) == 1 {
				t.propagate(a)
			}
		}
	}
	for _, f := range p.Funcs {
		f.Sweep()
	}
}

// interval is a range of points. They number a function's values in preorder of the dominator
// tree, so that the points that a value dominates are an interval.
type interval struct{ first, last int }

// timeline says when, in the run of a function, each of the functions inside it may first be called.
type timeline struct {
	*survey
	fn    *ssa.Func
	loops []*ssa.Loop
	// point is by value; subtreeEnd, by block.
	point, subtreeEnd []int
	// released bounds the points from which a child may be called. One that never is has no entry.
	released map[*ssa.Func]interval
	// scope orders declarations: two are equal if no closure can be made between them. innermost
	// is the greatest among those that each child captures.
	scope     []int
	innermost map[*ssa.Func]int
}

func newTimeline(s *survey, f *ssa.Func, variables []*accesses) *timeline {
	t := &timeline{
		survey: s, fn: f, loops: f.Loops(), point: make([]int, f.Values), subtreeEnd: make([]int, len(f.Blocks)),
		released: make(map[*ssa.Func]interval), scope: make([]int, f.Values), innermost: make(map[*ssa.Func]int),
	}
	points, scopes := 0, 0
	f.Dominators().Walk(f.Blocks[0], func(b *ssa.Block) {
		for _, v := range b.Values {
			points++
			t.point[v.ID], t.scope[v.ID] = points, scopes
			if v.Op == ssa.Closure || v.Op.IsControl() {
				scopes++
			}
		}
	}, func(b *ssa.Block) { t.subtreeEnd[b.Index] = points })
	for _, a := range variables {
		for _, at := range slices.Concat(a.loads, a.stores) {
			if at.fn != f && !a.variable.Static {
				child := t.child(at.fn)
				t.innermost[child] = max(t.innermost[child], t.scope[a.declares[0].value.ID])
			}
		}
	}
	t.findReleases(variables)
	return t
}

// child is the function directly inside the timeline's that is f or contains it. It is nil for a
// function that has become a constant.
func (t *timeline) child(f *ssa.Func) *ssa.Func {
	for f != nil && t.parent(f) != t.fn {
		f = t.parent(f)
	}
	return f
}

// onlyStore is the store that gives each instance of a variable its last value, if there is one.
func (t *timeline) onlyStore(a *accesses) (site, bool) {
	if len(a.declares) != 1 || len(a.stores) != 1 || a.stores[0].fn != t.fn {
		return site{}, false
	}
	return a.stores[0], t.loops[a.stores[0].block.Index] == t.loops[a.declares[0].block.Index]
}

type release struct {
	child *ssa.Func
	point int
}

// findReleases takes a closure that is only put in a variable to be released by the loads of that
// variable, and any other to be released by its uses.
func (t *timeline) findReleases(variables []*accesses) {
	var roots []release
	mentions := make(map[*ssa.Func][]*ssa.Func)
	uses, named := t.fn.CountUses(), make([]bool, t.fn.Values)
	for _, a := range variables {
		store, ok := t.onlyStore(a)
		if !ok {
			continue
		}
		closure := store.value.Args[0]
		if closure.Op != ssa.Closure || uses[closure.ID] != 1 {
			continue
		}
		named[closure.ID] = true
		for _, at := range a.loads {
			if at.fn == t.fn {
				roots = append(roots, release{closure.Func(), t.point[at.value.ID]})
			} else {
				from := t.child(at.fn)
				mentions[from] = append(mentions[from], closure.Func())
			}
		}
	}
	for _, b := range t.fn.Blocks {
		// Nothing is called before the next value that can run code or leave the block.
		next := b.Control()
		for _, v := range slices.Backward(b.Values) {
			if v.Effect() >= ssa.Throws && !onlyDefines(v) {
				next = v
			}
			for i, arg := range v.Args {
				if arg.Op != ssa.Closure || named[arg.ID] {
					continue
				}
				from := next
				if v.Op == ssa.Phi {
					from = b.Preds[i].Control()
				}
				roots = append(roots, release{arg.Func(), t.point[from.ID]})
			}
		}
	}
	slices.SortFunc(roots, func(a, b release) int { return cmp.Compare(a.point, b.point) })
	earliest := spread(roots, mentions)
	slices.Reverse(roots)
	for child, latest := range spread(roots, mentions) {
		t.released[child] = interval{earliest[child], latest}
	}
}

// onlyDefines reports whether v is a step in making a class or an object that cannot fail.
func onlyDefines(v *ssa.Value) bool {
	return v.IsRuntime(isa.DefineMethod) && v.Args[1].Op == ssa.Const && !isText(v.Args[1], "prototype") ||
		v.IsRuntime(isa.DefineClass) && v.Args[1] == ssa.HoleValue
}

// spread gives each function the point of the first root from which mentions lead to it.
func spread(roots []release, mentions map[*ssa.Func][]*ssa.Func) map[*ssa.Func]int {
	points := make(map[*ssa.Func]int)
	for _, root := range roots {
		for work := []*ssa.Func{root.child}; len(work) > 0; work = work[1:] {
			if _, seen := points[work[0]]; !seen {
				points[work[0]] = root.point
				work = append(work, mentions[work[0]]...)
			}
		}
	}
	return points
}

// follows reports whether an access can only run after the given one, which is the owner's.
func (t *timeline) follows(at, earlier site) bool {
	var when interval
	if at.fn == t.fn {
		when = interval{t.point[at.value.ID], t.point[at.value.ID]}
	} else if released, ok := t.released[t.child(at.fn)]; ok {
		when = released
	} else {
		return true
	}
	return t.point[earlier.value.ID] < when.first && when.last <= t.subtreeEnd[earlier.block.Index]
}

func (t *timeline) propagate(a *accesses) {
	first, final := a.declares[0], len(a.stores) == 0
	if i := slices.IndexFunc(a.stores, func(at site) bool { return at.fn == t.fn }); i >= 0 {
		first = a.stores[i]
		_, final = t.onlyStore(a)
	}
	value, all := first.value.Args[0].Current(), true
	if value.Type&ssa.Hole != 0 {
		return
	}
	for _, at := range a.loads {
		if !t.follows(at, first) {
			all = false
			continue
		}
		at.value.Type &^= ssa.Hole
		at.value.Final = final
		if value.Op == ssa.Const && (final || len(a.stores) == 1 && first.value.Op != ssa.Declare) {
			at.value.ReplaceWith(value)
		}
	}
	if all && first.value.Op != ssa.Declare {
		a.declares[0].value.Int = 1
	}
	if final && value.Op == ssa.Closure && t.innermost[value.Func()] <= t.scope[a.declares[0].value.ID] {
		a.variable.Func = value.Func()
	}
}
