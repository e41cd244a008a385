package ssa

// boxedOps do to values what the raw operations do to raw numbers.
var boxedOps = map[Op]Op{
	FloatFrom: ToNumber, FloatBox: ToNumber, FloatNeg: Neg,
	FloatAdd: Add, FloatSub: Sub, FloatMul: Mul, FloatDiv: Div,
	IfFloatLess: IfLess, IfFloatAtMost: IfAtMost,
	WordFrom: Or, WordBox: Or, WordBoxUnsigned: Shr, WordAdd: Add, WordSub: Sub,
	WordAnd: And, WordOr: Or, WordXor: Xor, WordShl: Shl, WordSar: Sar, WordShr: Shr,
}

// Rebox removes every raw number from f, for a back end that has no room for them. A word becomes
// a number with the same low 32 bits.
func (f *Func) Rebox() {
	for _, v := range f.All {
		if v.Type&(RawFloat|RawWord) != 0 {
			v.Type = Number
		}
		if v.Op == WordFrom || v.Op == WordBox || v.Op == WordBoxUnsigned {
			v.Args = append(v.Args, IntValue(0))
		}
		if op, ok := boxedOps[v.Op]; ok {
			v.Op = op
		}
	}
}
