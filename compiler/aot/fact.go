package aot

import (
	"math"
	"math/bits"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// kinds is a set of the forms that a register's value may have.
type kinds uint16

const (
	// small is an integer without a box, and boxed any other number.
	small kinds = 1 << iota
	boxed
	text
	object
	// otherCell is a symbol, a BigInt, or something of the engine's.
	otherCell
	boolean
	nullish
	hole
	rawWord
	rawDouble

	number    = small | boxed
	reference = boxed | text | object | otherCell
	anything  = rawWord - 1
)

func (k kinds) within(other kinds) bool { return k&^other == 0 }

func kindsOf(t ssa.Type) kinds {
	var k kinds
	for part, is := range map[ssa.Type]kinds{
		ssa.Number: number, ssa.String: text, ssa.AnyObject: object, ssa.Symbol | ssa.BigInt: otherCell,
		ssa.Boolean: boolean, ssa.Nullish: nullish, ssa.Hole: hole,
	} {
		if t&part != 0 {
			k |= is
		}
	}
	return pick(k == 0, anything, k)
}

// span bounds an integer.
type span struct{ low, high int64 }

var (
	anySmall = span{isa.MinInt, isa.MaxInt}
	anyWord  = span{math.MinInt32, math.MaxInt32}
)

func (s span) within(other span) bool    { return s.low >= other.low && s.high <= other.high }
func (s span) union(other span) span     { return span{min(s.low, other.low), max(s.high, other.high)} }
func (s span) intersect(other span) span { return span{max(s.low, other.low), min(s.high, other.high)} }

// widened is one of a few spans that holds s, so that a loop's facts soon stop changing.
func (s span) widened(limit span) span {
	for _, high := range []int64{math.MaxUint8, math.MaxUint16} {
		if s.within(span{0, high}) {
			return span{0, high}
		}
	}
	return pick(s.low >= 0, span{0, limit.high}, limit)
}

// fact is what is certain of a register. The span holds if it is small or a raw word.
type fact struct {
	kinds kinds
	span
}

func factOf(k kinds) fact { return fact{k, pick(k == rawWord, anyWord, anySmall)} }

// smallIn is an integer in s, which code has made sure needs no box.
func smallIn(s span) fact {
	if s = s.intersect(anySmall); s.low > s.high {
		s = anySmall
	}
	return fact{small, s}
}

func exactly(n int) fact { return fact{small, span{int64(n), int64(n)}} }

func (f fact) isSmall() bool { return f.kinds == small }

func (f fact) isConstant() bool { return (f.kinds == small || f.kinds == rawWord) && f.low == f.high }

func (f fact) hasSpan() bool { return f.kinds&(small|rawWord) != 0 }

func (f fact) implies(other fact) bool {
	return f.kinds.within(other.kinds) && (!f.hasSpan() || f.within(other.span))
}

func (f fact) union(other fact) fact {
	switch {
	case !f.hasSpan():
		f.span = other.span
	case other.hasSpan():
		f.span = f.span.union(other.span)
	}
	f.kinds |= other.kinds
	return f
}

// grown is the union with a fact from a later pass over a loop.
func (f fact) grown(other fact) fact {
	all := f.union(other)
	if f.hasSpan() && all.span != f.span {
		all.span = all.widened(factOf(all.kinds).span)
	}
	return all
}

// testable is as much of f as compiled code can test when the interpreter hands it a frame.
func (f fact) testable() fact {
	if f.kinds == small || f.kinds == rawWord || f.kinds == rawDouble {
		return f
	}
	for _, k := range []kinds{number, object, reference} {
		if f.kinds.within(k) {
			return factOf(k)
		}
	}
	return factOf(anything)
}

// words is the span of ToInt32 of a value.
func (f fact) words() span { return pick(f.kinds == small || f.kinds == rawWord, f.span, anyWord) }

// spanOf bounds the exact result of a binary operation on integers. A bitwise one takes 32-bit operands.
func spanOf(op isa.Op, a, b span) span {
	corners := func(of func(x, y int64) int64) span {
		p, q, r, s := of(a.low, b.low), of(a.low, b.high), of(a.high, b.low), of(a.high, b.high)
		return span{min(p, q, r, s), max(p, q, r, s)}
	}
	if op >= isa.Shl && op <= isa.Shr && !b.within(span{0, 31}) {
		b = span{0, 31}
	}
	switch op {
	case isa.Add:
		return span{a.low + b.low, a.high + b.high}
	case isa.Sub:
		return span{a.low - b.high, a.high - b.low}
	case isa.Mul:
		return corners(func(x, y int64) int64 { return x * y })
	case isa.Mod:
		most := max(b.high, -b.low, 1) - 1
		return span{max(min(a.low, 0), -most), min(max(a.high, 0), most)}
	case isa.And, isa.Or, isa.Xor:
		if op == isa.And && (a.low >= 0 || b.low >= 0) {
			return span{0, min(pick(a.low >= 0, a.high, b.high), pick(b.low >= 0, b.high, a.high))}
		}
		top := int64(1) << bits.Len64(uint64(max(a.high, b.high, ^a.low, ^b.low)))
		return span{pick(min(a.low, b.low) < 0, -top, 0), top - 1}
	case isa.Shl:
		s := corners(func(x, y int64) int64 { return x << y })
		return pick(s.within(anyWord), s, anyWord)
	case isa.Shr:
		if a.low < 0 {
			a = span{0, math.MaxUint32}
		}
		fallthrough
	case isa.Sar:
		return corners(func(x, y int64) int64 { return x >> y })
	}
	return span{math.MinInt64, math.MaxInt64}
}
