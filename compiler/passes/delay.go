package passes

import "github.com/kiln/kiln/compiler/ssa"

// delayClosures makes each closure as late in its block as it can, and declares each captured
// variable by its first store. A hoisted function can then copy the variables that follow it.
func delayClosures(p *ssa.Program) {
	c := findCaptures(p)
	for _, f := range p.Funcs {
		for _, b := range f.Blocks {
			d := &delayer{captureSets: c, fn: f}
			for _, v := range b.Values {
				d.take(v, b.Handler == nil)
			}
			b.Values = d.out
		}
	}
}

type delayer struct {
	*captureSets
	fn  *ssa.Func
	out []*ssa.Value
	// held are the values that are waiting, in order. Those still to be placed are in waiting.
	held             []*ssa.Value
	waiting, placing map[*ssa.Value]bool
	// then has the stores to place as soon as a closure has been.
	then map[*ssa.Value][]*ssa.Value
	// declares and stores have the held values that assign each variable.
	declares, stores map[*ssa.Variable]*ssa.Value
}

func (d *delayer) take(v *ssa.Value, unprotected bool) {
	variable := v.Variable()
	simple := variable != nil && !variable.Static && variable.Owner == d.fn && len(d.of(variable).declares) == 1
	// While its declaration waits, nothing has read the variable or captured it.
	first := simple && v.Op.Assigns() && d.waiting[d.declares[variable]] && !d.waiting[d.stores[variable]]
	switch {
	case v.Op == ssa.Closure:
		d.hold(v)
	case simple && v.Op == ssa.Declare:
		d.release(v.Args[0])
		d.hold(v)
		d.declares[variable] = v
	case first && unprotected && d.waiting[v.Args[0]]:
		d.hold(v)
		d.stores[variable] = v
	case first && !d.waiting[v.Args[0]]:
		d.declares[variable].WithInt(0).Args = v.Args
	case v.Op.IsControl(), v.Op == ssa.Declare && !variable.Static:
		for _, held := range d.held {
			d.release(held)
		}
		d.held = nil
		d.place(v)
	default:
		d.place(v)
	}
}

func (d *delayer) hold(v *ssa.Value) {
	if d.waiting == nil {
		d.waiting, d.placing, d.then = make(map[*ssa.Value]bool), make(map[*ssa.Value]bool), make(map[*ssa.Value][]*ssa.Value)
		d.declares, d.stores = make(map[*ssa.Variable]*ssa.Value), make(map[*ssa.Variable]*ssa.Value)
	}
	d.held, d.waiting[v] = append(d.held, v), true
}

func (d *delayer) release(v *ssa.Value) {
	if d.waiting[v] {
		d.waiting[v], d.placing[v] = false, true
		d.place(v)
		d.placing[v] = false
		for _, store := range d.then[v] {
			d.release(store)
		}
	}
}

func (d *delayer) settle(variable *ssa.Variable) {
	d.release(d.declares[variable])
	if store := d.stores[variable]; d.waiting[store] {
		// A closure that captures its own variable is still being placed, and the store must follow it.
		if closure := store.Args[0]; d.placing[closure] {
			d.then[closure] = append(d.then[closure], store)
		} else {
			d.release(closure)
			d.release(store)
		}
	}
}

// place puts v next, after what it depends on.
func (d *delayer) place(v *ssa.Value) {
	for _, arg := range v.Args {
		d.release(arg)
	}
	if v.Op == ssa.Closure {
		for _, variable := range d.captures[v.Func()] {
			d.settle(variable)
		}
	} else if variable := v.Variable(); variable != nil && v.Op != ssa.Declare {
		d.settle(variable)
	}
	d.out = append(d.out, v)
}
