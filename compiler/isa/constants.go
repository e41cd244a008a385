package isa

import "strconv"

// SpecialValue is the engine's encoding of a constant that needs no cell.
type SpecialValue uint8

// The special values.
const (
	Undefined SpecialValue = 3
	Null      SpecialValue = 7
	False     SpecialValue = 11
	True      SpecialValue = 15
	Hole      SpecialValue = 19
)

// TypeTest is what JumpIfType tests for.
type TypeTest uint8

// Each but the last is true where typeof gives its name.
const (
	TypeUndefined TypeTest = iota
	TypeBoolean
	TypeNumber
	TypeString
	TypeSymbol
	TypeBigInt
	TypeFunction
	TypeObject
	// TypeAnyObject includes functions and excludes null. The library writes it as $isObject.
	TypeAnyObject
)

// The states of a coroutine. It is resumed into one of the first three, and is still in that state
// if the function then returns or throws.
const (
	Running = iota
	Returning
	Throwing
	Starting
	Yielding
	Awaiting
	// Delegating is yield*: the library runs the whole delegation, and resumes with its result.
	Delegating
)

// Flags describe a function.
type Flags uint8

// The low two bits are the function's Kind.
const (
	FlagGenerator Flags = 1 << iota
	FlagAsync
	// FlagConstructor allows `new`.
	FlagConstructor
	// FlagClass refuses a call without `new`, and leaves the prototype property to defineClass.
	FlagClass
	// FlagDerived makes `new` allocate no object: `this` is a hole, and the function must return
	// an object.
	FlagDerived
	// FlagRest passes the arguments after the parameters as an array.
	FlagRest
	// FlagArguments passes all the arguments as an array. It excludes FlagRest.
	FlagArguments
	FlagNewTarget

	// KindMask selects a plain, generator, async or async generator function.
	KindMask = FlagGenerator | FlagAsync
	// SlowEntryFlags keep a function from the quick path of an ordinary call.
	SlowEntryFlags = FlagClass | FlagRest | FlagArguments | FlagNewTarget
)

// The kind byte of a string cell is StringCell with these bits.
const (
	StringCell = 0x80
	StringWide = 0x02
	StringAtom = 0x04
)

// The tags of an image's constants. docs/image-format.md has their payloads.
const (
	TagCopy = iota
	TagInt
	TagDouble
	TagFunction
	TagStatic
	TagKeys
	TagRuntime
	TagBits = 3
)

// The bits of defineMethod's last argument.
const (
	MethodGetter = 1 << iota
	MethodSetter
	MethodEnumerable
	// MethodNeedsName has the function named after the key, which is computed.
	MethodNeedsName
)

// IsIntegerKey reports whether text spells an integer from 0 to MaxInt in the usual way. Such a
// string is no atom, and cannot be a Name.
func IsIntegerKey(text string) bool {
	if text == "" || text[0] < '0' || text[0] > '9' {
		return false
	}
	n, err := strconv.Atoi(text)
	return err == nil && n <= MaxInt && strconv.Itoa(n) == text
}
