// The methods of Array.prototype that read each element in turn. Typed arrays share the functions
// that take an object and its length.
//
// The most used ones spell out their loop and their test for a dense array, because a call would
// cost as much as several elements.

import { lengthOf, relativeIndex, requireCallable, toInteger } from "./abstract";
import { indexFromEitherEnd } from "./array";
import { objectToString } from "./object";

/** The length, then the check of the callback, in the standard's order. */
function lengthToVisit(object: Value, callback: Value): number {
  const length = lengthOf(object);
  requireCallable(callback);
  return length;
}

export function arrayForEach(this: Value, callback: Value, thisArg: Value): void {
  let object = this;
  const length =
    $classOf(object) === JS_CLASS_ARRAY && typeof callback === "function"
      ? object.length
      : lengthToVisit((object = toObject(object)), callback);
  for (let i = 0; i < length; i++) {
    const item = $element(object, i);
    if (item !== $hole) $call(callback, thisArg, item, i, object);
  }
}

export function arrayMap(this: Value, callback: Value, thisArg: Value): Value {
  let object = this;
  const length =
    $classOf(object) === JS_CLASS_ARRAY && typeof callback === "function"
      ? object.length
      : lengthToVisit((object = toObject(object)), callback);
  const result = createArrayLike(object, length);
  for (let i = 0; i < length; i++) {
    const item = $element(object, i);
    if (item !== $hole) $define(result, i, $call(callback, thisArg, item, i, object));
  }
  return result;
}

export function arrayFilter(this: Value, callback: Value, thisArg: Value): Value {
  let object = this;
  const length =
    $classOf(object) === JS_CLASS_ARRAY && typeof callback === "function"
      ? object.length
      : lengthToVisit((object = toObject(object)), callback);
  const result = createArrayLike(object, 0);
  for (let i = 0, kept = 0; i < length; i++) {
    const item = $element(object, i);
    if (item !== $hole && $call(callback, thisArg, item, i, object)) {
      $define(result, kept, item);
      kept++;
    }
  }
  return result;
}

export function arraySome(this: Value, callback: Value, thisArg: Value): boolean {
  let object = this;
  const length =
    $classOf(object) === JS_CLASS_ARRAY && typeof callback === "function"
      ? object.length
      : lengthToVisit((object = toObject(object)), callback);
  for (let i = 0; i < length; i++) {
    const item = $element(object, i);
    if (item !== $hole && $call(callback, thisArg, item, i, object)) return true;
  }
  return false;
}

export function arrayEvery(this: Value, callback: Value, thisArg: Value): boolean {
  let object = this;
  const length =
    $classOf(object) === JS_CLASS_ARRAY && typeof callback === "function"
      ? object.length
      : lengthToVisit((object = toObject(object)), callback);
  for (let i = 0; i < length; i++) {
    const item = $element(object, i);
    if (item !== $hole && !$call(callback, thisArg, item, i, object)) return false;
  }
  return true;
}

// ---- Reducing ----

/** Reduces from index `i` up to `end` by `step`. `total` is a hole without an initial value. */
export function reduceElements(
  object: Value,
  i: number,
  end: number,
  step: number,
  callback: Value,
  total: Value,
  typed: boolean,
): Value {
  for (; i !== end; i += step) {
    const item = typed ? object[i] : $element(object, i);
    if (item !== $hole) total = total === $hole ? item : callback(total, item, i, object);
  }
  if (total === $hole) throw new TypeError("Reduce of empty array with no initial value");
  return total;
}

export function initialValue(rest: Value[]): Value {
  return rest.length > 0 ? rest[0] : $hole;
}

/** `total` is a hole without an initial value. */
export function arrayReduce(this: Value, callback: Value, total: Value): Value {
  let object = this;
  const length =
    $classOf(object) === JS_CLASS_ARRAY && typeof callback === "function"
      ? object.length
      : lengthToVisit((object = toObject(object)), callback);
  if (total === $hole) return reduceElements(object, 0, length, 1, callback, total, false);
  for (let i = 0; i < length; i++) {
    const item = $element(object, i);
    if (item !== $hole) total = callback(total, item, i, object);
  }
  return total;
}

export function arrayReduceRight(this: Value, callback: Value, ...rest: Value[]): Value {
  const object = toObject(this);
  const last = lengthToVisit(object, callback) - 1;
  return reduceElements(object, last, -1, -1, callback, initialValue(rest), false);
}

// ---- Finding ----

export const enum Find {
  Value = 0,
  Index = 1,
  Last = 2,
  LastIndex = 3,
}

