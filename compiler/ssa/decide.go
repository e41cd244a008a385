package ssa

import (
	"slices"

	"github.com/kiln/kiln/compiler/isa"
)

// TypeTests has, for each isa.TypeTest, what typeof gives, the types that surely pass, and those
// that may.
var TypeTests = [...]struct {
	Name        string
	Sure, Maybe Type
}{
	isa.TypeUndefined: {"undefined", Undefined, Undefined},
	isa.TypeBoolean:   {"boolean", Boolean, Boolean},
	isa.TypeNumber:    {"number", Number, Number},
	isa.TypeString:    {"string", String, String},
	isa.TypeSymbol:    {"symbol", Symbol, Symbol},
	isa.TypeBigInt:    {"bigint", BigInt, BigInt},
	isa.TypeFunction:  {"function", 0, AnyObject},
	isa.TypeObject:    {"object", Null, Null | AnyObject},
	isa.TypeAnyObject: {"", AnyObject, AnyObject},
}

// Decide says whether a test holds, if its arguments settle that.
func (v *Value) Decide() (holds, known bool) {
	if !v.Op.IsTest() {
		return false, false
	}
	left := v.Args[0]
	switch v.Op {
	case IfTrue:
		return left.Truth()
	case IfNullish:
		return decideType(left.Type, Nullish, Nullish)
	case IfType:
		return decideType(left.Type, TypeTests[v.Int].Sure, TypeTests[v.Int].Maybe)
	}
	right := v.Args[1]
	a, leftKnown := left.Number()
	b, rightKnown := right.Number()
	switch {
	case leftKnown && rightKnown:
		return compare(v.Op, a, b), true
	case v.Op != IfSame:
		return false, false
	case left.Type.comparable()&right.Type.comparable() == 0:
		return false, true
	case left.Op == Const && right.Op == Const && (left.Type | right.Type).Within(Primitive|Hole):
		return left.Aux == right.Aux, true
	}
	return false, false
}

// DecideFrom is Decide for b's control, when b is entered from the predecessor of that index.
func (b *Block) DecideFrom(edge int) (holds, known bool) {
	test := *b.Control()
	test.Args = slices.Clone(test.Args)
	for i, arg := range test.Args {
		if arg = arg.Current(); arg.Op == Phi && slices.Contains(b.Values, arg) {
			arg = arg.Args[edge].Current()
		}
		test.Args[i] = arg
	}
	return test.Decide()
}

// comparable widens t to all that its values may be identical to.
func (t Type) comparable() Type {
	if t&Number != 0 {
		t |= Number
	}
	if Any.Within(t) {
		t |= Hole
	}
	return t
}

func decideType(t, sure, maybe Type) (holds, known bool) {
	return t.Within(sure), t.Within(sure) || t&maybe == 0
}

func compare(op Op, a, b float64) bool {
	switch op {
	case IfLess, IfFloatLess:
		return a < b
	case IfAtMost, IfFloatAtMost:
		return a <= b
	case IfGreater:
		return a > b
	case IfAtLeast:
		return a >= b
	}
	return a == b
}
