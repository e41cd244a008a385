package ssa

import "github.com/kiln/kiln/compiler/isa"

// Op is an operation.
type Op uint8

// Effect is the most that an operation does besides giving its result.
type Effect uint8

// The effects, from least to most. Running out of memory is not counted as throwing.
const (
	// Pure depends only on the arguments.
	Pure Effect = iota
	// Reads depends on state, or makes a new object.
	Reads
	// Writes changes state.
	Writes
	// Throws may also throw.
	Throws
	// Calls may run any of the program's code.
	Calls
	// converts is Pure on plain primitives, and otherwise Calls.
	converts
)

// The operations. A comment gives the arguments, where they are not the operator's.
const (
	Removed Op = iota
	Const      // Aux is a constant: see constant.go
	Phi        // one for each predecessor
	Hold       // (constant): keeps it at hand, in the form that the type says

	Param     // Int is 0 for `this`; these four are in the entry block
	Rest      // the arguments after the parameters, as an array
	Arguments // all of them, as an array
	NewTarget
	Callee
	Catch // starts a handler

	// Aux is a *Variable.
	Declare // (first value): makes a new instance, and dominates every other access; Int is 1 if no load gives that value
	Init    // (value): the declaration's own assignment
	Store   // (value)
	Load    // its type has Hole if the variable may be uninitialised
	GetStatic
	SetStatic // (value)

	CheckInit  // (value): throws if it is a hole, and gives it; Aux is the name
	Closure    // (captures...): Aux is a *Func
	GetCapture // Int is the index, as in the next two
	GetCapturedBox
	SetCapturedBox // (value)
	NewBox         // (value)
	GetBox         // (box)
	SetBox         // (box, value)
	NewSlot        // (value): a place in the frame that can change
	GetSlot        // (slot)
	SetSlot        // (slot, value)

	GetGlobal  // (name)
	SetGlobal  // (name, value)
	Get        // (object, key)
	Set        // (object, key, value)
	Define     // (object, key, value)
	GetPresent // (object, key)
	GetPrivate // (object, name)
	SetPrivate // (object, name, value)
	Delete     // (object, key)
	In
	InstanceOf
	NewObject // Int is the room for properties
	Object    // (values...): Aux is a *Keys
	Array     // (items...)
	Append    // (array, items...)

	Add
	Sub
	Mul
	Div
	Mod
	Pow
	And
	Or
	Xor
	Shl
	Sar
	Shr
	Neg
	BitNot
	Inc
	Dec
	ToNumber
	ToNumeric
	ToString
	ToPrimitive
	ToKey
	Not
	TypeOf
	Concat // (primitives...)

	Call      // (function, this, arguments...)
	Construct // (function, new.target, arguments...)
	Runtime   // (arguments...): Aux is an isa.Runtime

	IterOpen  // (iterable)
	IterNext  // (iterator, slot for the cursor)
	IterClose // (iterator): Int is 1 to ignore what it throws
	Coroutine
	Suspend        // (coroutine, value): Int is the reason
	CoroutineState // (coroutine)
	Resume         // (coroutine, value, state)
	ClassOf        // (value)
	GetInternal    // (object): Int is the field
	SetInternal    // (object, value): Int is the field

	// Unboxed doubles and 32-bit integers.
	FloatFrom
	FloatBox
	FloatNeg
	FloatAdd
	FloatSub
	FloatMul
	FloatDiv
	WordFrom
	WordBox
	WordBoxUnsigned
	WordAdd
	WordSub
	WordAnd
	WordOr
	WordXor
	WordShl
	WordSar
	WordShr

	// Controls. A test goes to its first successor if it holds.
	Jump
	Try
	Return
	Throw
	IfTrue
	IfNullish
	IfType // Int is an isa.TypeTest
	IfSame
	IfEqual
	IfLess
	IfAtMost
	IfGreater
	IfAtLeast
	IfFloatLess
	IfFloatAtMost
)

