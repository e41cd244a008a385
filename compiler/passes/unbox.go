package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// rawForm is a way to hold numbers without boxes.
type rawForm struct {
	kind ssa.Type
	from ssa.Op
	// candidates says which values could be computed in this form, by ID.
	candidates func(*ssa.Func) []bool
	// saving guesses the machine instructions that v saves in this form. A group is worth changing
	// only if suits agrees as well.
	saving func(v *ssa.Value) int
	suits  func(group []*ssa.Value) bool
	// conversionCost is that of each value that enters or leaves a group; boxCost is added for one
	// that leaves.
	conversionCost, boxCost int
	// rewrite changes v, whose arguments are raw already. box gives the operation that undoes it.
	rewrite func(v *ssa.Value)
	box     func(v *ssa.Value) ssa.Op
}

// unbox computes in raw doubles or words each connected group of values for which that pays.
func unbox(f *ssa.Func) {
	for _, form := range []*rawForm{&floatForm, &wordForm} {
		if members := form.candidates(f); slices.Contains(members, true) {
			form.dropUnprofitable(f, members)
			form.apply(f, members)
		}
	}
}

func isMember(members []bool, v *ssa.Value) bool {
	return v.Op != ssa.Const && v.ID < len(members) && members[v.ID]
}

// groupsOf gives, for each member, the ID of one member that it is connected to, the same for all.
func groupsOf(f *ssa.Func, members []bool) func(*ssa.Value) int {
	leader := make([]int, f.Values)
	for i := range leader {
		leader[i] = i
	}
	find := func(v *ssa.Value) int {
		id := v.ID
		for leader[id] != id {
			leader[id] = leader[leader[id]]
			id = leader[id]
		}
		return id
	}
	for _, v := range f.All {
		for _, arg := range v.Args {
			if members[v.ID] && isMember(members, arg) {
				leader[find(v)] = find(arg)
			}
		}
	}
	return find
}

func (form *rawForm) dropUnprofitable(f *ssa.Func, members []bool) {
	group, loops := groupsOf(f, members), f.Loops()
	weight := func(b *ssa.Block) int { return 1 << (3 * min(loops[b.Index].Depth(), 4)) }
	weights := make([]int, f.Values)
	for b, v := range f.All {
		weights[v.ID] = weight(b)
	}
	gains, groups, boxed := make(map[int]int), make(map[int][]*ssa.Value), make(map[*ssa.Value]int)
	for b, v := range f.All {
		if members[v.ID] {
			gains[group(v)] += weight(b) * form.saving(v)
			groups[group(v)] = append(groups[group(v)], v)
		}
		for i, arg := range v.Args {
			times := weight(b)
			if v.Op == ssa.Phi {
				times = weight(b.Preds[i])
			}
			if arg.Op != ssa.Const && arg.Type.Within(ssa.Number) {
				times = min(times, weights[arg.ID])
			}
			if members[v.ID] && !isMember(members, arg) && arg.Op != ssa.Const {
				gains[group(v)] -= times * form.conversionCost
			} else if !members[v.ID] && isMember(members, arg) {
				boxed[arg] = max(boxed[arg], times)
			}
		}
	}
	for v, times := range boxed {
		gains[group(v)] -= times * (form.conversionCost + form.boxCost)
	}
	for id, values := range groups {
		if gains[id] <= 0 || !form.suits(values) {
			for _, v := range values {
				members[v.ID] = false
			}
		}
	}
}

// apply converts values where they cross the edge of a group. Later passes merge and hoist those steps.
func (form *rawForm) apply(f *ssa.Func, members []bool) {
	boxes := make(map[*ssa.Value]ssa.Op)
	for _, v := range f.All {
		if members[v.ID] {
			boxes[v] = form.box(v)
		}
	}
	convert := func(v *ssa.Value, index int) *ssa.Value {
		arg := v.Args[index]
		inside := isMember(members, v)
		if _, number := arg.Number(); inside == isMember(members, arg) || number {
			return nil
		}
		op := form.from
		if !inside {
			op = boxes[arg]
		}
		v.Args[index] = f.NewValue(op, v.Pos, arg)
		return v.Args[index]
	}
	edges := f.EdgeIndexes()
	for _, b := range f.Blocks {
		var values []*ssa.Value
		add := func(step *ssa.Value) {
			if step != nil {
				values = append(values, step)
			}
		}
		for _, v := range b.Values {
			if v.Op.IsControl() {
				for side, succ := range b.Succs {
					for _, phi := range succ.Phis() {
						add(convert(phi, edges[b.Index][side]))
					}
				}
			}
			for i := range v.Args {
				if v.Op != ssa.Phi {
					add(convert(v, i))
				}
			}
			add(v)
			if members[v.ID] {
				if form.rewrite(v); !v.Op.IsControl() {
					v.Type = form.kind
				}
			}
		}
		b.Values = values
	}
}

// convertsSimply reports whether converting each operand in turn to a number is all that v does
// with them, errors included.
func convertsSimply(v *ssa.Value) bool {
	return v.Type.Within(ssa.Number) && slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool {
		return arg.Type&(ssa.AnyObject|ssa.BigInt) == 0
	})
}
