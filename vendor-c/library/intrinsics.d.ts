// What the library can name without an import. romgen resolves every free name when it builds the
// ROM, so `TypeError` and `Object` are the originals, whatever a program does to the globals. Their
// properties are not: `Object.keys` and `array.push` are whatever the program made them. Use
// intrinsics, private natives and imported functions instead.
//
// A module's top level holds only functions, constants, const enums and `let` without an
// initialiser, which costs every context 4 bytes. A function is a constructor only if it mentions
// new.target; it then gets no `this`, and must return the instance.

/* eslint-disable @typescript-eslint/no-explicit-any */
/** A program's value, on which the library does what the standard says, whatever its type. */
type Value = any;
/** An integer from 0 to 2^30 - 1, or a string or a symbol. */
type Key = number | string | symbol;
/** A suspended frame. */
type Coroutine = { readonly coroutine: unique symbol };

// ---- Instructions ----

/** Marks what is absent. It must never reach a program. */
declare const $hole: Value;
declare function $call(callee: Value, receiver: Value, ...args: Value[]): Value;
declare function $isObject(value: Value): boolean;
/** A JS_CLASS constant, or -1 for a primitive. */
declare function $classOf(value: Value): number;
/** Unchecked. The index is a constant below the class's count in engine/classes.c. */
declare function $field(instance: Value, index: number): Value;
declare function $setField(instance: Value, index: number, value: Value): void;
/** `key in object ? object[key] : $hole` */
declare function $element(object: Value, key: Value): Value;
/** CreateDataPropertyOrThrow. */
declare function $define(object: Value, key: Value, value: Value): void;
/** Appends to a dense array that no program has seen. */
declare function $append(array: Value[], ...items: Value[]): void;
declare function $toNumeric(value: Value): number | bigint;
declare function $toString(value: Value): string;
/** With the default hint. */
declare function $toPrimitive(value: Value): Value;
declare function $toKey(value: Value): Key;
/** Runs a suspended coroutine in the state KN_RUNNING, KN_RETURNING or KN_THROWING. */
declare function $resume(coroutine: Coroutine, value: Value, state: number): Value;
/** Below KN_STARTING while it runs, and once it has returned or thrown. */
declare function $coroutineState(coroutine: Coroutine): number;

// ---- Natives of the engine (tables/runtime.c) ----

/** An instance with undefined fields. With an undefined prototype it gets its class's. */
declare function newInstance(classId: number, prototype: Value): Value;
/** The same for an error class, with a trace. */
declare function newError(classId: number, prototype: Value): Value;
declare function toObject(value: Value): Value;
declare function isConstructor(value: Value): boolean;
/** True of an ordinary dense array whose iteration no program has changed. */
declare function iteratesPlainly(value: Value): boolean;
/** For $field and $setField on a date, which a snapshot may hold. No program may see the result. */
declare function currentCell(object: Value): Value;
declare function thawedCell(object: Value): Value;
/** Of a typed array, a DataView or an ArrayBuffer. */
declare function viewLength(view: Value): number;
/** How many frames a function has in the current run. */
declare function activeCalls(callee: Value): number;
/** See kn_is_pristine. */
declare function isPristine(romObject: Value): boolean;
/** `args` is a dense array. */
declare function makeArguments(args: Value[]): Value;
declare function applyArray(callee: Value, receiver: Value, args: Value[]): Value;
declare function constructArray(callee: Value, args: Value[], newTarget: Value): Value;
/** Constructs a base constructor's instance that has already been made. */
declare function constructWith(callee: Value, instance: Value, args: Value[], newTarget: Value): Value;
/** Runs an instruction on operands that are primitives now. */
declare function execute(opcode: number, first: Value, second: Value, third?: Value): Value;
declare function defineMethod(object: Value, key: Value, method: Value, flags: number): void;
declare function descriptionOf(symbol: symbol): string | undefined;
/** The main function of a script. Throws where there is no compiler. */
declare function compileScript(source: string): Value;
/** Throws an error of a JS_CLASS whose message has a description of `subject` in place of '%'. */
declare function throwAbout(classId: number, message: string, subject: Value): never;

// The internal methods. Each takes any object, and hands a proxy to its function in proxy.ts.
declare function getPrototypeOf(object: Value): Value;
declare function setPrototypeOf(object: Value, prototype: Value): boolean;
declare function isExtensible(object: Value): boolean;
declare function preventExtensions(object: Value): boolean;
declare function getFor(object: Value, key: Key, receiver: Value): Value;
declare function setFor(object: Value, key: Key, value: Value, receiver: Value): boolean;
declare function deleteOwn(object: Value, key: Key): boolean;
/** Attributes and KN_ACCESSOR, or -1 if there is no such property. */
declare function ownAttributes(object: Value, key: Key): number;
/** A new descriptor object, or undefined. */
declare function ownDescriptor(object: Value, key: Key): Value;
/** The flags are attributes and KN_HAS bits (engine/object.h). A getter goes in `value`. */
declare function defineOwn(object: Value, key: Key, flags: number, value: Value, setter?: Value): boolean;
/** The filter is KN_LIST bits. */
declare function ownKeys(object: Value, filter: number): Value[];

// Any enumerator that a table file can see is a constant here: enumerators_generated.d.ts. The
// prototypes and well-known symbols are in names_generated.d.ts.
