package passes

import "github.com/kiln/kiln/compiler/ssa"

// resultType is what v can give, from the types of its arguments.
func resultType(v *ssa.Value) ssa.Type {
	var all ssa.Type
	for _, arg := range v.Args {
		all |= arg.Type
	}
	switch {
	case v.Op == ssa.Phi, v.Op == ssa.CheckInit:
		return all
	case v.Op == ssa.ToNumeric && all.Within(ssa.Numeric), v.Op == ssa.ToPrimitive && all.Within(ssa.Primitive):
		return all
	case v.Op < ssa.Add || v.Op > ssa.ToNumeric:
		return ^ssa.Type(0)
	}
	// A BigInt needs every operand to be one, and a string just one; an object can become either.
	result := ssa.Numeric
	for _, arg := range v.Args {
		if arg.Type == 0 {
			return 0
		}
		if arg.Type&(ssa.BigInt|ssa.AnyObject) == 0 {
			result &^= ssa.BigInt
		}
		if v.Op == ssa.Add && arg.Type == ssa.String {
			result &^= ssa.Number
		}
	}
	if v.Op == ssa.Add && all&(ssa.String|ssa.AnyObject) != 0 {
		result |= ssa.String
	}
	if v.Op == ssa.Shr {
		if _, ok := v.Args[1].IntIn(1, 31); ok {
			return ssa.Int32
		}
	}
	return result
}

// typeFlow is a set of types that only grows: a value's, or what flows between values.
type typeFlow struct {
	types ssa.Type
	// value, if not nil, has the types so far, and bound is what was known of it before.
	value *ssa.Value
	bound ssa.Type
	// feeds take these types as they are; users compute their own from them.
	feeds, users []*typeFlow
}

type inference struct {
	values    map[*ssa.Func][]typeFlow
	variables []typeFlow
	results   map[*ssa.Func]*typeFlow
	params    map[*ssa.Func][]typeFlow
	work      []*typeFlow
	library   bool
}

// inferTypes narrows types over the whole program. It starts each at nothing and lets it grow,
// through phis, variables, slots, and the parameters and results of functions that are called directly.
func inferTypes(p *ssa.Program) {
	s := takeSurvey(p)
	n := &inference{
		values: make(map[*ssa.Func][]typeFlow), variables: make([]typeFlow, p.Variables),
		results: make(map[*ssa.Func]*typeFlow), params: make(map[*ssa.Func][]typeFlow), library: p.Library,
	}
	escapes := escapingFunctions(p, s)
	for _, f := range p.Funcs {
		n.values[f], n.results[f] = make([]typeFlow, f.Values), new(typeFlow)
		if !escapes[f] {
			n.params[f] = make([]typeFlow, 1+f.Params)
		}
		for _, v := range f.All {
			n.values[f][v.ID] = typeFlow{value: v, bound: v.Type}
			v.Type = 0
		}
	}
	for _, f := range p.Funcs {
		for _, v := range f.All {
			n.connect(f, v)
		}
	}
	for i := range s.variables {
		if a := &s.variables[i]; len(a.declares) == 0 {
			n.grow(&n.variables[i], ssa.Undefined)
		}
	}
	for len(n.work) > 0 {
		flow := n.work[len(n.work)-1]
		n.work = n.work[:len(n.work)-1]
		for _, next := range flow.feeds {
			n.grow(next, flow.types)
		}
		for _, user := range flow.users {
			n.grow(user, resultType(user.value))
		}
	}
	// What never gets a value never runs, and keeps the type that it had.
	for _, flows := range n.values {
		for _, flow := range flows {
			if flow.value != nil && flow.types == 0 {
				flow.value.Type = flow.bound
			}
		}
	}
}

func (n *inference) grow(flow *typeFlow, types ssa.Type) {
	if flow.value != nil {
		// The library's holes travel as Any.
		if types&ssa.Hole != 0 && n.library {
			types |= ssa.Any
		}
		types &= flow.bound
	}
	if types.Within(flow.types) {
		return
	}
	flow.types |= types
	if flow.value != nil {
		flow.value.Type = flow.types
	}
	n.work = append(n.work, flow)
}

func (n *inference) connect(f *ssa.Func, v *ssa.Value) {
	flows := n.values[f]
	own := &flows[v.ID]
	feed := func(from *ssa.Value, to *typeFlow) {
		if from.Op == ssa.Const {
			n.grow(to, from.Type)
		} else {
			flows[from.ID].feeds = append(flows[from.ID].feeds, to)
		}
	}
	take := func(from *typeFlow) { from.feeds = append(from.feeds, own) }
	switch callee := directCallee(v); {
	case v.Op == ssa.Phi, v.Op == ssa.NewSlot, v.Op == ssa.GetSlot:
		for _, arg := range v.Args {
			feed(arg, own)
		}
	case v.Op == ssa.SetSlot:
		feed(v.Args[1], &flows[v.Args[0].ID])
	case v.Op == ssa.IterNext:
		n.grow(&flows[v.Args[1].ID], ssa.Any)
		n.grow(own, own.bound)
	case v.Op == ssa.Declare && v.Int == 1:
	case v.Op.Assigns():
		feed(v.Args[0], &n.variables[v.Variable().ID])
	case v.Op == ssa.Load:
		take(&n.variables[v.Variable().ID])
	case v.Op == ssa.Return:
		feed(v.Args[0], n.results[f])
	case v.Op == ssa.Param && n.params[f] != nil:
		take(&n.params[f][v.Int])
	case callee != nil:
		for i := range n.params[callee] {
			feed(argument(v, i), &n.params[callee][i])
		}
		if isPlain(callee) {
			take(n.results[callee])
		} else {
			n.grow(own, own.bound)
		}
	default:
		for _, arg := range v.Args {
			if arg.Op != ssa.Const && own.bound != 0 {
				flows[arg.ID].users = append(flows[arg.ID].users, own)
			}
		}
		n.grow(own, resultType(v))
	}
}

// directCallee is the function of a call to a constant, or nil.
func directCallee(v *ssa.Value) *ssa.Func {
	if v.Op != ssa.Call || v.Args[0].Op != ssa.Const {
		return nil
	}
	return v.Args[0].Func()
}

// argument is what a call passes for a Param of that index.
func argument(call *ssa.Value, index int) *ssa.Value {
	if 1+index < len(call.Args) {
		return call.Args[1+index]
	}
	return ssa.UndefinedValue
}

// escapingFunctions are those that may be called other than directly.
func escapingFunctions(p *ssa.Program, s *survey) map[*ssa.Func]bool {
	escapes := map[*ssa.Func]bool{p.Funcs[0]: true}
	for _, f := range p.Exports {
		escapes[f] = true
	}
	for _, f := range p.Funcs {
		escapes[f] = escapes[f] || s.parent(f) != nil
		for _, v := range f.All {
			escapes[f] = escapes[f] || v.Op == ssa.Callee || v.Op == ssa.Coroutine
			for i, arg := range v.Args {
				if arg.Op == ssa.Const && arg.Func() != nil && !isCallee(v, i) {
					escapes[arg.Func()] = true
				}
			}
		}
	}
	return escapes
}

// isCallee reports whether v does nothing with its argument of that index but call it.
func isCallee(v *ssa.Value, index int) bool { return v.Op == ssa.Call && index == 0 }
