package lower

import (
	"slices"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// There is always a current block. After a control, it is one that nothing reaches until the next
// start, and that is pruned with whatever was put in it.

func (l *lowerer) pos() ssa.Pos { return ssa.Pos{Offset: int(l.offset)} }

func (l *lowerer) emit(op ssa.Op, args ...*ssa.Value) *ssa.Value {
	if l.block == nil {
		l.start(new(ssa.Block))
	}
	v := l.fn.NewValue(op, l.pos(), args...)
	l.block.Values = append(l.block.Values, v)
	return v
}

// compute emits an operator, unless its result is a constant.
func (l *lowerer) compute(op ssa.Op, args ...*ssa.Value) *ssa.Value {
	if folded := ssa.Fold(op, args...); folded != nil {
		return folded
	}
	return l.emit(op, args...)
}

func (l *lowerer) runtime(function isa.Runtime, args ...*ssa.Value) *ssa.Value {
	v := l.emit(ssa.Runtime, args...).With(function)
	switch function {
	case isa.AsyncIteratorValue, isa.AsyncIteratorReturn:
		v.Type |= ssa.Hole
	case isa.NewBigInt:
		v.Type = ssa.BigInt
	case isa.HasPrivate:
		v.Type = ssa.Boolean
	case isa.ConstructArray, isa.NewRegExp, isa.DefineClass:
		v.Type = ssa.AnyObject
	}
	return v
}

// raise calls a runtime function that throws.
func (l *lowerer) raise(function isa.Runtime, message image.Text) {
	l.end(ssa.Throw, l.runtime(function, ssa.StringValue(message)))
}

// end closes the current block with a control that has no successors yet.
func (l *lowerer) end(op ssa.Op, args ...*ssa.Value) *ssa.Block {
	l.emit(op, args...)
	ended := l.block
	l.block = nil
	return ended
}

func (l *lowerer) jump(to *ssa.Block) {
	if l.block != nil {
		l.end(ssa.Jump).Link(to)
	}
}

// start places b next, and falls into it.
func (l *lowerer) start(b *ssa.Block) {
	l.jump(b)
	b.Handler = l.handler
	l.fn.Blocks = append(l.fn.Blocks, b)
	l.block = b
}

func (l *lowerer) branch(yes, no *ssa.Block, op ssa.Op, args ...*ssa.Value) *ssa.Value {
	ended := l.end(op, args...)
	ended.Link(yes)
	ended.Link(no)
	return ended.Control()
}

// test ends the current block by going to one of two others.
type test func(yes, no *ssa.Block)

func (l *lowerer) holds(op ssa.Op, args ...*ssa.Value) test {
	return func(yes, no *ssa.Block) { l.branch(yes, no, op, args...) }
}

func (l *lowerer) isObject(v *ssa.Value) test {
	return func(yes, no *ssa.Block) { l.branch(yes, no, ssa.IfType, v).WithInt(int(isa.TypeAnyObject)) }
}

func (t test) negated() test { return func(yes, no *ssa.Block) { t(no, yes) } }

// when runs body if the test holds.
func (l *lowerer) when(t test, body func()) {
	yes, after := new(ssa.Block), new(ssa.Block)
	t(yes, after)
	l.start(yes)
	body()
	l.start(after)
}

// leaveIf goes to exit if the test holds.
func (l *lowerer) leaveIf(t test, exit *ssa.Block) {
	next := new(ssa.Block)
	t(exit, next)
	l.start(next)
}

// merge is a block that several paths reach, each with its own values.
type merge struct {
	block *ssa.Block
	phis  []*ssa.Value
}

func (l *lowerer) newMerge(values int) *merge {
	m := &merge{block: new(ssa.Block)}
	for range values {
		m.phis = append(m.phis, l.fn.NewValue(ssa.Phi, l.pos()))
	}
	m.block.Values = append(m.block.Values, m.phis...)
	return m
}

func (l *lowerer) arrive(m *merge, values ...*ssa.Value) {
	if l.block == nil {
		return
	}
	for i, phi := range m.phis {
		phi.Args = append(phi.Args, values[i])
	}
	l.jump(m.block)
}

// join arrives at m for the last time, and goes on from it with its first value.
func (l *lowerer) join(m *merge, values ...*ssa.Value) *ssa.Value {
	l.arrive(m, values...)
	l.start(m.block)
	first := m.phis[0]
	if len(first.Args) > 0 && !slices.ContainsFunc(first.Args, func(v *ssa.Value) bool { return v.Type != ssa.Boolean }) {
		first.Type = ssa.Boolean
	}
	return first
}

// choose gives the result of one function or the other.
func (l *lowerer) choose(t test, then, otherwise func() *ssa.Value) *ssa.Value {
	m := l.newMerge(1)
	l.when(t, func() { l.arrive(m, then()) })
	return l.join(m, otherwise())
}

func just(v *ssa.Value) func() *ssa.Value { return func() *ssa.Value { return v } }

func (l *lowerer) truthOf(t test) *ssa.Value {
	return l.choose(t, just(ssa.TrueValue), just(ssa.FalseValue))
}

// list builds an array of any length, holding few items at a time.
type list struct {
	l       *lowerer
	array   *ssa.Value
	pending []*ssa.Value
}

const listChunk = 12

func (l *lowerer) newList() *list { return &list{l: l} }

func (a *list) add(item *ssa.Value) {
	if len(a.pending) == listChunk {
		a.finish()
	}
	a.pending = append(a.pending, item)
}

func (a *list) finish() *ssa.Value {
	if a.array == nil {
		a.array = a.l.emit(ssa.Array, a.pending...)
	} else if len(a.pending) > 0 {
		a.l.emit(ssa.Append, append([]*ssa.Value{a.array}, a.pending...)...)
	}
	a.pending = nil
	return a.array
}
