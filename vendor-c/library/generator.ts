// yield* over anything but a suspended generator. engine/generator.c has the rest of generators.
import {
  checkIteratorResult,
  closeIterator,
  forwardToIterator,
  iteratorFromMethod,
  throwMissingThrow,
} from "./iteration";

/**
 * Gives the iterator's result while the delegation goes on. At its end, gives the value with which
 * the body resumes, and leaves the state for that in the delegate's place.
 */
export function continueDelegation(generator: Value, value: Value, mode: number): Value {
  let record = $field(generator, KN_GENERATOR_DELEGATE);
  if (record === null) {
    record = iteratorFromMethod(value, value?.[symbolIterator]);
    const direct =
      record.next === originalGeneratorNext && $classOf(record.iterator) === JS_CLASS_GENERATOR;
    $setField(generator, KN_GENERATOR_DELEGATE, direct ? record.iterator : record);
    value = undefined;
  } else if ($classOf(record) === JS_CLASS_GENERATOR) {
    record = { iterator: record, next: originalGeneratorNext };
  }
  const result = forwardToIterator(record, value, mode);
  if (result !== $hole) {
    if (!checkIteratorResult(result).done) return result;
    value = result.value;
    if (mode === KN_THROWING) mode = KN_RUNNING;
  } else if (mode === KN_THROWING) {
    closeIterator(record.iterator, false);
    throwMissingThrow();
  }
  $setField(generator, KN_GENERATOR_DELEGATE, mode);
  return value;
}
