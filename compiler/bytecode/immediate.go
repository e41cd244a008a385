package bytecode

import (
	"math"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// constantForms are the instructions whose right operand is a constant, the best first.
var constantForms = map[ssa.Op][]isa.Op{
	ssa.Add: {isa.AddI, isa.AddK}, ssa.Sub: {isa.SubI}, ssa.Mul: {isa.MulK}, ssa.Mod: {isa.ModK},
	ssa.And: {isa.AndK}, ssa.Or: {isa.OrK}, ssa.Xor: {isa.XorK},
	ssa.Shl: {isa.ShlI}, ssa.Sar: {isa.SarI}, ssa.Shr: {isa.ShrI},
	ssa.WordShl: {isa.WordShlI}, ssa.WordSar: {isa.WordSarI}, ssa.WordShr: {isa.WordShrI},
	ssa.IfSame: {isa.JumpIfSpecial, isa.JumpIfSameK, isa.JumpIfSameName},
	ssa.IfLess: {isa.JumpIfLessK}, ssa.IfAtMost: {isa.JumpIfAtMostK},
	ssa.IfGreater: {isa.JumpIfGreaterK}, ssa.IfAtLeast: {isa.JumpIfAtLeastK},
}

// mirrored gives the same result with its operands swapped, if one of them is a primitive.
var mirrored = map[ssa.Op]ssa.Op{
	ssa.Mul: ssa.Mul, ssa.And: ssa.And, ssa.Or: ssa.Or, ssa.Xor: ssa.Xor, ssa.IfSame: ssa.IfSame,
	ssa.IfLess: ssa.IfGreater, ssa.IfGreater: ssa.IfLess, ssa.IfAtMost: ssa.IfAtLeast, ssa.IfAtLeast: ssa.IfAtMost,
}

func (s *selector) withConstant(v *ssa.Value) bool {
	if constantForms[v.Op] == nil {
		return false
	}
	op, left, right := v.Op, v.Args[0], v.Args[1]
	if left.Op == ssa.Const && right.Op != ssa.Const {
		if other, ok := mirrored[op]; ok {
			op, left, right = other, right, left
		} else if op == ssa.Add && (left.Type | right.Type).Within(ssa.Number) {
			left, right = right, left
		}
	}
	if n, ok := right.IntIn(math.MaxInt8+1, isa.MaxInt); ok && op == ssa.Sub && left.Type.Within(ssa.Number) {
		op, right = ssa.Add, ssa.IntValue(-n)
	}
	for _, form := range constantForms[op] {
		if immediate, ok := s.immediate(right, form.Info().Operands[1]); ok {
			s.emit(form, withResult(v, nil, left, immediate)...)
			return true
		}
	}
	return false
}

// immediate is v as an operand of the given kind, if it can be one.
func (s *selector) immediate(v *ssa.Value, kind isa.Operand) (any, bool) {
	switch kind {
	case isa.Int8:
		return v.IntIn(math.MinInt8, math.MaxInt8)
	case isa.Shift:
		n, ok := v.IntIn(math.MinInt32, math.MaxInt32)
		return n & 31, ok
	case isa.Special:
		special, ok := v.Aux.(isa.SpecialValue)
		return int(special), ok
	case isa.Name:
		return s.name(v)
	}
	_, ok := v.IntIn(pick(kind == isa.PositiveConst, 1, isa.MinInt), isa.MaxInt)
	return v.Aux, ok && s.fits(v.Aux)
}

// loadConstant is the instruction that puts c in a register.
func (f *function) loadConstant(c *ssa.Value, in bank, to int) instruction {
	load := func(op isa.Op, value int, aux constant) instruction {
		kinds := op.Info().Operands
		return instruction{op: op, operands: []operand{{kinds[0], value, aux}, {kinds[1], to, nil}}}
	}
	if in == word {
		n, _ := c.Number()
		return load(isa.WordConst, int(ssa.ToInt32(n)), nil)
	}
	if in == float {
		return load(isa.FloatConst, 0, c.Aux)
	}
	if special, ok := c.Aux.(isa.SpecialValue); ok {
		return load(isa.LoadSpecial, int(special), nil)
	}
	if n, ok := c.IntIn(math.MinInt8, math.MaxInt8); ok {
		return load(isa.LoadInt, n, nil)
	}
	return load(pick(f.fits(c.Aux), isa.LoadConst, isa.LoadConstWide), 0, c.Aux)
}

type loadedConstant struct {
	value constant
	bank  bank
	block *block
	// stretch bounds how long a register is kept for the sake of reuse.
	stretch int
}

const reuseStretch = 24

// register is where an operand of the given kind finds v. A constant is loaded if need be.
func (s *selector) register(v *ssa.Value, kind isa.Operand) int {
	if v.Op != ssa.Const {
		return v.ID
	}
	in := pick(kind == isa.Float, float, pick(kind == isa.Word, word, tagged))
	key := loadedConstant{v.Aux, in, s.block, len(s.block.code) / reuseStretch}
	register, ok := s.loaded[key]
	if ok && in == tagged {
		return register
	}
	register = s.newRegister(in)
	s.loaded[key] = register
	s.load(v, register)
	return register
}

func (s *selector) load(c *ssa.Value, to int) {
	s.block.code = append(s.block.code, s.loadConstant(c, s.banks[to], to))
}
