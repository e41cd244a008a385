package ssa

import (
	"math"
	"strconv"
	"strings"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
)

// maxFoldedText keeps a long chain of additions from being copied again at each step.
const maxFoldedText = 256

// Fold is the constant that op gives for these arguments, or nil if it is not known.
func Fold(op Op, args ...*Value) *Value {
	if len(args) == 0 || args[0].Op != Const {
		return nil
	}
	if len(args) == 1 {
		return foldUnary(op, args[0])
	}
	if len(args) != 2 || args[1].Op != Const {
		return nil
	}
	if op == Add && (args[0].Type == String || args[1].Type == String) {
		left, leftKnown := args[0].Spelling()
		right, rightKnown := args[1].Spelling()
		if !leftKnown || !rightKnown || len(left)+len(right) > maxFoldedText {
			return nil
		}
		return StringValue(image.FromUnits(append(left.Units(), right.Units()...)))
	}
	a, leftKnown := args[0].Number()
	b, rightKnown := args[1].Number()
	if !leftKnown || !rightKnown {
		return nil
	}
	return foldArithmetic(op, a, b)
}

func foldUnary(op Op, arg *Value) *Value {
	switch op {
	case Not:
		if truth, known := arg.Truth(); known {
			return BoolValue(!truth)
		}
	case ToString:
		if text, known := arg.Spelling(); known {
			return StringValue(text)
		}
	}
	n, known := arg.Number()
	if !known {
		return nil
	}
	switch op {
	case Neg:
		return NumberValue(-n)
	case BitNot:
		return NumberValue(float64(^ToInt32(n)))
	case Inc:
		return NumberValue(n + 1)
	case Dec:
		return NumberValue(n - 1)
	case ToNumber, ToNumeric:
		return arg
	}
	return nil
}

func foldArithmetic(op Op, a, b float64) *Value {
	x, y := ToInt32(a), ToInt32(b)
	switch op {
	case Add:
		return NumberValue(a + b)
	case Sub:
		return NumberValue(a - b)
	case Mul:
		return NumberValue(a * b)
	case Div:
		return NumberValue(a / b)
	case Mod:
		return NumberValue(math.Mod(a, b))
	case Pow:
		// Only exact results: libraries round the others differently.
		if float64(x) == a && float64(y) == b && x > 0 && y >= 0 {
			if power := math.Pow(a, b); power < 1<<53 || x == 2 {
				return NumberValue(power)
			}
		}
	case And:
		return NumberValue(float64(x & y))
	case Or:
		return NumberValue(float64(x | y))
	case Xor:
		return NumberValue(float64(x ^ y))
	case Shl:
		return NumberValue(float64(x << (y & 31)))
	case Sar:
		return NumberValue(float64(x >> (y & 31)))
	case Shr:
		return NumberValue(float64(uint32(x) >> (y & 31)))
	}
	return nil
}

// ToInt32 is the standard's conversion of that name.
func ToInt32(n float64) int32 {
	if math.Abs(n) < 1<<62 {
		return int32(int64(n))
	}
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return int32(int64(math.Mod(n, 1<<32)))
}

// Truth is what ToBoolean gives for v, if that is known.
func (v *Value) Truth() (truth, known bool) {
	if n, ok := v.Number(); ok {
		return n != 0 && !math.IsNaN(n), true
	}
	if text, ok := v.Text(); ok {
		return text != "", true
	}
	switch {
	case v == TrueValue, v.Type.Within(AnyObject | Symbol):
		return true, true
	case v == FalseValue, v.Type.Within(Nullish):
		return false, true
	}
	return false, false
}

// Spelling is what ToString gives for a constant primitive.
func (v *Value) Spelling() (image.Text, bool) {
	switch v.Aux {
	case isa.Undefined:
		return "undefined", true
	case isa.Null:
		return "null", true
	case isa.True:
		return "true", true
	case isa.False:
		return "false", true
	}
	if n, ok := v.Number(); ok {
		return image.Text(spellNumber(n)), true
	}
	return v.Text()
}

func spellNumber(n float64) string {
	switch size := math.Abs(n); {
	case n == 0:
		return "0"
	case math.IsInf(n, 1):
		return "Infinity"
	case math.IsInf(n, -1):
		return "-Infinity"
	case size < 1e-6 || size >= 1e21:
		return strings.Replace(strconv.FormatFloat(n, 'e', -1, 64), "e-0", "e-", 1)
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}
