// The methods of typed arrays that call back or are rare, and the general versions of those in
// builtins/typed_array.c.

import {
  getMethod,
  lengthOf,
  relativeIndex,
  requireCallable,
  requireConstructor,
  speciesConstructor,
  toInteger,
} from "./abstract";
import { indexFromEitherEnd, iterableBy, requireIndexBelow } from "./array";
import { requireComparator, sortList } from "./array_sort";
import {
  Find,
  elementAt,
  findElement,
  includesElement,
  indexOfElement,
  initialValue,
  joinElements,
  lastIndexOfElement,
  reduceElements,
} from "./array_visit";

/** The fields of KnTypedArray. */
const enum View {
  Offset = 2,
  Buffer = 3,
}

function constructorOfClass(classId: number): Value {
  return [
    Uint8ClampedArray,
    Int8Array,
    Uint8Array,
    Int16Array,
    Uint16Array,
    Int32Array,
    Uint32Array,
    Float32Array,
    Float64Array,
    BigInt64Array,
    BigUint64Array,
  ][classId - JS_CLASS_UINT8C_ARRAY];
}

export function typedArrayName(this: Value): string | undefined {
  const classId = $classOf(this);
  if (classId < JS_CLASS_UINT8C_ARRAY || classId > JS_CLASS_BIGUINT64_ARRAY) return undefined;
  const elements = [
    "Uint8Clamped",
    "Int8",
    "Uint8",
    "Int16",
    "Uint16",
    "Int32",
    "Uint32",
    "Float32",
    "Float64",
    "BigInt64",
    "BigUint64",
  ];
  return elements[classId - JS_CLASS_UINT8C_ARRAY] + "Array";
}

function holdsBigInts(array: Value): boolean {
  return $classOf(array) >= JS_CLASS_BIGINT64_ARRAY;
}

// ---- Creation ----

/** TypedArrayCreate, with a length. */
function createTyped(constructor: Value, length: number): Value {
  const array = new constructor(length);
  if (validateTyped(array) < length) throw new TypeError("the new typed array is too short");
  return array;
}

function speciesOfTyped(exemplar: Value): Value {
  return speciesConstructor(exemplar, constructorOfClass($classOf(exemplar)));
}

function requireSameContent(array: Value, exemplar: Value): Value {
  if (holdsBigInts(array) !== holdsBigInts(exemplar)) {
    throw new TypeError("cannot mix typed arrays of BigInts and of numbers");
  }
  return array;
}

export function createTypedOfSpecies(exemplar: Value, length: number): Value {
  return requireSameContent(createTyped(speciesOfTyped(exemplar), length), exemplar);
}

function cloneTyped(array: Value): Value {
  validateTyped(array);
  return new (constructorOfClass($classOf(array)))(array);
}

function createTypedFrom(constructor: Value, source: Value, map?: Value, thisArg?: Value): Value {
  const method = getMethod(source, symbolIterator);
  const items = method === undefined ? toObject(source) : [...iterableBy(source, method)];
  const length = lengthOf(items);
  const array = createTyped(constructor, length);
  for (let i = 0; i < length; i++) {
    array[i] = map === undefined ? items[i] : $call(map, thisArg, items[i], i);
  }
  return array;
}

/** What a constructor makes of an iterable or an array-like object. */
export function typedArrayFromObject(classId: number, source: Value): Value {
  return createTypedFrom(constructorOfClass(classId), source);
}

export function typedFrom(this: Value, source: Value, map: Value, thisArg: Value): Value {
  requireConstructor(this);
  if (map !== undefined) requireCallable(map);
  return createTypedFrom(this, source, map, thisArg);
}

function storeAll(array: Value, offset: number, source: Value, count: number): Value {
  for (let i = 0; i < count; i++) array[offset + i] = source[i];
  return array;
}

export function typedOf(this: Value, ...items: Value[]): Value {
  return storeAll(createTyped(requireConstructor(this), items.length), 0, items, items.length);
}

// ---- Copying ----

export function typedSet(this: Value, source: Value, offset: Value): void {
  const available = viewLength(this);
  const start = toInteger(offset);
  const object = toObject(source);
  const typed = $call(typedArrayName, object) !== undefined;
  const count = typed ? viewLength(object) : lengthOf(object);
  if (start + count > available) throw new RangeError("the source does not fit in the typed array");
  storeAll(this, start, object, count);
}

export function typedSubarray(this: Value, start: Value, end: Value): Value {
  const length = viewLength(this);
  const offset = $field(this, View.Offset);
  const first = relativeIndex(start, length, 0);
  const limit = relativeIndex(end, length, length);
  const size = constructorOfClass($classOf(this)).BYTES_PER_ELEMENT;
  const result = new (speciesOfTyped(this))(
    $field(this, View.Buffer),
    offset + first * size,
    limit > first ? limit - first : 0,
  );
  validateTyped(result);
  return requireSameContent(result, this);
}

