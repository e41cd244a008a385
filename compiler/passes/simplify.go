package passes

import (
	"math"
	"slices"
	"strconv"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// simplifyRounds bounds the sweeps over a function. Few need more than two.
const simplifyRounds = 5

func simplifyAll(p *ssa.Program) {
	for _, f := range p.Funcs {
		simplify(p, f)
	}
}

// simplify folds constants, drops the conversions and checks that types make needless, and tidies
// the branches.
func simplify(p *ssa.Program, f *ssa.Func) {
	for round, changed := 0, true; changed && round < simplifyRounds; round++ {
		changed = false
		cut, replaced := false, false
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				v.UpdateArgs()
				if other := equivalent(p, v); other != nil {
					v.ReplaceWith(other)
					replaced = true
					// Only a loop's phis have been passed already.
					changed = changed || other.Op == ssa.Const && v.Op == ssa.Phi
				} else {
					reduce(v)
					v.Type &= resultType(v)
				}
			}
			cut = simplifyTest(b) || cut
		}
		if replaced {
			f.Sweep()
		}
		if cut {
			f.Prune()
		}
		removeDeadCode(f)
		changed = threadJumps(f) || changed || cut
		mergeBlocks(f)
	}
}

// equivalent is a value that can stand for v, or nil.
func equivalent(p *ssa.Program, v *ssa.Value) *ssa.Value {
	if v.Op == ssa.Phi {
		return onlyArgument(v)
	}
	if folded := ssa.Fold(v.Op, v.Args...); folded != nil || len(v.Args) == 0 {
		return folded
	}
	arg := v.Args[0]
	// unchanged are the types that the operation gives back as they are.
	var unchanged ssa.Type
	switch v.Op {
	case ssa.CheckInit:
		unchanged = ssa.Any
	case ssa.ToNumber, ssa.ToNumeric, ssa.ToString, ssa.ToPrimitive:
		unchanged = v.Op.Result()
	case ssa.ToKey:
		// Compiled code may pass any primitive as a key, but the library wants the real one.
		if !p.Library {
			unchanged = ssa.Primitive
		}
	case ssa.Or, ssa.Xor, ssa.Shl, ssa.Sar:
		if _, zero := v.Args[1].IntIn(0, 0); zero {
			unchanged = ssa.Int32
		}
	case ssa.Not:
		if truth, known := arg.Truth(); known {
			return ssa.BoolValue(!truth)
		}
		if arg.Op == ssa.Not && arg.Args[0].Type == ssa.Boolean {
			return arg.Args[0]
		}
	case ssa.TypeOf:
		for _, test := range ssa.TypeTests[:isa.TypeAnyObject] {
			if arg.Type.Within(test.Sure) {
				return ssa.StringValue(image.Text(test.Name))
			}
		}
	case ssa.Get:
		if text, ok := arg.Text(); ok && isText(v.Args[1], "length") && len(text) <= math.MaxUint8 {
			return ssa.IntValue(len(text.Units()))
		}
	case ssa.Runtime:
		if v.Aux == isa.RequireDestructurable && arg.Type&ssa.Nullish == 0 {
			return ssa.UndefinedValue
		}
	}
	if unchanged != 0 && arg.Type.Within(unchanged) {
		return arg
	}
	return nil
}

func isText(v *ssa.Value, want image.Text) bool {
	text, ok := v.Text()
	return ok && text == want
}

func onlyArgument(phi *ssa.Value) *ssa.Value {
	var only *ssa.Value
	for _, arg := range phi.Args {
		if arg == phi || only != nil && ssa.Identical(arg, only) {
			continue
		}
		if only != nil {
			return nil
		}
		only = arg
	}
	return only
}

// reduce changes v to a cheaper form.
func reduce(v *ssa.Value) {
	switch v.Op {
	case ssa.Get, ssa.Set, ssa.Define:
		if text, ok := v.Args[1].Text(); ok && isa.IsIntegerKey(string(text)) {
			index, _ := strconv.Atoi(string(text))
			v.Args[1] = ssa.IntValue(index)
		}
	case ssa.Div:
		// The reciprocal of a power of two is exact, and multiplying is much quicker.
		if n, ok := v.Args[1].Number(); ok && n < 1 && n > 1.0/isa.MaxInt {
			if fraction, _ := math.Frexp(n); fraction == 0.5 {
				v.Become(ssa.Mul, v.Args[0], ssa.NumberValue(1/n))
			}
		}
	case ssa.Concat:
		for i, arg := range v.Args {
			if arg.Op == ssa.ToString && arg.Effect() == ssa.Pure {
				v.Args[i] = arg.Args[0]
			}
		}
	}
}

// simplifyTest reports whether it settled b's test.
func simplifyTest(b *ssa.Block) bool {
	test := b.Control()
	for test.Op == ssa.IfTrue && test.Args[0].Op == ssa.Not {
		test.Args[0] = test.Args[0].Args[0]
		slices.Reverse(b.Succs)
	}
	if test.Op == ssa.IfEqual || test.Op == ssa.IfSame {
		if test.Args[0].Op == ssa.Const {
			slices.Reverse(test.Args)
		}
		simplifyEquality(test, test.Args[0], test.Args[1])
	}
	holds, known := test.Decide()
	if !known {
		return false
	}
	if !holds {
		b.Succs[0] = b.Succs[1]
	}
	b.Succs = b.Succs[:1]
	test.Become(ssa.Jump)
	return true
}

func simplifyEquality(test, left, right *ssa.Value) {
	if test.Op == ssa.IfEqual {
		if right.Type.Within(ssa.Nullish) {
			test.Become(ssa.IfNullish, left)
			return
		}
		for _, kind := range []ssa.Type{ssa.Number, ssa.String, ssa.Boolean, ssa.AnyObject} {
			if (left.Type | right.Type).Within(kind) {
				test.Op = ssa.IfSame
			}
		}
	}
	if left.Op != ssa.TypeOf {
		return
	}
	for i, kind := range ssa.TypeTests[:isa.TypeAnyObject] {
		if isText(right, image.Text(kind.Name)) {
			test.Become(ssa.IfType, left.Args[0]).WithInt(i)
		}
	}
}
