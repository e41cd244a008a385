// The iteration protocol, for all but plain arrays, which the interpreter walks itself.
import { getMethod } from "./abstract";
import { generatorNext, generatorStep } from "./generator";
import { stringIteratorNext, stringIteratorStep } from "./string";

export interface IteratorRecord {
  /** Undefined once the iterator has ended or thrown. */
  iterator: Value;
  next: Value;
  /** Gives the iterator's next value, or a hole at the end. */
  step: (iterator: Value, next: Value) => Value;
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

/** A built-in iterator with its own `next` can be stepped without making result objects. */
function chooseStep(iterator: Value, next: Value): IteratorRecord["step"] {
  switch ($classOf(iterator)) {
    case JS_CLASS_ARRAY_ITERATOR:
      if (next === originalArrayNext) return stepArrayIterator;
      break;
    case JS_CLASS_MAP_ITERATOR:
      if (next === originalMapNext) return stepCollectionIterator;
      break;
    case JS_CLASS_SET_ITERATOR:
      if (next === originalSetNext) return stepCollectionIterator;
      break;
    case JS_CLASS_GENERATOR:
      if (next === generatorNext) return generatorStep;
      break;
    case JS_CLASS_STRING_ITERATOR:
      if (next === stringIteratorNext) return stringIteratorStep;
      break;
  }
  return protocolStep;
}

/** GetIteratorFromMethod. */
export function iteratorFromMethod(iterable: Value, method: Value): IteratorRecord {
  if (typeof method !== "function") throwAbout(JS_CLASS_TYPE_ERROR, "% is not iterable", iterable);
  const iterator = $call(method, iterable);
  if (!$isObject(iterator))
    throwAbout(JS_CLASS_TYPE_ERROR, "iterator % is not an object", iterator);
  const next = iterator.next;
  return { iterator, next, step: chooseStep(iterator, next) };
}

export function iteratorOpen(iterable: Value): IteratorRecord {
  return iteratorFromMethod(iterable, iterable?.[symbolIterator]);
}

export function iteratorStep(record: IteratorRecord): Value {
  const iterator = record.iterator;
  if (iterator === undefined) return $hole;
  try {
    const value = record.step(iterator, record.next);
    if (value !== $hole) return value;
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
export function forwardToIterator(
  record: Pick<IteratorRecord, "iterator" | "next">,
  value: Value,
  mode: number,
): Value {
  const iterator = record.iterator;
  if (mode === KN_RUNNING) return $call(record.next, iterator, value);
  const method = getMethod(iterator, mode === KN_RETURNING ? "return" : "throw");
  return method === undefined ? $hole : $call(method, iterator, value);
}

export function throwMissingThrow(): never {
  throw new TypeError("the iterator has no throw method");
}