export function typedSlice(this: Value, start: Value, end: Value): Value {
  const length = viewLength(this);
  const first = relativeIndex(start, length, 0);
  const count = relativeIndex(end, length, length) - first;
  const result = createTypedLike(this, count > 0 ? count : 0);
  if (count > 0) requireAttached(this);
  for (let i = 0; i < count; i++) result[i] = this[first + i];
  return result;
}

export function typedToReversed(this: Value): Value {
  return $call(reverseTyped, cloneTyped(this));
}

export function typedWith(this: Value, index: Value, value: Value): Value {
  const position = indexFromEitherEnd(index, validateTyped(this));
  const converted = new (constructorOfClass($classOf(this)))(1);
  converted[0] = value;
  requireIndexBelow(position, viewLength(this));
  const result = cloneTyped(this);
  result[position] = converted[0];
  return result;
}

export function typedSort(this: Value, compare: Value): Value {
  requireComparator(compare);
  const length = validateTyped(this);
  if (compare === undefined) return sortNumerically(this);
  const list: Value[] = [];
  for (let i = 0; i < length; i++) $append(list, this[i]);
  return storeAll(this, 0, sortList(list, compare), length);
}

export function typedToSorted(this: Value, compare: Value): Value {
  requireComparator(compare);
  return $call(typedSort, cloneTyped(this), compare);
}

// ---- Visiting. Unlike an array's, these skip nothing, even once the buffer is detached. ----

function typedLengthToVisit(array: Value, callback: Value): number {
  const length = validateTyped(array);
  requireCallable(callback);
  return length;
}

export function typedForEach(this: Value, callback: Value, thisArg: Value): void {
  const length = typedLengthToVisit(this, callback);
  for (let i = 0; i < length; i++) $call(callback, thisArg, this[i], i, this);
}

export function typedMap(this: Value, callback: Value, thisArg: Value): Value {
  const length = typedLengthToVisit(this, callback);
  const result = createTypedLike(this, length);
  for (let i = 0; i < length; i++) result[i] = $call(callback, thisArg, this[i], i, this);
  return result;
}

export function typedFilter(this: Value, callback: Value, thisArg: Value): Value {
  const length = typedLengthToVisit(this, callback);
  const kept: Value[] = [];
  for (let i = 0; i < length; i++) {
    const item = this[i];
    if ($call(callback, thisArg, item, i, this)) $append(kept, item);
  }
  return storeAll(createTypedLike(this, kept.length), 0, kept, kept.length);
}

export function typedEvery(this: Value, callback: Value, thisArg: Value): boolean {
  const length = typedLengthToVisit(this, callback);
  for (let i = 0; i < length; i++) {
    if (!$call(callback, thisArg, this[i], i, this)) return false;
  }
  return true;
}

export function typedSome(this: Value, callback: Value, thisArg: Value): boolean {
  return findElement(this, validateTyped(this), callback, thisArg, Find.Index) >= 0;
}

export function typedFind(this: Value, callback: Value, thisArg: Value): Value {
  return findElement(this, validateTyped(this), callback, thisArg, Find.Value);
}

export function typedFindIndex(this: Value, callback: Value, thisArg: Value): Value {
  return findElement(this, validateTyped(this), callback, thisArg, Find.Index);
}

export function typedFindLast(this: Value, callback: Value, thisArg: Value): Value {
  return findElement(this, validateTyped(this), callback, thisArg, Find.Last);
}

export function typedFindLastIndex(this: Value, callback: Value, thisArg: Value): Value {
  return findElement(this, validateTyped(this), callback, thisArg, Find.LastIndex);
}

export function typedReduce(this: Value, callback: Value, ...rest: Value[]): Value {
  const length = typedLengthToVisit(this, callback);
  return reduceElements(this, 0, length, 1, callback, initialValue(rest), true);
}

export function typedReduceRight(this: Value, callback: Value, ...rest: Value[]): Value {
  const last = typedLengthToVisit(this, callback) - 1;
  return reduceElements(this, last, -1, -1, callback, initialValue(rest), true);
}

export function typedAt(this: Value, index: Value): Value {
  return elementAt(this, validateTyped(this), index);
}

export function typedIndexOf(this: Value, wanted: Value, from: Value): number {
  return indexOfElement(this, viewLength(this), wanted, from);
}

export function typedLastIndexOf(this: Value, wanted: Value, ...rest: Value[]): number {
  return lastIndexOfElement(this, validateTyped(this), wanted, rest);
}

export function typedIncludes(this: Value, wanted: Value, from: Value): boolean {
  return includesElement(this, viewLength(this), wanted, from);
}

export function typedJoin(this: Value, separator: Value): string {
  return joinElements(this, validateTyped(this), separator, false);
}

export function typedToLocaleString(this: Value): string {
  return joinElements(this, validateTyped(this), ",", true);
}