var ops = [...]struct {
	name   string
	effect Effect
	result Type
}{
	Removed: {"Removed", Pure, 0},
	Const:   {"Const", Pure, Any},
	Phi:     {"Phi", Reads, Any | Hole},
	Hold:    {"Hold", Pure, Any | Hole},

	Param:     {"Param", Reads, Any},
	Rest:      {"Rest", Reads, AnyObject},
	Arguments: {"Arguments", Reads, AnyObject},
	NewTarget: {"NewTarget", Reads, AnyObject | Undefined},
	Callee:    {"Callee", Pure, AnyObject},
	Catch:     {"Catch", Writes, Any},

	Declare:   {"Declare", Writes, 0},
	Init:      {"Init", Writes, 0},
	Store:     {"Store", Writes, 0},
	Load:      {"Load", Reads, Any},
	GetStatic: {"GetStatic", Reads, Any | Hole},
	SetStatic: {"SetStatic", Writes, 0},

	CheckInit:      {"CheckInit", Throws, Any},
	Closure:        {"Closure", Reads, AnyObject},
	GetCapture:     {"GetCapture", Pure, Any | Hole},
	GetCapturedBox: {"GetCapturedBox", Reads, Any | Hole},
	SetCapturedBox: {"SetCapturedBox", Writes, 0},
	NewBox:         {"NewBox", Reads, Any},
	GetBox:         {"GetBox", Reads, Any | Hole},
	SetBox:         {"SetBox", Writes, 0},
	NewSlot:        {"NewSlot", Reads, Any | Hole},
	GetSlot:        {"GetSlot", Reads, Any | Hole},
	SetSlot:        {"SetSlot", Writes, 0},

	GetGlobal:  {"GetGlobal", Calls, Any},
	SetGlobal:  {"SetGlobal", Calls, 0},
	Get:        {"Get", Calls, Any},
	Set:        {"Set", Calls, 0},
	Define:     {"Define", Calls, 0},
	GetPresent: {"GetPresent", Calls, Any | Hole},
	GetPrivate: {"GetPrivate", Throws, Any},
	SetPrivate: {"SetPrivate", Throws, 0},
	Delete:     {"Delete", Calls, Boolean},
	In:         {"In", Calls, Boolean},
	InstanceOf: {"InstanceOf", Calls, Boolean},
	NewObject:  {"NewObject", Reads, AnyObject},
	Object:     {"Object", Reads, AnyObject},
	Array:      {"Array", Reads, AnyObject},
	Append:     {"Append", Writes, 0},

	Add:         {"Add", converts, Numeric | String},
	Sub:         {"Sub", converts, Numeric},
	Mul:         {"Mul", converts, Numeric},
	Div:         {"Div", converts, Numeric},
	Mod:         {"Mod", converts, Numeric},
	Pow:         {"Pow", converts, Numeric},
	And:         {"And", converts, Int32 | BigInt},
	Or:          {"Or", converts, Int32 | BigInt},
	Xor:         {"Xor", converts, Int32 | BigInt},
	Shl:         {"Shl", converts, Int32 | BigInt},
	Sar:         {"Sar", converts, Int32 | BigInt},
	Shr:         {"Shr", converts, Number},
	Neg:         {"Neg", converts, Numeric},
	BitNot:      {"BitNot", converts, Int32 | BigInt},
	Inc:         {"Inc", converts, Numeric},
	Dec:         {"Dec", converts, Numeric},
	ToNumber:    {"ToNumber", converts, Number},
	ToNumeric:   {"ToNumeric", converts, Numeric},
	ToString:    {"ToString", converts, String},
	ToPrimitive: {"ToPrimitive", converts, Primitive},
	ToKey:       {"ToKey", converts, Number | String | Symbol},
	Not:         {"Not", Pure, Boolean},
	TypeOf:      {"TypeOf", Pure, String},
	Concat:      {"Concat", Throws, String},

	Call:      {"Call", Calls, Any},
	Construct: {"Construct", Calls, AnyObject},
	Runtime:   {"Runtime", Calls, Any},

	IterOpen:       {"IterOpen", Calls, Any},
	IterNext:       {"IterNext", Calls, Any | Hole},
	IterClose:      {"IterClose", Calls, 0},
	Coroutine:      {"Coroutine", Calls, Any},
	Suspend:        {"Suspend", Calls, Any},
	CoroutineState: {"CoroutineState", Reads, Int32},
	Resume:         {"Resume", Calls, Any},
	ClassOf:        {"ClassOf", Reads, Int32},
	GetInternal:    {"GetInternal", Reads, Any},
	SetInternal:    {"SetInternal", Writes, 0},

	FloatFrom:       {"FloatFrom", converts, RawFloat},
	FloatBox:        {"FloatBox", Pure, Number},
	FloatNeg:        {"FloatNeg", Pure, RawFloat},
	FloatAdd:        {"FloatAdd", Pure, RawFloat},
	FloatSub:        {"FloatSub", Pure, RawFloat},
	FloatMul:        {"FloatMul", Pure, RawFloat},
	FloatDiv:        {"FloatDiv", Pure, RawFloat},
	WordFrom:        {"WordFrom", converts, RawWord},
	WordBox:         {"WordBox", Pure, Int32},
	WordBoxUnsigned: {"WordBoxUnsigned", Pure, Number},
	WordAdd:         {"WordAdd", Pure, RawWord},
	WordSub:         {"WordSub", Pure, RawWord},
	WordAnd:         {"WordAnd", Pure, RawWord},
	WordOr:          {"WordOr", Pure, RawWord},
	WordXor:         {"WordXor", Pure, RawWord},
	WordShl:         {"WordShl", Pure, RawWord},
	WordSar:         {"WordSar", Pure, RawWord},
	WordShr:         {"WordShr", Pure, RawWord},

	Jump:          {"Jump", Pure, 0},
	Try:           {"Try", Pure, 0},
	Return:        {"Return", Pure, 0},
	Throw:         {"Throw", Throws, 0},
	IfTrue:        {"IfTrue", Pure, 0},
	IfNullish:     {"IfNullish", Pure, 0},
	IfType:        {"IfType", Pure, 0},
	IfSame:        {"IfSame", Pure, 0},
	IfEqual:       {"IfEqual", converts, 0},
	IfLess:        {"IfLess", converts, 0},
	IfAtMost:      {"IfAtMost", converts, 0},
	IfGreater:     {"IfGreater", converts, 0},
	IfAtLeast:     {"IfAtLeast", converts, 0},
	IfFloatLess:   {"IfFloatLess", Pure, 0},
	IfFloatAtMost: {"IfFloatAtMost", Pure, 0},
}

