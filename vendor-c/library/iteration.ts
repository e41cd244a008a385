// The iteration protocol, for whatever engine/iteration.c cannot step by itself.
import { getMethod } from "./abstract";

export interface IteratorRecord {
  /** Undefined once the iterator has ended or thrown. */
  iterator: Value;
  next: Value;
}

export function checkIteratorResult(result: Value): Value {
  if (!$isObject(result))
    throwAbout(JS_CLASS_TYPE_ERROR, "iterator result % is not an object", result);
  return result;
}

/** A result's value, or a hole if it is done. */
export function resultValue(result: Value): Value {
  return checkIteratorResult(result).done ? $hole : result.value;
}

export function protocolStep(iterator: Value, next: Value): Value {
  return resultValue($call(next, iterator));
}

/** GetIteratorFromMethod. */
export function iteratorFromMethod(iterable: Value, method: Value): IteratorRecord {
  if (typeof method !== "function") throwAbout(JS_CLASS_TYPE_ERROR, "% is not iterable", iterable);
  const iterator = $call(method, iterable);
  if (!$isObject(iterator))
    throwAbout(JS_CLASS_TYPE_ERROR, "iterator % is not an object", iterator);
  return { iterator, next: iterator.next };
}

/** Gives a record, or the iterator if the engine needs none for it. */
export function iteratorOpen(iterable: Value): Value {
  const record = iteratorFromMethod(iterable, iterable?.[symbolIterator]);
  const iterator = record.iterator;
  return $classOf(iterator) !== JS_CLASS_OBJECT && stepsItself(iterator, record.next)
    ? iterator
    : record;
}

export function iteratorStep(record: IteratorRecord): Value {
  const iterator = record.iterator;
  if (iterator === undefined) return $hole;
  try {
    const result = checkIteratorResult($call(record.next, iterator));
    if (!result.done) return result.value;
  } catch (error) {
    record.iterator = undefined;
    throw error;
  }
  record.iterator = undefined;
  return $hole;
}

/** IteratorClose. It is done `quietly` on the way out with another exception. */
export function closeIterator(iterator: Value, quietly: Value): void {
  try {
    const method = getMethod(iterator, "return");
    if (method !== undefined) checkIteratorResult($call(method, iterator));
  } catch (error) {
    if (!quietly) throw error;
  }
}

export function iteratorClose(record: IteratorRecord, quietly: Value): void {
  const iterator = record.iterator;
  if (iterator === undefined) return;
  record.iterator = undefined;
  closeIterator(iterator, quietly);
}

/** The interpreter made no iterator for this value, but a program has given them a `return`. */
export function closeImpliedIterator(iterable: Value, quietly: Value, method: Value): void {
  closeIterator($call(method, iterable), quietly);
}

/**
 * Passes to yield*'s iterator what its generator was resumed with. Gives a hole if the iterator has
 * no method for that.
 */
export function forwardToIterator(record: IteratorRecord, value: Value, mode: number): Value {
  const iterator = record.iterator;
  if (mode === KN_RUNNING) return $call(record.next, iterator, value);
  const method = getMethod(iterator, mode === KN_RETURNING ? "return" : "throw");
  return method === undefined ? $hole : $call(method, iterator, value);
}

export function throwMissingThrow(): never {
  throw new TypeError("the iterator has no throw method");
}
