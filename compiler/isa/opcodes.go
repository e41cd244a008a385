package isa

// The instruction set, in opcode order. A destination or a jump offset is always the last operand,
// so that any instruction can finish as a call to the library. An instruction reads all of its
// operands before it writes its destination.
var (
	Move          = define("MOVE", Reg, Dst)
	LoadFar       = define("LOAD_FAR", FarReg, Dst)
	StoreFar      = define("STORE_FAR", Reg, FarReg)
	LoadInt       = define("LOAD_INT", Int8, Dst)
	LoadSpecial   = define("LOAD_SPECIAL", Special, Dst)
	LoadConst     = define("LOAD_CONST", Const, Dst)
	LoadConstWide = define("LOAD_CONST_WIDE", WideConst, Dst)
	Callee        = define("CALLEE", Dst)

	// Statics are the variables of code that runs once. They start as undefined.
	GetStatic     = define("GET_STATIC", Static, Dst)
	SetStatic     = define("SET_STATIC", Reg, Static)
	GetStaticWide = define("GET_STATIC_WIDE", WideStatic, Dst)
	SetStaticWide = define("SET_STATIC_WIDE", Reg, WideStatic)

	// A closure holds a copy of each variable that it captures, or its box if it can change.
	Closure        = define("CLOSURE", WideFunction, List, Dst) // captures past the list are undefined
	SetCapture     = define("SET_CAPTURE", Reg, Uint16, Reg)    // closure, index, value
	GetCapture     = define("GET_CAPTURE", Capture, Dst)
	GetCaptureWide = define("GET_CAPTURE_WIDE", WideCapture, Dst)
	GetCapturedBox = define("GET_CAPTURED_BOX", Capture, Dst) // the value in a captured box
	SetCapturedBox = define("SET_CAPTURED_BOX", Reg, Capture)
	NewBox         = define("NEW_BOX", Reg, Dst)
	GetBox         = define("GET_BOX", Reg, Dst)
	SetBox         = define("SET_BOX", Reg, Reg)          // box, value
	CheckInit      = define("CHECK_INIT", Reg, WideConst) // a ReferenceError naming the constant, if a hole

	GetGlobal = define("GET_GLOBAL", Name, Dst)
	SetGlobal = define("SET_GLOBAL", Reg, Name)

	GetField    = define("GET_FIELD", Reg, Name, Dst)
	SetField    = define("SET_FIELD", Reg, Name, Reg)
	DefineField = define("DEFINE_FIELD", Reg, Name, Reg) // CreateDataPropertyOrThrow
	GetLength   = define("GET_LENGTH", Reg, Dst)
	GetElem     = define("GET_ELEM", Reg, Reg, Dst)
	GetIndex    = define("GET_INDEX", Reg, Uint8, Dst)
	SetElem     = define("SET_ELEM", Reg, Reg, Reg)
	DefineElem  = define("DEFINE_ELEM", Reg, Reg, Reg).as("$define")
	GetPresent  = define("GET_PRESENT", Reg, Reg, Dst).as("$element") // key in object ? object[key] : hole
	GetPrivate  = define("GET_PRIVATE", Reg, Reg, Dst)                // object, private name
	SetPrivate  = define("SET_PRIVATE", Reg, Reg, Reg)
	Delete      = define("DELETE", Reg, Reg, Dst)
	In          = define("IN", Reg, Reg, Dst) // key, object
	InstanceOf  = define("INSTANCE_OF", Reg, Reg, Dst)

	NewObject = define("NEW_OBJECT", Uint8, Dst)          // empty, with room for this many properties
	Object    = define("OBJECT", Keys, List, Dst)         // one value for each key
	Array     = define("ARRAY", List, Dst)                // a hole makes a hole
	Append    = define("APPEND", Reg, List).as("$append") // to a dense array, with no look-up

	Add = define("ADD", Reg, Reg, Dst)
	Sub = define("SUB", Reg, Reg, Dst)
	Mul = define("MUL", Reg, Reg, Dst)
	Div = define("DIV", Reg, Reg, Dst)
	Mod = define("MOD", Reg, Reg, Dst)
	Pow = define("POW", Reg, Reg, Dst)
	And = define("AND", Reg, Reg, Dst)
	Or  = define("OR", Reg, Reg, Dst)
	Xor = define("XOR", Reg, Reg, Dst)
	Shl = define("SHL", Reg, Reg, Dst)
	Sar = define("SAR", Reg, Reg, Dst) // >>
	Shr = define("SHR", Reg, Reg, Dst) // >>>

	Neg         = define("NEG", Reg, Dst)
	BitNot      = define("BIT_NOT", Reg, Dst)
	Inc         = define("INC", Reg, Dst) // ToNumeric, then plus one
	Dec         = define("DEC", Reg, Dst)
	ToNumber    = define("TO_NUMBER", Reg, Dst)
	ToNumeric   = define("TO_NUMERIC", Reg, Dst).as("$toNumeric")
	ToString    = define("TO_STRING", Reg, Dst).as("$toString")
	ToPrimitive = define("TO_PRIMITIVE", Reg, Dst).as("$toPrimitive") // with the default hint
	ToKey       = define("TO_KEY", Reg, Dst).as("$toKey")             // an integer key stays a number
	Not         = define("NOT", Reg, Dst)
	TypeOf      = define("TYPE_OF", Reg, Dst)
	Concat      = define("CONCAT", List, Dst) // of primitives, each through ToString

	// The right operand is a constant.
	AddI = define("ADD_I", Reg, Int8, Dst)
	SubI = define("SUB_I", Reg, Int8, Dst)
	AddK = define("ADD_K", Reg, IntConst, Dst)
	MulK = define("MUL_K", Reg, PositiveConst, Dst)
	ModK = define("MOD_K", Reg, PositiveConst, Dst)
	AndK = define("AND_K", Reg, IntConst, Dst)
	OrK  = define("OR_K", Reg, IntConst, Dst)
	XorK = define("XOR_K", Reg, IntConst, Dst)
	ShlI = define("SHL_I", Reg, Shift, Dst)
	SarI = define("SAR_I", Reg, Shift, Dst)
	ShrI = define("SHR_I", Reg, Shift, Dst)

	Jump    = define("JUMP", Offset).ends()
	JumpFar = define("JUMP_FAR", FarOffset).ends()

	// Conditional jumps come in pairs: see Op.Negated. They reach only as far as Jump does.
	JumpIfTrue, JumpIfFalse           = branch("TRUE", Reg)
	JumpIfNullish, JumpIfNotNullish   = branch("NULLISH", Reg)
	JumpIfSpecial, JumpIfNotSpecial   = branch("SPECIAL", Reg, Special)
	JumpIfType, JumpIfNotType         = branch("TYPE", Reg, Type)
	JumpIfSame, JumpIfNotSame         = branch("SAME", Reg, Reg) // ===
	JumpIfSameK, JumpIfNotSameK       = branch("SAME_K", Reg, IntConst)
	JumpIfSameName, JumpIfNotSameName = branch("SAME_NAME", Reg, Name)
	JumpIfEqual, JumpIfNotEqual       = branch("EQUAL", Reg, Reg) // ==
	JumpIfLess, JumpIfNotLess         = branch("LESS", Reg, Reg)
	JumpIfAtMost, JumpIfNotAtMost     = branch("AT_MOST", Reg, Reg)
	JumpIfGreater, JumpIfNotGreater   = branch("GREATER", Reg, Reg)
	JumpIfAtLeast, JumpIfNotAtLeast   = branch("AT_LEAST", Reg, Reg)
	JumpIfLessK, JumpIfNotLessK       = branch("LESS_K", Reg, IntConst)
	JumpIfAtMostK, JumpIfNotAtMostK   = branch("AT_MOST_K", Reg, IntConst)
	JumpIfGreaterK, JumpIfNotGreaterK = branch("GREATER_K", Reg, IntConst)
	JumpIfAtLeastK, JumpIfNotAtLeastK = branch("AT_LEAST_K", Reg, IntConst)

	// The function comes first; for a method, `this` second; then the arguments.
	Call0       = define("CALL0", Reg, Dst)
	Call1       = define("CALL1", Reg, Reg, Dst)
	Call2       = define("CALL2", Reg, Reg, Reg, Dst)
	Call3       = define("CALL3", Reg, Reg, Reg, Reg, Dst)
	Call        = define("CALL", Reg, List, Dst)
	CallMethod0 = define("CALL_METHOD0", Reg, Reg, Dst)
	CallMethod1 = define("CALL_METHOD1", Reg, Reg, Reg, Dst)
	CallMethod2 = define("CALL_METHOD2", Reg, Reg, Reg, Reg, Dst)
	CallMethod3 = define("CALL_METHOD3", Reg, Reg, Reg, Reg, Reg, Dst)
	CallMethod  = define("CALL_METHOD", Reg, Reg, List, Dst).as("$call")
	// The function is a constant: one without captures, or a runtime function.
	CallConst0 = define("CALL_CONST0", Const, Dst)
	CallConst1 = define("CALL_CONST1", Const, Reg, Dst)
	CallConst2 = define("CALL_CONST2", Const, Reg, Reg, Dst)
	CallConst3 = define("CALL_CONST3", Const, Reg, Reg, Reg, Dst)
	CallConst  = define("CALL_CONST", Const, List, Dst)
	New        = define("NEW", Reg, List, Dst)
	Construct  = define("CONSTRUCT", Reg, Reg, List, Dst) // function, new.target

	Return          = define("RETURN", Reg).ends()
	ReturnUndefined = define("RETURN_UNDEFINED").ends()
	Throw           = define("THROW", Reg).ends()

	// IterOpen gives a plain array itself, and anything else's iterator record. IterNext gives a
	// hole at the end, and from then on; its cursor starts as 0. IterClose does nothing once the
	// iterator has ended or thrown; with 1 it ignores what return() throws or gives.
	IterOpen  = define("ITER_OPEN", Reg, Dst)
	IterNext  = define("ITER_NEXT", Reg, Cursor, Dst)
	IterClose = define("ITER_CLOSE", Reg, Uint8)

	// Coroutine saves the frame, with the coroutine in the destination, and returns what the
	// library's starter for the function's Kind makes of it. A generator runs it after its
	// parameters, an async function before them. The first Resume goes on from there.
	Coroutine = define("COROUTINE", Dst)
	// Suspend takes the coroutine, a value for the resumer and a CoroutineState. It gives what the
	// resumer sends, or throws it. After Yielding or Delegating, the state may be Returning: then
	// the function must return the value.
	Suspend        = define("SUSPEND", Reg, Reg, SuspendReason, Dst)
	CoroutineState = define("COROUTINE_STATE", Reg, Dst).as("$coroutineState")

	// Doubles in raw registers. FloatFrom is ToNumber.
	FloatFrom                               = define("FLOAT_FROM", Reg, FloatDst)
	FloatBox                                = define("FLOAT_BOX", Float, Dst)
	FloatConst                              = define("FLOAT_CONST", NumberConst, FloatDst)
	FloatMove                               = define("FLOAT_MOVE", Float, FloatDst)
	FloatNeg                                = define("FLOAT_NEG", Float, FloatDst)
	FloatAdd                                = define("FLOAT_ADD", Float, Float, FloatDst)
	FloatSub                                = define("FLOAT_SUB", Float, Float, FloatDst)
	FloatMul                                = define("FLOAT_MUL", Float, Float, FloatDst)
	FloatDiv                                = define("FLOAT_DIV", Float, Float, FloatDst)
	JumpIfFloatLess, JumpIfNotFloatLess     = branch("FLOAT_LESS", Float, Float)
	JumpIfFloatAtMost, JumpIfNotFloatAtMost = branch("FLOAT_AT_MOST", Float, Float)

	// 32-bit integers in raw registers, with wrapping arithmetic. WordFrom is ToInt32.
	WordFrom        = define("WORD_FROM", Reg, WordDst)
	WordBox         = define("WORD_BOX", Word, Dst)
	WordBoxUnsigned = define("WORD_BOX_UNSIGNED", Word, Dst)
	WordConst       = define("WORD_CONST", Int32, WordDst)
	WordMove        = define("WORD_MOVE", Word, WordDst)
	WordAdd         = define("WORD_ADD", Word, Word, WordDst)
	WordSub         = define("WORD_SUB", Word, Word, WordDst)
	WordAnd         = define("WORD_AND", Word, Word, WordDst)
	WordOr          = define("WORD_OR", Word, Word, WordDst)
	WordXor         = define("WORD_XOR", Word, Word, WordDst)
	WordShl         = define("WORD_SHL", Word, Word, WordDst)
	WordSar         = define("WORD_SAR", Word, Word, WordDst)
	WordShr         = define("WORD_SHR", Word, Word, WordDst)
	WordShlI        = define("WORD_SHL_I", Word, Shift, WordDst)
	WordSarI        = define("WORD_SAR_I", Word, Shift, WordDst)
	WordShrI        = define("WORD_SHR_I", Word, Shift, WordDst)

	// Compiled goes on in machine code, if that is attached, and otherwise does nothing. Its operands
	// are the function's index, and a number for the place: 0 is the function's start.
	Compiled = define("COMPILED", Uint16, Uint8)

	// Unchecked: the verifier refuses these, so only the library in ROM has them.
	ClassOf     = define("CLASS_OF", Reg, Dst).as("$classOf").libraryOnly()
	GetInternal = define("GET_INTERNAL", Reg, Uint8, Dst).as("$field").libraryOnly()
	SetInternal = define("SET_INTERNAL", Reg, Uint8, Reg).as("$setField").libraryOnly()
	Resume      = define("RESUME", Reg, Reg, Reg, Dst).as("$resume").libraryOnly() // coroutine, value, state
)
