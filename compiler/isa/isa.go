// Package isa defines Kiln's bytecode once, for the compiler and, through CHeader, for the engine.
//
// A frame has tagged registers, which hold values, and a range of raw ones, which hold unboxed
// numbers. On entry register 0 is `this` and the parameters follow; then comes the array of
// arguments if the function has FlagRest or FlagArguments; then new.target if it has FlagNewTarget.
// Every other tagged register holds some valid value. A function with FlagConstructor and without
// FlagDerived leaves register 0 alone, because `new` reads it on return.
package isa

import "slices"

// Version is the image format's version. It covers everything in this package.
const Version = 1

// Limits of the encoding.
const (
	// NearRegisters is how many registers an ordinary operand can name.
	NearRegisters = 64
	// MinRegisters is the smallest frame: a call stores `this` and three arguments unchecked, so
	// these are always tagged.
	MinRegisters = 4
	// WindowSize is how many constants a one-byte operand can name.
	WindowSize = 256
	// MaxKeys is the most keys that one Object instruction takes.
	MaxKeys = 32
	// MinInt and MaxInt bound the integers that a value holds without a box.
	MinInt = -1 << 30
	MaxInt = 1<<30 - 1
)

// Op is an opcode.
type Op uint8

// Operand is a kind of operand. Those of several bytes are little-endian and unaligned.
type Operand uint8

// The kinds of operand. A register is encoded as four times its number, except in FarReg.
const (
	Reg           Operand = iota // a tagged register that is read
	Dst                          // a tagged register that is written
	Cursor                       // a tagged register that is read and written; not the destination
	FarReg                       // any tagged register, by number
	Float                        // two raw registers
	FloatDst                     // two raw registers that are written
	Word                         // a raw register
	WordDst                      // a raw register that is written
	List                         // a count, then that many Reg
	Int8                         // a signed byte
	Uint8                        // an unsigned byte
	Uint16                       // two bytes
	Int32                        // four bytes
	Shift                        // 0 to 31
	Special                      // a SpecialValue
	Type                         // a TypeTest
	SuspendReason                // Yielding, Awaiting or Delegating
	Capture                      // an index into the running closure's captures
	WideCapture                  // the same, in two bytes
	Offset                       // signed, from the end of the instruction
	FarOffset                    // the same, in three bytes
	Const                        // a value in the function's window of constants
	Name                         // the same: a string that is no integer key
	IntConst                     // the same: an integer from MinInt to MaxInt
	PositiveConst                // the same: an integer from 1 to MaxInt
	NumberConst                  // the same: any number
	Keys                         // the same: a list of keys
	Static                       // the same: a static variable
	WideConst                    // any constant value: three signed bytes from the window's start
	WideStatic                   // the same: a static variable
	WideFunction                 // the same: a function
)

var operandNames = []string{
	"REG", "DST", "CURSOR", "FAR_REG", "FLOAT", "FLOAT_DST", "WORD", "WORD_DST", "LIST", "INT8",
	"UINT8", "UINT16", "INT32", "SHIFT", "SPECIAL", "TYPE", "SUSPEND_REASON", "CAPTURE",
	"WIDE_CAPTURE", "OFFSET", "FAR_OFFSET", "CONST", "NAME", "INT_CONST", "POSITIVE_CONST",
	"NUMBER_CONST", "KEYS", "STATIC", "WIDE_CONST", "WIDE_STATIC", "WIDE_FUNCTION",
}

// Size is the operand's length in bytes; for a List, that of its count.
func (o Operand) Size() int {
	switch o {
	case FarReg, Uint16, WideCapture:
		return 2
	case FarOffset, WideConst, WideStatic, WideFunction:
		return 3
	case Int32:
		return 4
	default:
		return 1
	}
}

// Signed reports whether the operand is sign-extended.
func (o Operand) Signed() bool {
	return slices.Contains([]Operand{Int8, Int32, Offset, FarOffset, WideConst, WideStatic, WideFunction}, o)
}

// Info describes an instruction.
type Info struct {
	Name     string
	Operands []Operand
	// Ends is true if control never reaches the next instruction.
	Ends bool
	// Intrinsic is the function by which the library writes this instruction, with the operands as
	// its arguments.
	Intrinsic   string
	LibraryOnly bool
	negated     Op
}

var table []Info

func define(name string, operands ...Operand) Op {
	table = append(table, Info{Name: name, Operands: operands})
	return Op(len(table) - 1)
}

func branch(condition string, operands ...Operand) (taken, notTaken Op) {
	operands = append(operands, Offset)
	taken = define("JUMP_IF_"+condition, operands...)
	notTaken = define("JUMP_IF_NOT_"+condition, operands...)
	table[taken].negated, table[notTaken].negated = notTaken, taken
	return taken, notTaken
}

func (op Op) ends() Op {
	table[op].Ends = true
	return op
}

func (op Op) as(intrinsic string) Op {
	table[op].Intrinsic = intrinsic
	return op
}

func (op Op) libraryOnly() Op {
	table[op].LibraryOnly = true
	return op
}

// Count is the number of opcodes.
func Count() int { return len(table) }

// Info describes op, which is less than Count.
func (op Op) Info() *Info { return &table[op] }

func (op Op) String() string { return table[op].Name }

// Negated is the conditional jump that is taken exactly when op is not.
func (op Op) Negated() Op { return table[op].negated }
