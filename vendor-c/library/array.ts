// Array's statics, and the general versions of the methods that move and copy elements. For dense
// arrays, builtins/array.c does most of these itself.

import {
  getMethod,
  isArray,
  iteratorResult,
  lengthOf,
  relativeIndex,
  requireCallable,
  requireConstructor,
  toInteger,
} from "./abstract";

function requireSafeLength(length: number): number {
  if (length > 0x3fffffff && length > 9007199254740991) {
    throw new TypeError("the array would be too long");
  }
  return length;
}

/** ArrayCreate for a length that is invalid, or too great for a dense array. */
export function newLongArray(length: number): Value[] {
  const array: Value[] = [];
  array.length = length;
  return array;
}

/** ArraySpeciesCreate, where createArrayLike has no fast path. */
export function createArrayOfSpecies(original: Value, length: number): Value {
  let species = isArray(original) ? original.constructor : undefined;
  if ($isObject(species)) species = species[symbolSpecies] ?? undefined;
  return new (species === undefined ? Array : requireConstructor(species))(length);
}

/** Something for `for...of` that uses an iterator method which has been looked up already. */
export function iterableBy(items: Value, method: Value): Value {
  return iteratesUnobserved(items) ? items : { [symbolIterator]: () => $call(method, items) };
}

export function arrayFrom(this: Value, items: Value, map: Value, thisArg: Value): Value {
  if (map !== undefined) requireCallable(map);
  const method = getMethod(items, symbolIterator);
  const custom = this !== Array && isConstructor(this);
  let result: Value;
  let index = 0;
  if (method !== undefined) {
    result = custom ? new this() : [];
    for (const item of iterableBy(items, method)) {
      $define(result, index, map === undefined ? item : $call(map, thisArg, item, index));
      index++;
    }
  } else {
    const object = toObject(items);
    const length = lengthOf(object);
    result = new (custom ? this : Array)(length);
    for (; index < length; index++) {
      const item = object[index];
      $define(result, index, map === undefined ? item : $call(map, thisArg, item, index));
    }
  }
  if (custom) result.length = index;
  return result;
}

export function arrayOf(this: Value, ...items: Value[]): Value {
  if (this === Array || !isConstructor(this)) return items;
  const result = new this(items.length);
  for (let i = 0; i < items.length; i++) $define(result, i, items[i]);
  result.length = items.length;
  return result;
}

// ---- Changing in place ----

function setOrDelete(object: Value, index: number, value: Value): void {
  if (value === $hole) delete object[index];
  else object[index] = value;
}

function moveElements(object: Value, from: number, to: number, count: number, down: boolean): void {
  for (let done = 0; done < count; done++) {
    const i = down ? count - 1 - done : done;
    setOrDelete(object, to + i, $element(object, from + i));
  }
}

/** Replaces `removed` elements from `start` on with `items`, and gives the new length. */
function replaceElements(
  object: Value,
  length: number,
  start: number,
  removed: number,
  items: Value[],
): number {
  const added = items.length;
  const newLength = requireSafeLength(length - removed + added);
  if (added !== removed) {
    moveElements(object, start + removed, start + added, length - start - removed, added > removed);
  }
  while (length > newLength) delete object[--length];
  for (let i = 0; i < added; i++) object[start + i] = items[i];
  object.length = newLength;
  return newLength;
}

export function arrayPush(this: Value, ...items: Value[]): number {
  const object = toObject(this);
  const length = lengthOf(object);
  return replaceElements(object, length, length, 0, items);
}

export function arrayUnshift(this: Value, ...items: Value[]): number {
  const object = toObject(this);
  return replaceElements(object, lengthOf(object), 0, 0, items);
}

function removeAtEnd(object: Value, last: boolean): Value {
  const length = lengthOf(object);
  const index = last && length > 0 ? length - 1 : 0;
  const item = length > 0 ? object[index] : undefined;
  replaceElements(object, length, index, length > 0 ? 1 : 0, []);
  return item;
}

export function arrayPop(this: Value): Value {
  return removeAtEnd(toObject(this), true);
}

export function arrayShift(this: Value): Value {
  return removeAtEnd(toObject(this), false);
}

/** How many of the `available` elements the arguments of a splice remove. */
function removalCount(args: Value[], available: number): number {
  if (args.length < 2) return args.length === 0 ? 0 : available;
  const count = toInteger(args[1]);
  return count < 0 ? 0 : count < available ? count : available;
}

function insertedItems(args: Value[]): Value[] {
  const items: Value[] = [];
  for (let i = 2; i < args.length; i++) $append(items, args[i]);
  return items;
}

function spliceStart(args: Value[], length: number): number {
  return args.length === 0 ? 0 : relativeIndex(args[0], length, 0);
}

export function arraySplice(this: Value, ...args: Value[]): Value {
  const object = toObject(this);
  const length = lengthOf(object);
  const start = spliceStart(args, length);
  const removed = removalCount(args, length - start);
  const items = insertedItems(args);
  requireSafeLength(length - removed + items.length);
  const result = sliceOfSpecies(object, start, removed);
  replaceElements(object, length, start, removed, items);
  return result;
}

export function arrayReverse(this: Value): Value {
  const object = toObject(this);
  for (let low = 0, high = lengthOf(object) - 1; low < high; low++, high--) {
    const lower = $element(object, low);
    const upper = $element(object, high);
    if (lower === $hole && upper === $hole) continue;
    setOrDelete(object, low, upper);
    setOrDelete(object, high, lower);
  }
  return object;
}

export function arrayFill(this: Value, value: Value, start: Value, end: Value): Value {
  const object = toObject(this);
  const length = lengthOf(object);
  const first = relativeIndex(start, length, 0);
  const limit = relativeIndex(end, length, length);
  for (let i = first; i < limit; i++) object[i] = value;
  return object;
}

