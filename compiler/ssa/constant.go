package ssa

import (
	"math"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
)

// A constant's Aux is an isa.SpecialValue, NumberBits, an image.Text, an image.External, or the
// *Func of a function without captures. Equal constants have equal Aux. Constants are never changed.

// NumberBits is a number in a form that tells the zeros apart and makes NaN equal itself.
type NumberBits uint64

// Keys are the distinct keys of an Object. None is an integer key.
type Keys struct{ Names []image.Text }

// The special constants.
var (
	UndefinedValue = &Value{Op: Const, Type: Undefined, Aux: isa.Undefined}
	NullValue      = &Value{Op: Const, Type: Null, Aux: isa.Null}
	FalseValue     = &Value{Op: Const, Type: Boolean, Aux: isa.False}
	TrueValue      = &Value{Op: Const, Type: Boolean, Aux: isa.True}
	HoleValue      = &Value{Op: Const, Type: Hole, Aux: isa.Hole}
)

// BoolValue is true or false.
func BoolValue(b bool) *Value {
	if b {
		return TrueValue
	}
	return FalseValue
}

// NumberValue is a constant number.
func NumberValue(n float64) *Value {
	const quietNaN = 0x7ff8 << 48
	bits, t := math.Float64bits(n), Double
	if math.IsNaN(n) {
		bits = quietNaN
	} else if bits == math.Float64bits(float64(ToInt32(n))) {
		t = Int32
	}
	return &Value{Op: Const, Type: t, Aux: NumberBits(bits)}
}

// IntValue is a constant integer.
func IntValue(n int) *Value { return NumberValue(float64(n)) }

// StringValue is a constant string.
func StringValue(text image.Text) *Value { return &Value{Op: Const, Type: String, Aux: text} }

// FuncValue is the one read-only function object of f, which has no captures.
func FuncValue(f *Func) *Value { return &Value{Op: Const, Type: AnyObject, Aux: f} }

// ExternalValue is a name that romgen resolves.
func ExternalValue(name string) *Value {
	return &Value{Op: Const, Type: Any, Aux: image.External(name)}
}

// Float is the number.
func (n NumberBits) Float() float64 { return math.Float64frombits(uint64(n)) }

// Number is v's value, if it is a constant number.
func (v *Value) Number() (float64, bool) {
	bits, ok := v.Aux.(NumberBits)
	return bits.Float(), ok
}

// IntIn is v's value, if it is a constant integer from low to high.
func (v *Value) IntIn(low, high int) (int, bool) {
	n, ok := v.Number()
	if !ok || v.Type != Int32 || n < float64(low) || n > float64(high) {
		return 0, false
	}
	return int(n), true
}

// Text is v's value, if it is a constant string.
func (v *Value) Text() (image.Text, bool) {
	if v.Op != Const {
		return "", false
	}
	text, ok := v.Aux.(image.Text)
	return text, ok
}

// Identical reports whether a and b are the same value or equal constants.
func Identical(a, b *Value) bool {
	return a == b || a.Op == Const && b.Op == Const && a.Aux == b.Aux && a.Type == b.Type
}
