// Generator objects, which drive a coroutine and run its yield* for it.
import { prototypeFor, requireClass } from "./abstract";
import {
  checkIteratorResult,
  closeIterator,
  forwardToIterator,
  iteratorOpen,
  resultValue,
  throwMissingThrow,
} from "./iteration";

const enum Generator {
  /** Undefined once the generator has finished. */
  Coroutine,
  /** The iterator record of a suspended yield*, or null while that iterator runs. */
  Delegate,
}

export function startGenerator(coroutine: Coroutine, callee: Value): Value {
  const generator = newInstance(JS_CLASS_GENERATOR, prototypeFor(callee));
  $setField(generator, Generator.Coroutine, coroutine);
  return generator;
}

/** Runs the body of a generator of either kind, and lets go of its frame if it throws. */
export function runGeneratorBody(
  generator: Value,
  coroutine: Coroutine,
  value: Value,
  mode: number,
): Value {
  try {
    return $resume(coroutine, value, mode);
  } catch (error) {
    $setField(generator, Generator.Coroutine, undefined);
    throw error;
  }
}

/**
 * The result for a body that has stopped with `value`. If it is in the middle of a yield*, `value`
 * and `mode` are instead what the caller sent.
 */
function generatorResult(
  generator: Value,
  coroutine: Coroutine,
  value: Value,
  mode: number,
): Value {
  while ($coroutineState(coroutine) === KN_DELEGATING) {
    let record = $field(generator, Generator.Delegate);
    $setField(generator, Generator.Delegate, null);
    try {
      if (record === undefined) {
        record = iteratorOpen(value);
        value = undefined;
        mode = KN_RUNNING;
      }
      const result = forwardToIterator(record, value, mode);
      if (result !== $hole) {
        if (!checkIteratorResult(result).done) {
          $setField(generator, Generator.Delegate, record);
          return result;
        }
        value = result.value;
        if (mode === KN_THROWING) mode = KN_RUNNING;
      } else if (mode === KN_THROWING) {
        closeIterator(record.iterator, false);
        throwMissingThrow();
      }
    } catch (error) {
      value = error;
      mode = KN_THROWING;
    }
    $setField(generator, Generator.Delegate, undefined);
    value = runGeneratorBody(generator, coroutine, value, mode);
  }
  const done = $coroutineState(coroutine) !== KN_YIELDING;
  if (done) $setField(generator, Generator.Coroutine, undefined);
  return { value, done };
}

function resumeGenerator(generator: Value, value: Value, mode: number): Value {
  const coroutine = $field(
    requireClass(generator, JS_CLASS_GENERATOR, "Generator"),
    Generator.Coroutine,
  );
  if (coroutine !== undefined) {
    const state = $coroutineState(coroutine);
    if (state < KN_STARTING || $field(generator, Generator.Delegate) === null) {
      throw new TypeError("the generator is already running");
    }
    if (state !== KN_STARTING || mode === KN_RUNNING) {
      if (state !== KN_DELEGATING) value = runGeneratorBody(generator, coroutine, value, mode);
      return generatorResult(generator, coroutine, value, mode);
    }
    $setField(generator, Generator.Coroutine, undefined);
  }
  if (mode === KN_THROWING) throw value;
  return { value: mode === KN_RETURNING ? value : undefined, done: true };
}

export function generatorNext(this: Value, value: Value): Value {
  return resumeGenerator(this, value, KN_RUNNING);
}

export function generatorReturn(this: Value, value: Value): Value {
  return resumeGenerator(this, value, KN_RETURNING);
}

export function generatorThrow(this: Value, value: Value): Value {
  return resumeGenerator(this, value, KN_THROWING);
}

/** next() for a loop: gives the value or a hole, and between two yields makes no result object. */
export function generatorStep(generator: Value): Value {
  const coroutine = $field(generator, Generator.Coroutine);
  if (coroutine === undefined || $coroutineState(coroutine) !== KN_YIELDING) {
    return resultValue(resumeGenerator(generator, undefined, KN_RUNNING));
  }
  const value = runGeneratorBody(generator, coroutine, undefined, KN_RUNNING);
  if ($coroutineState(coroutine) === KN_YIELDING) return value;
  return resultValue(generatorResult(generator, coroutine, value, KN_RUNNING));
}
