// The private natives of tables/array.c, tables/typed_array.c and tables/collection.c. The C files
// of the same names in builtins/ describe them.

declare function createArrayLike(original: Value, length: number): Value;
declare function endOfGap(object: Value, index: number, end: number): number;
declare function copyIfPacked(value: Value): Value[] | undefined;
declare function copyListFront(list: Value[], count: number): Value[];
declare function copyToFront(target: Value[], source: Value[], start: number, count: number): void;
declare function overwriteElements(array: Value, list: Value[]): boolean;
declare function compareAsText(left: Value, right: Value): number;
declare function arrayValues(this: Value): Value;
declare const originalArrayNext: Value;

declare function newArrayBuffer(length: number, prototype: Value): Value;
declare function requireAttached(bufferOrView: Value): Value;
declare function copyBufferBytes(target: Value, source: Value, start: number, count: number): void;
declare function detachBuffer(buffer: Value): void;
declare function newDataView(buffer: Value, offset: number, length: number, prototype: Value): Value;
/** The length of a typed array that is not detached. */
declare function validateTyped(value: Value): number;
declare function createTypedLike(exemplar: Value, length: number): Value;
declare function sortNumerically(array: Value): Value;
declare function reverseTyped(this: Value): Value;

declare const originalMapNext: Value;
declare const originalSetNext: Value;
declare function newCollection(classId: number, prototype: Value): Value;
declare function openCollection(collection: Value, classId: number): Value;
declare function nextEntry(iterator: Value): Value;