export function findElement(
  object: Value,
  length: number,
  callback: Value,
  thisArg: Value,
  mode: Find,
): Value {
  requireCallable(callback);
  const step = mode < Find.Last ? 1 : -1;
  const end = mode < Find.Last ? length : -1;
  for (let i = mode < Find.Last ? 0 : length - 1; i !== end; i += step) {
    const item = object[i];
    if ($call(callback, thisArg, item, i, object)) return mode & Find.Index ? i : item;
  }
  return mode & Find.Index ? -1 : undefined;
}

function findInArray(array: Value, callback: Value, thisArg: Value, mode: Find): Value {
  if ($classOf(array) === JS_CLASS_ARRAY) {
    return findElement(array, array.length, callback, thisArg, mode);
  }
  const object = toObject(array);
  return findElement(object, lengthOf(object), callback, thisArg, mode);
}

export function arrayFind(this: Value, callback: Value, thisArg: Value): Value {
  return findInArray(this, callback, thisArg, Find.Value);
}

export function arrayFindIndex(this: Value, callback: Value, thisArg: Value): Value {
  return findInArray(this, callback, thisArg, Find.Index);
}

export function arrayFindLast(this: Value, callback: Value, thisArg: Value): Value {
  return findInArray(this, callback, thisArg, Find.Last);
}

export function arrayFindLastIndex(this: Value, callback: Value, thisArg: Value): Value {
  return findInArray(this, callback, thisArg, Find.LastIndex);
}

export function elementAt(object: Value, length: number, index: Value): Value {
  const position = indexFromEitherEnd(index, length);
  return position >= 0 && position < length ? object[position] : undefined;
}

export function arrayAt(this: Value, index: Value): Value {
  const object = toObject(this);
  return elementAt(object, lengthOf(object), index);
}

export function indexOfElement(object: Value, length: number, wanted: Value, from: Value): number {
  if (length === 0) return -1;
  for (let i = relativeIndex(from, length, 0); i < length; i++) {
    const item = $element(object, i);
    if (item === wanted) return i;
    if (item === $hole) i = endOfGap(object, i, length);
  }
  return -1;
}

export function arrayIndexOf(this: Value, wanted: Value, from: Value): number {
  const object = toObject(this);
  return indexOfElement(object, lengthOf(object), wanted, from);
}

export function lastIndexOfElement(
  object: Value,
  length: number,
  wanted: Value,
  rest: Value[],
): number {
  if (length === 0) return -1;
  const from = rest.length > 0 ? toInteger(rest[0]) : -1;
  for (let i = from < 0 ? from + length : from < length ? from : length - 1; i >= 0; i--) {
    if ($element(object, i) === wanted) return i;
  }
  return -1;
}

export function arrayLastIndexOf(this: Value, wanted: Value, ...rest: Value[]): number {
  const object = toObject(this);
  return lastIndexOfElement(object, lengthOf(object), wanted, rest);
}

export function includesElement(
  object: Value,
  length: number,
  wanted: Value,
  from: Value,
): boolean {
  if (length === 0) return false;
  for (let i = relativeIndex(from, length, 0); i < length; i++) {
    const item = object[i];
    if (item === wanted || (item !== item && wanted !== wanted)) return true;
    if (item === undefined) i = endOfGap(object, i, length);
  }
  return false;
}

export function arrayIncludes(this: Value, wanted: Value, from: Value): boolean {
  const object = toObject(this);
  return includesElement(object, lengthOf(object), wanted, from);
}

// ---- Joining ----

/** The objects that are being joined, as a list of [object, outer]. */
let joining: Value;

/** An object that contains itself joins to nothing the second time, as in other engines. */
export function joinElements(
  object: Value,
  length: number,
  separator: Value,
  localized: boolean,
): string {
  const between = separator === undefined ? "," : $toString(separator);
  const outer = joining;
  for (let link = outer, depth = 1; link !== undefined; link = link[1], depth++) {
    // A run that was stopped or is suspended has left links that are not this run's.
    if (link[0] === object && depth < activeCalls(joinElements)) return "";
  }
  joining = [object, outer];
  try {
    let text = "";
    for (let i = 0; i < length; i++) {
      if (i > 0) text += between;
      const item = object[i];
      if (item === undefined || item === null) continue;
      text += $toString(localized ? item.toLocaleString() : item);
    }
    return text;
  } finally {
    joining = outer;
  }
}

export function arrayJoin(this: Value, separator: Value): string {
  const object = toObject(this);
  return joinElements(object, lengthOf(object), separator, false);
}

export function arrayToLocaleString(this: Value): string {
  const object = toObject(this);
  return joinElements(object, lengthOf(object), ",", true);
}

export function arrayToString(this: Value): Value {
  const object = toObject(this);
  const join = object.join;
  return $call(typeof join === "function" ? join : objectToString, object);
}
