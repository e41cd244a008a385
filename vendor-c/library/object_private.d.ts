// The private names of tables/object.c, function.c, symbol.c, error.c, iteration.c and console.c.

/** Object.assign for one source that is a record (builtins/records.c). False if it was none. */
declare function assignRecord(target: Value, source: Value): boolean;
/** Adds a property that a new object lacks: not enumerable, and in the second not writable. */
declare function addHidden(object: Value, name: string, value: Value): void;
declare function addReadOnly(object: Value, name: string, value: Value): void;
/** Seals or freezes an ordinary object that shares its shape. False if it is any other. */
declare function restrictShared(object: Value, lostAttributes: number): boolean;
/** Whether the engine can step an iterator that has this `next`. */
declare function stepsItself(iterator: Value, next: Value): boolean;
declare function isSameValue(left: Value, right: Value): boolean;
/** A pending promise. */
declare function newPromise(prototype?: Value): Value;
declare function newRegisteredSymbol(key: string): symbol;
/** A line for each frame in the trace of an instance of an error class. */
declare function errorTraceText(error: Value): string;
/** Whether a value is a string that is an ASCII identifier. */
declare function isPlainName(value: Value): boolean;
/** Whether a value lies in ROM. */
declare function isBuiltIn(value: Value): boolean;
declare function writeOutputLine(line: string): void;
declare function writeErrorLine(line: string): void;

// Methods as they were before any program could replace them.
declare function iteratesUnobserved(value: Value): boolean;
declare const originalCharCodeAt: Value;
declare const originalGetTime: Value;
declare const originalMapForEach: Value;
declare const originalRegExpToString: Value;
declare const originalSetForEach: Value;
declare const originalStringify: Value;
declare const originalToISOString: Value;
declare const originalGeneratorNext: Value;
