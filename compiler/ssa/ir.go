// Package ssa is the compiler's intermediate form: a program of functions in static single
// assignment, with no knowledge of registers or of how instructions are encoded.
//
// The blocks of a function are kept in an order in which every edge goes forward, except those to a
// loop's header. A block that ends in Try has the protected code as its first successor and the
// handler as its second, so a handler sees only values from before the Try; what changes in between
// reaches it through a slot.
package ssa

import (
	"slices"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
)

// Bounds that let any back end hold an operation's operands at once.
const (
	// MaxList is the most arguments of a call, and the most items of an Array, Object or Concat.
	MaxList = 24
	// MaxParams is the most Param values after `this`. Further parameters come from an array.
	MaxParams = 16
)

// Program is everything that goes into one image.
type Program struct {
	// Funcs[0] is the main function.
	Funcs []*Func
	// Library is true for the code in ROM, which is entered through Exports and has no positions.
	Library bool
	// Script is true if the main function may run more than once.
	Script  bool
	Exports map[string]*Func
	// Variables counts the variables, and bounds their IDs.
	Variables int
	// Locate turns an offset in the source into a place.
	Locate func(offset int) (file string, line, column int)
	// Observed is true if the listing of every function is to have origins.
	Observed bool
	Guide    Guide
}

// Func is a function. At most one Closure value in the program refers to it.
type Func struct {
	Name image.Text
	// Flags has the kind, and what `new` does. The flags for arguments follow from the values.
	Flags          isa.Flags
	Params, Length int
	Captures       int
	InstanceSlots  int
	Offset         int
	Blocks         []*Block
	// Values bounds the IDs of the function's values.
	Values int
	// Compiled is true if it is to become machine code too. RunsOnce is only a hint for that.
	Compiled, RunsOnce bool
	// Estimate is set only within a budget.
	Estimate Estimate
}

// Variable is a binding, until a pass gives it a home in values, a closure or a static.
type Variable struct {
	ID   int
	Name image.Text
	// Owner is the function that declares it.
	Owner *Func
	// Static is true if there is only ever one instance.
	Static bool
	// Func, if not nil, is the function whose closure every Final load gives. What it captures is
	// in scope at those loads.
	Func *Func
}

// Block is a run of values: phis first, and a control value last.
type Block struct {
	// Index is the position in Func.Blocks, as of the last Renumber.
	Index        int
	Values       []*Value
	Preds, Succs []*Block
	// Handler receives what the block throws.
	Handler *Block
}

// Value is an operation and its result. A constant has no ID and is in no block.
type Value struct {
	ID   int
	Op   Op
	Type Type
	// Final marks a load of a variable that has its last value.
	Final bool
	// Rare marks what is not expected to run often, and stays bytecode in a compiled function.
	Rare  bool
	Guess Guess
	Args  []*Value
	// Aux and Int are described with each Op.
	Aux any
	Int int
	Pos Pos

	replacement *Value
}

// Pos is where a value comes from.
type Pos struct {
	Offset int
	// Inlined is nil in a function's own code.
	Inlined *InlinedCall
}

// InlinedCall is a call whose function's code now stands in its place.
type InlinedCall struct {
	Name image.Text
	At   Pos
}

// NewVariable makes a variable of owner.
func (p *Program) NewVariable(name image.Text, owner *Func) *Variable {
	p.Variables++
	return &Variable{ID: p.Variables - 1, Name: name, Owner: owner}
}

// NewValue makes a value that is not yet in a block.
func (f *Func) NewValue(op Op, pos Pos, args ...*Value) *Value {
	f.Values++
	return &Value{ID: f.Values - 1, Op: op, Type: op.Result(), Args: args, Pos: pos}
}

// With sets Aux.
func (v *Value) With(aux any) *Value {
	v.Aux = aux
	return v
}

// WithInt sets Int.
func (v *Value) WithInt(n int) *Value {
	v.Int = n
	return v
}

// Become turns v into another operation with the same result.
func (v *Value) Become(op Op, args ...*Value) *Value {
	v.Op, v.Args, v.Aux, v.Int = op, args, nil, 0
	return v
}

// Variable is the variable that v accesses, or nil.
func (v *Value) Variable() *Variable {
	variable, _ := v.Aux.(*Variable)
	return variable
}

// Func is the function of a Closure or of a constant, or nil.
func (v *Value) Func() *Func {
	f, _ := v.Aux.(*Func)
	return f
}

// IsRuntime reports whether v calls the given runtime function.
func (v *Value) IsRuntime(function isa.Runtime) bool {
	return v.Op == Runtime && v.Aux == function
}

// ReplaceWith removes v, and has its uses take other. Func.Sweep completes the change.
func (v *Value) ReplaceWith(other *Value) {
	v.Op, v.Args, v.Aux, v.replacement = Removed, nil, nil, other
}

// Remove removes a value that has no uses. Func.Sweep completes the change.
func (v *Value) Remove() { v.ReplaceWith(nil) }

// Current is the value that stands for v after any replacements.
func (v *Value) Current() *Value {
	last := v
	for last.replacement != nil {
		last = last.replacement
	}
	for v.replacement != nil {
		v, v.replacement = v.replacement, last
	}
	return last
}

// UpdateArgs applies replacements to v's arguments.
func (v *Value) UpdateArgs() {
	for i, arg := range v.Args {
		if arg.replacement != nil {
			v.Args[i] = arg.Current()
		}
	}
}

// Sweep drops removed values and applies replacements.
func (f *Func) Sweep() {
	for _, b := range f.Blocks {
		kept := 0
		for i, v := range b.Values {
			if v.Op == Removed {
				continue
			}
			if v.UpdateArgs(); kept != i {
				b.Values[kept] = v
			}
			kept++
		}
		b.Values = b.Values[:kept]
	}
}

// All visits every value with its block.
func (f *Func) All(yield func(*Block, *Value) bool) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if !yield(b, v) {
				return
			}
		}
	}
}

// CountUses gives the number of uses of each value, by ID.
func (f *Func) CountUses() []int32 {
	uses := make([]int32, f.Values)
	for _, v := range f.All {
		for _, arg := range v.Args {
			if arg.Op != Const {
				uses[arg.ID]++
			}
		}
	}
	return uses
}

// Control is the value that ends b.
func (b *Block) Control() *Value { return b.Values[len(b.Values)-1] }

// Phis are the phis that start b.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == Phi {
		n++
	}
	return b.Values[:n]
}

// IsHandler reports whether b is entered by an exception.
func (b *Block) IsHandler() bool { return b.Values[0].Op == Catch }

// Append adds values before b's control.
func (b *Block) Append(values ...*Value) {
	b.Values = slices.Insert(b.Values, len(b.Values)-1, values...)
}

// Link adds an edge from b. Two blocks have at most one edge between them.
func (b *Block) Link(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
}
