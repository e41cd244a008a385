package isa

// Runtime is a function in ROM that compiled code calls for what has no instruction. Its name is
// that of a library export or of an entry in js_library_private. An image may pass it anything.
type Runtime uint8

// The runtime functions, in the order of their numbers. A key is any primitive.
var (
	GetGlobalByName       = runtime("getGlobal")             // (name)
	SetGlobalByName       = runtime("setGlobal")             // (name, value)
	PeekGlobal            = runtime("peekGlobal")            // (name): undefined if absent, for typeof
	DeclareGlobalVar      = runtime("declareGlobalVar")      // (name, configurable)
	DeclareGlobalFunction = runtime("declareGlobalFunction") // (name, function, configurable)

	ThrowConstAssignment  = runtime("throwConstAssignment")  // (name)
	ThrowTypeError        = runtime("throwTypeError")        // (message)
	ThrowReferenceError   = runtime("throwReferenceError")   // (message)
	RequireDestructurable = runtime("requireDestructurable") // (value): throws if it is nullish

	ApplyArray     = runtime("applyArray")     // (function, this, array)
	ConstructArray = runtime("constructArray") // (function, array, newTarget)
	MakeArguments  = runtime("makeArguments")  // (array): an arguments object
	SliceArguments = runtime("sliceArguments") // (array, start): the rest parameter beside it

	// ApplyArguments is method.call(function, this, arguments), with an object made only if need be.
	ApplyArguments = runtime("applyArguments") // (method, function, this, array)

	// Assume gives undefined, which is always right. Machine code gives something else where the
	// Assumption holds.
	Assume = runtime("assume") // (Assumption, function, ...)

	// DefineClass takes a hole as the parent if there is no extends clause, and gives the prototype.
	DefineClass     = runtime("defineClass")     // (constructor, parent)
	DefineMethod    = runtime("defineMethod")    // (object, key, function, Method bits)
	SetFunctionName = runtime("setFunctionName") // (function, key)
	SetLiteralProto = runtime("setLiteralProto") // (object, value): {__proto__: value}
	SuperBase       = runtime("superBase")       // (object): the prototype of a home object or a class
	GetSuper        = runtime("getSuper")        // (base, key, this)
	SetSuper        = runtime("setSuper")        // (base, key, value, this)
	DerivedResult   = runtime("derivedResult")   // (returned, this or a hole): what `new` gives

	NewPrivateName = runtime("newPrivateName") // (description)
	DefinePrivate  = runtime("definePrivate")  // (object, name, value): throws if it has one
	HasPrivate     = runtime("hasPrivate")     // (object, name)

	CreateArrayLike = runtime("createArrayLike") // (array, length): ArraySpeciesCreate
	AppendSpread    = runtime("appendSpread")    // (array, iterable)
	// CopyProperties gives its target, which it makes if that is undefined.
	CopyProperties = runtime("copyProperties") // (target, source, undefined or an array of keys to skip)
	// ForInKeys gives an array for IterNext, without IterOpen; it is empty for null and undefined.
	ForInKeys = runtime("forInKeys") // (value)
	ForInHas  = runtime("forInHas")  // (value, key): false if the key has been deleted since

	NewRegExp      = runtime("newRegExp")      // (source, flags)
	NewBigInt      = runtime("newBigInt")      // (decimal digits)
	TemplateObject = runtime("templateObject") // (cooked array, raw array)
	// MakeNamespace gives a module's exports, as a frozen object of live getters.
	MakeNamespace = runtime("makeNamespace") // (array of name, getter, name, getter...)

	// for await: open; await next; value gives a hole at the end. To leave early, await what
	// return gives, unless it is a hole, and check the result.
	AsyncIteratorOpen   = runtime("asyncIteratorOpen")   // (iterable): a record
	AsyncIteratorNext   = runtime("asyncIteratorNext")   // (record)
	AsyncIteratorValue  = runtime("asyncIteratorValue")  // (result)
	AsyncIteratorReturn = runtime("asyncIteratorReturn") // (record)
	CheckIteratorResult = runtime("checkIteratorResult") // (result)

	// ImportNative gives one export of a module in ROM or of the embedder's, or without a name all.
	ImportNative      = runtime("importNative")      // (specifier, name)
	ImportEnvironment = runtime("importEnvironment") // (): import.meta.env
)

var runtimeNames []string

func runtime(name string) Runtime {
	runtimeNames = append(runtimeNames, name)
	return Runtime(len(runtimeNames) - 1)
}

// RuntimeCount is the number of runtime functions.
func RuntimeCount() int { return len(runtimeNames) }

func (r Runtime) String() string { return runtimeNames[r] }

// Assumption is what Assume asks about a function.
type Assumption int

// The assumptions.
const (
	// AssumeConstructor is that it has the code of the next argument. The result is a new instance.
	AssumeConstructor Assumption = iota
	// AssumeCall and AssumeApply are that it is that method of Function.prototype.
	AssumeCall
	AssumeApply
	// The rest are that it is that method of Array.prototype, and the next argument a dense array.
	AssumeForEach
	AssumeMap
	AssumeFilter
	AssumeSome
	AssumeEvery
	AssumeReduce
)