func (op Op) String() string { return ops[op].name }

// Result is the type of op's result, whatever its arguments. It is 0 if there is none.
func (op Op) Result() Type { return ops[op].result }

// IsControl reports whether op ends a block.
func (op Op) IsControl() bool { return op >= Jump }

// IsTest reports whether op chooses between two successors.
func (op Op) IsTest() bool { return op >= IfTrue }

// IsEntry reports whether op gives something that the caller passed.
func (op Op) IsEntry() bool { return op >= Param && op <= NewTarget }

// Assigns reports whether op gives a variable a value.
func (op Op) Assigns() bool { return op >= Declare && op <= Store }

// Effect is what v may do, given the types of its arguments.
func (v *Value) Effect() Effect {
	switch effect := ops[v.Op].effect; {
	case effect == converts:
		var all Type
		for _, arg := range v.Args {
			all |= arg.Type
		}
		if all&AnyObject != 0 {
			return Calls
		}
		// A string can be too long.
		if all&(Symbol|BigInt) != 0 || v.Op == Add && all&String != 0 {
			return Throws
		}
		return Pure
	case v.Final:
		return Pure
	case v.Op == Runtime:
		switch v.Aux {
		case isa.MakeArguments, isa.SliceArguments, isa.NewPrivateName:
			return Reads
		case isa.RequireDestructurable, isa.NewBigInt, isa.NewRegExp, isa.DefinePrivate, isa.HasPrivate:
			return Throws
		}
		return Calls
	default:
		return effect
	}
}
