package image

import (
	"fmt"

	"github.com/kiln/kiln/compiler/isa"
)

// Instruction is one decoded instruction.
type Instruction struct {
	Op isa.Op
	// Operands has one value for each of the opcode's operands: a register's number, a jump's
	// target, a list's length, or else the operand as it is encoded.
	Operands []int
	// List has the registers of the opcode's list.
	List []int
	// Next is the offset of the following instruction.
	Next int
}

// InstructionAt decodes the instruction at offset pc of the code.
func (f *Function) InstructionAt(pc int) (Instruction, error) {
	in := &reader{data: f.Code, offset: pc}
	instruction := Instruction{Op: isa.Op(in.fixed(1))}
	if int(instruction.Op) >= isa.Count() {
		return Instruction{}, fmt.Errorf("there is no opcode %d", int(instruction.Op))
	}
	for _, operand := range instruction.Op.Info().Operands {
		raw := in.fixed(operand.Size())
		value := int(raw)
		if operand.Signed() {
			unused := 64 - 8*operand.Size()
			value = int(int64(raw<<unused) >> unused)
		}
		switch operand {
		case isa.Reg, isa.Dst, isa.Cursor, isa.Float, isa.FloatDst, isa.Word, isa.WordDst:
			value /= 4
		case isa.Offset, isa.FarOffset:
			value += in.offset
		case isa.List:
			for _, register := range in.bytes(value) {
				instruction.List = append(instruction.List, int(register/4))
			}
		}
		instruction.Operands = append(instruction.Operands, value)
	}
	if in.err != nil {
		return Instruction{}, fmt.Errorf("the code ends within %s", instruction.Op)
	}
	instruction.Next = in.offset
	return instruction, nil
}