export function arrayCopyWithin(this: Value, target: Value, start: Value, end: Value): Value {
  const object = toObject(this);
  const length = lengthOf(object);
  const to = relativeIndex(target, length, 0);
  const from = relativeIndex(start, length, 0);
  let count = relativeIndex(end, length, length) - from;
  if (count > length - to) count = length - to;
  moveElements(object, from, to, count, from < to && to < from + count);
  return object;
}

// ---- Copying, with holes ----

function copyPresent(target: Value, to: number, source: Value, from: number, count: number): void {
  for (let i = from, end = from + count; i < end; i++) {
    const item = $element(source, i);
    if (item === $hole) i = endOfGap(source, i, end);
    else $define(target, i - from + to, item);
  }
}

function sliceOfSpecies(object: Value, start: number, count: number): Value {
  const result = createArrayLike(object, count);
  copyPresent(result, 0, object, start, count);
  result.length = count;
  return result;
}

export function arraySlice(this: Value, start: Value, end: Value): Value {
  const object = toObject(this);
  const length = lengthOf(object);
  const first = relativeIndex(start, length, 0);
  const limit = relativeIndex(end, length, length);
  return sliceOfSpecies(object, first, limit > first ? limit - first : 0);
}

function isSpreadable(value: Value): boolean {
  if (!$isObject(value)) return false;
  const spreadable = value[symbolIsConcatSpreadable];
  return spreadable === undefined ? isArray(value) : !!spreadable;
}

export function arrayConcat(this: Value, ...items: Value[]): Value {
  const object = toObject(this);
  const result = createArrayLike(object, 0);
  let length = 0;
  for (let i = -1; i < items.length; i++) {
    const part = i < 0 ? object : items[i];
    const source = isSpreadable(part) ? part : [part];
    const count = lengthOf(source);
    requireSafeLength(length + count);
    copyPresent(result, length, source, 0, count);
    length += count;
  }
  result.length = length;
  return result;
}

/** FlattenIntoArray. Gives the next free index. */
function flatten(
  target: Value,
  next: number,
  source: Value,
  length: number,
  depth: number,
  map?: Value,
  thisArg?: Value,
): number {
  for (let i = 0; i < length; i++) {
    let item = $element(source, i);
    if (item === $hole) continue;
    if (map !== undefined) item = $call(map, thisArg, item, i, source);
    if (depth > 0 && $isObject(item) && isArray(item)) {
      next = flatten(target, next, item, lengthOf(item), depth - 1);
    } else {
      $define(target, next++, item);
    }
  }
  return next;
}

export function arrayFlat(this: Value, depth: Value): Value {
  const object = toObject(this);
  const length = lengthOf(object);
  const levels = depth === undefined ? 1 : toInteger(depth);
  const result = createArrayLike(object, 0);
  flatten(result, 0, object, length, levels);
  return result;
}

export function arrayFlatMap(this: Value, map: Value, thisArg: Value): Value {
  const object = toObject(this);
  const length = lengthOf(object);
  requireCallable(map);
  const result = createArrayLike(object, 0);
  flatten(result, 0, object, length, 1, map, thisArg);
  return result;
}

// ---- Copying, without holes ----

function copyAll(target: Value, to: number, source: Value, from: number, count: number): void {
  for (let i = 0; i < count; i++) $define(target, to + i, source[from + i]);
}

export function arrayToReversed(this: Value): Value {
  const object = toObject(this);
  let length = lengthOf(object);
  const result = new Array(length);
  for (let i = 0; length > 0; i++) $define(result, i, object[--length]);
  return result;
}

function copyReplacing(
  object: Value,
  length: number,
  start: number,
  removed: number,
  items: Value[],
): Value {
  const result = new Array(requireSafeLength(length - removed + items.length));
  copyAll(result, 0, object, 0, start);
  copyAll(result, start, items, 0, items.length);
  copyAll(result, start + items.length, object, start + removed, length - start - removed);
  return result;
}

export function arrayToSpliced(this: Value, ...args: Value[]): Value {
  const object = toObject(this);
  const length = lengthOf(object);
  const start = spliceStart(args, length);
  const removed = removalCount(args, length - start);
  return copyReplacing(object, length, start, removed, insertedItems(args));
}

/** An index that counts from the end if it is negative. It may be out of range. */
export function indexFromEitherEnd(index: Value, length: number): number {
  const integer = toInteger(index);
  return integer < 0 ? integer + length : integer;
}

export function requireIndexBelow(index: number, length: number): void {
  if (index < 0 || index >= length) throw new RangeError("the index is outside the array");
}

export function arrayWith(this: Value, index: Value, value: Value): Value {
  const object = toObject(this);
  const length = lengthOf(object);
  const position = indexFromEitherEnd(index, length);
  requireIndexBelow(position, length);
  return copyReplacing(object, length, position, 1, [value]);
}

/** A step over anything but a dense or typed array. */
export function arrayIteratorNext(this: Value): Value {
  const target = $field(this, KN_ITERATOR_TARGET);
  const index = $field(this, KN_ITERATOR_CURSOR);
  const kind = $field(this, KN_ITERATOR_KIND);
  // It has ended if a look-up throws, too.
  let ended = true;
  try {
    if (index >= lengthOf(target)) return iteratorResult(undefined, true);
    $setField(this, KN_ITERATOR_CURSOR, index + 1);
    const value = kind === KN_ITERATE_KEYS ? index : target[index];
    ended = false;
    return iteratorResult(kind === KN_ITERATE_ENTRIES ? [index, value] : value, false);
  } finally {
    if (ended) $setField(this, KN_ITERATOR_TARGET, undefined);
  }
}
