package snapshot

// The numbers come from the engine's headers. Nothing here calls C.

/*
#cgo CFLAGS: -std=gnu11 -I${SRCDIR}/../vendor-c
#include "builtins/collection.h"
#include "builtins/regexp_flags.h"
#include "engine/generator.h"
#include "engine/snapshot.h"
*/
import "C"

// The kinds of cell.
const (
	kindDouble       = C.KN_DOUBLE
	kindSymbol       = C.KN_SYMBOL
	kindBigInt       = C.KN_BIGINT
	kindBytes        = C.KN_BYTES
	kindBox          = C.KN_BOX
	kindCoroutine    = C.KN_COROUTINE
	stringSlice      = C.KN_STRING_SLICE
	stringAlias      = C.KN_STRING_ALIAS
	symbolRegistered = C.KN_SYMBOL_REGISTERED
)

// The attributes of a property, and the flags of a shape.
const (
	writable     = C.KN_WRITABLE
	configurable = C.KN_CONFIGURABLE
	plain        = C.KN_PLAIN
	accessor     = C.KN_ACCESSOR

	shapeOwned         = C.KN_SHAPE_OWNED
	shapeSpilled       = C.KN_SHAPE_SPILLED
	shapeNotExtensible = C.KN_SHAPE_NOT_EXTENSIBLE
	shapeWatched       = C.KN_SHAPE_WATCHED
	shapeLazy          = C.KN_SHAPE_LAZY
)

const (
	classObject               = C.JS_CLASS_OBJECT
	classArray                = C.JS_CLASS_ARRAY
	classSparseArray          = C.JS_CLASS_SPARSE_ARRAY
	classClosure              = C.JS_CLASS_CLOSURE
	classNative               = C.JS_CLASS_C_FUNCTION
	classBoundFunction        = C.JS_CLASS_BOUND_FUNCTION
	classProxy                = C.JS_CLASS_PROXY
	classFirstView            = C.JS_CLASS_UINT8C_ARRAY
	classLastView             = C.JS_CLASS_DATA_VIEW
	classArrayBuffer          = C.JS_CLASS_ARRAY_BUFFER
	classDate                 = C.JS_CLASS_DATE
	classRegExp               = C.JS_CLASS_REGEXP
	classFirstError           = C.JS_CLASS_ERROR
	classLastError            = C.JS_CLASS_INTERNAL_ERROR
	classMap                  = C.JS_CLASS_MAP
	classSet                  = C.JS_CLASS_SET
	classWeakMap              = C.JS_CLASS_WEAK_MAP
	classWeakSet              = C.JS_CLASS_WEAK_SET
	classPromise              = C.JS_CLASS_PROMISE
	classGenerator            = C.JS_CLASS_GENERATOR
	classAsyncGenerator       = C.JS_CLASS_ASYNC_GENERATOR
	classRegExpStringIterator = C.JS_CLASS_REGEXP_STRING_ITERATOR
	classBranded              = C.JS_CLASS_BRANDED
	classUser                 = C.JS_CLASS_USER

	promisePending    = C.JS_PROMISE_PENDING
	generatorDelegate = C.KN_GENERATOR_DELEGATE
	regExpKeepsIndex  = C.KN_REGEXP_GLOBAL | C.KN_REGEXP_STICKY
)

// Sizes in bytes.
const (
	functionRecordSize = C.sizeof_KnCode
	arraySize          = C.sizeof_KnArray
	shapePairSize      = 2 * (C.sizeof_KnShape - 4)
	changeSize         = C.sizeof_KnChange
	// fixedLinkSize is the link data of a snapshot that holds nothing.
	fixedLinkSize = C.sizeof_KnSnapshot + C.sizeof_KnLink + C.sizeof_KnSeal + C.sizeof_KnSnapshotRoots
)

// The numbers of the section's format.
const (
	tagItem     = C.KN_VALUE_ITEM
	tagInteger  = C.KN_VALUE_INTEGER
	tagFunction = C.KN_VALUE_FUNCTION
	tagOther    = C.KN_VALUE_OTHER

	otherInteger = C.KN_OTHER_INTEGER
	otherDouble  = C.KN_OTHER_DOUBLE
	otherBigInt  = C.KN_OTHER_BIGINT

	importGlobal            = C.KN_IMPORT_GLOBAL
	importModules           = C.KN_IMPORT_MODULES
	importClassPrototype    = C.KN_IMPORT_CLASS_PROTOTYPE
	importFunctionPrototype = C.KN_IMPORT_FUNCTION_PROTOTYPE
	importLibrary           = C.KN_IMPORT_LIBRARY
	importPrototype         = C.KN_IMPORT_PROTOTYPE
	importProperty          = C.KN_IMPORT_PROPERTY
	importGetter            = C.KN_IMPORT_GETTER
	importSetter            = C.KN_IMPORT_SETTER

	recordSymbol      = C.KN_RECORD_SYMBOL
	recordBox         = C.KN_RECORD_BOX
	recordCoroutine   = C.KN_RECORD_COROUTINE
	recordLazyClosure = C.KN_RECORD_LAZY_CLOSURE
	recordObject      = C.KN_RECORD_OBJECT

	changeDelete            = C.KN_CHANGE_DELETE
	changePrototype         = C.KN_CHANGE_PROTOTYPE
	changePreventExtensions = C.KN_CHANGE_PREVENT_EXTENSIONS
	changeWatch             = C.KN_CHANGE_WATCH

	linearKeys    = C.KN_FROZEN_LINEAR_KEYS
	linearEntries = C.KN_FROZEN_LINEAR_ENTRIES
	inlineSlots   = C.KN_FROZEN_INLINE_SLOTS
)
