package passes

import (
	"math"
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// wordForm is only for code that seems to use all 32 bits, as hashes do: a value holds 31 without a box.
var wordForm = rawForm{
	kind: ssa.RawWord, from: ssa.WordFrom, candidates: wordCandidates,
	saving: wordSaving, suits: usesEveryBit, conversionCost: 15, boxCost: 10,
	rewrite: func(v *ssa.Value) {
		if v.Op == ssa.BitNot {
			v.Args = append(v.Args, ssa.IntValue(-1))
		}
		v.Op = wordOps[v.Op]
	},
	box: func(v *ssa.Value) ssa.Op {
		if v.Type != ssa.Int32 && isUnsigned(v) {
			return ssa.WordBoxUnsigned
		}
		return ssa.WordBox
	},
}

var wordOps = map[ssa.Op]ssa.Op{
	ssa.Phi: ssa.Phi, ssa.Add: ssa.WordAdd, ssa.Sub: ssa.WordSub, ssa.BitNot: ssa.WordXor,
	ssa.And: ssa.WordAnd, ssa.Or: ssa.WordOr, ssa.Xor: ssa.WordXor,
	ssa.Shl: ssa.WordShl, ssa.Sar: ssa.WordSar, ssa.Shr: ssa.WordShr,
}

func isBitwise(v *ssa.Value) bool {
	return (v.Op >= ssa.And && v.Op <= ssa.Shr || v.Op == ssa.BitNot) && convertsSimply(v)
}

func isSum(v *ssa.Value) bool { return v.Op == ssa.Add || v.Op == ssa.Sub }

// isUnsigned reports whether v is an integer from 0 to 2^32 - 1.
func isUnsigned(v *ssa.Value) bool {
	simple := func(v *ssa.Value) bool {
		n, ok := v.Number()
		return v.Op == ssa.Shr || ok && !math.Signbit(n) && n == float64(uint32(ssa.ToInt32(n)))
	}
	return simple(v) || v.Op == ssa.Phi && !slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool { return !simple(arg) })
}

// wordCandidates are the bitwise operations, and the sums and phis whose low 32 bits are all that
// there is to them or all that is used.
func wordCandidates(f *ssa.Func) []bool {
	// A sum of this many 32-bit terms is still exact as a double.
	const maxTerms = 1 << 20
	members, terms := make([]bool, f.Values), make([]int, f.Values)
	termsOf := func(v *ssa.Value) int {
		switch {
		case v.Type == ssa.Int32 || isUnsigned(v):
			return 1
		case isSum(v):
			return terms[v.ID]
		}
		return maxTerms
	}
	// whole marks the values that something needs more than the low bits of.
	whole := make([]bool, f.Values)
	needWhole := func(v *ssa.Value) {
		for _, arg := range v.Args {
			if arg.Op != ssa.Const {
				whole[arg.ID] = true
			}
		}
	}
	for _, v := range f.All {
		if isSum(v) {
			terms[v.ID] = min(termsOf(v.Args[0])+termsOf(v.Args[1]), maxTerms)
		} else if members[v.ID] = isBitwise(v); !members[v.ID] {
			needWhole(v)
		}
	}
	for _, b := range slices.Backward(f.Blocks) {
		for _, v := range slices.Backward(b.Values) {
			if isSum(v) {
				if members[v.ID] = !whole[v.ID] && terms[v.ID] < maxTerms; !members[v.ID] {
					needWhole(v)
				}
			}
		}
	}
	for _, v := range f.All {
		if v.Op == ssa.Phi && slices.ContainsFunc(v.Args, isBitwise) && !slices.ContainsFunc(v.Args, isNotNumber) {
			members[v.ID] = v.Type == ssa.Int32 || isUnsigned(v) || !whole[v.ID]
		}
	}
	return members
}

func isWideConstant(v *ssa.Value) bool {
	n, ok := v.Number()
	return ok && (n < isa.MinInt || n > isa.MaxInt)
}

func wordSaving(v *ssa.Value) int {
	const wideResult, loadingConstant = 45, 15
	if v.Op == ssa.Phi {
		return 0
	}
	_, small := v.Args[len(v.Args)-1].IntIn(isa.MinInt, isa.MaxInt)
	_, narrows := v.Args[len(v.Args)-1].IntIn(2, isa.MaxInt)
	switch {
	case narrows && (v.Op == ssa.Sar || v.Op == ssa.Shr):
		return 0
	case narrows && v.Op == ssa.And:
		return -loadingConstant
	case small && v.Op != ssa.Shl && v.Op != ssa.Shr:
		return wideResult - loadingConstant
	}
	return wideResult
}

// usesEveryBit looks for the marks of a hash, a checksum or a packed 32-bit word.
func usesEveryBit(group []*ssa.Value) bool {
	seen := make(map[ssa.Op]bool)
	for _, v := range group {
		seen[v.Op] = true
		if slices.ContainsFunc(v.Args, isWideConstant) {
			return true
		}
		if v.Op == ssa.Shl {
			if _, top := v.Args[1].IntIn(23, 31); top {
				return true
			}
		}
	}
	return seen[ssa.Shr] && (seen[ssa.Shl] || seen[ssa.Xor]) || seen[ssa.Shl] && seen[ssa.Phi] && (seen[ssa.Add] || seen[ssa.Sub])
}
