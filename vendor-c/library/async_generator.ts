// Async generators. Calls of next, return and throw form a queue, whose head is always being served.
import { asyncIteratorOpen, asyncIteratorReturn, awaitedMode, awaitValue } from "./async";
import { checkIteratorResult, forwardToIterator, throwMissingThrow } from "./iteration";
import { type Job, promiseResult } from "./jobs";
import { rejectPromise, resolvePromise } from "./promise";

const enum AsyncGenerator {
  /** The engine sets this one. Undefined once the body has finished. */
  Coroutine,
  /** The iterator record of a yield* in progress. */
  Delegate,
  /** Undefined while the queue is empty. The head is held by whatever is serving it. */
  LastRequest,
}

/** A stage in serving a request. It gives true if it has answered, and false if it waits. */
type Stage = (request: Request, value: Value, mode: number) => boolean;

/** It is also the job for each await on its behalf. Until its turn, `source` is the value sent. */
interface Request extends Job {
  generator: Value;
  mode: number;
  promise: Value;
  /** What follows the current await. */
  stage: Stage;
  later: Request | undefined;
}

// ---- Stages ----

function waitFor(request: Request, value: Value, stage: Stage): boolean {
  request.stage = stage;
  try {
    awaitValue(request, value);
    return false;
  } catch (error) {
    return stage(request, error, KN_THROWING);
  }
}

function answerWithYield(request: Request, value: Value): boolean {
  resolvePromise(request.promise, { value, done: false });
  return true;
}

function answerWithEnd(request: Request, value: Value, mode: number): boolean {
  if (mode === KN_THROWING) rejectPromise(request.promise, value);
  else resolvePromise(request.promise, { value, done: true });
  return true;
}

function beginRequest(request: Request): boolean {
  const { generator, mode, source } = request;
  const coroutine = $field(generator, AsyncGenerator.Coroutine);
  if (
    coroutine !== undefined &&
    (mode === KN_RUNNING || $coroutineState(coroutine) !== KN_STARTING)
  ) {
    return mode === KN_RETURNING
      ? waitFor(request, source, deliverReturn)
      : deliver(request, source, mode);
  }
  $setField(generator, AsyncGenerator.Coroutine, undefined);
  if (mode === KN_RETURNING) return waitFor(request, source, answerWithEnd);
  return answerWithEnd(request, mode === KN_THROWING ? source : undefined, mode);
}

function deliverReturn(request: Request, value: Value, mode: number): boolean {
  return deliver(request, value, mode === KN_THROWING ? mode : KN_RETURNING);
}

/** Gives what was sent to the iterator of a yield*, or else to the body. */
function deliver(request: Request, value: Value, mode: number): boolean {
  const record = $field(request.generator, AsyncGenerator.Delegate);
  if (record === undefined) return continueBody(request, value, mode);
  let stage = takeDelegateResult;
  request.mode = mode;
  try {
    const result = forwardToIterator(record, value, mode);
    if (result !== $hole) {
      value = result;
    } else if (mode === KN_RETURNING) {
      $setField(request.generator, AsyncGenerator.Delegate, undefined);
      stage = deliverReturn;
    } else {
      value = asyncIteratorReturn(record);
      if (value === $hole) throwMissingThrow();
      stage = refuseThrow;
    }
  } catch (error) {
    return continueBody(request, error, KN_THROWING);
  }
  return waitFor(request, value, stage);
}

function takeDelegateResult(request: Request, result: Value, mode: number): boolean {
  let done, value;
  try {
    if (mode === KN_THROWING) throw result;
    done = checkIteratorResult(result).done;
    value = result.value;
  } catch (error) {
    return continueBody(request, error, KN_THROWING);
  }
  if (!done) return answerWithYield(request, value);
  return continueBody(request, value, request.mode === KN_RETURNING ? KN_RETURNING : KN_RUNNING);
}

/** Follows the closing of an iterator that could not be given an exception. */
function refuseThrow(request: Request, result: Value, mode: number): boolean {
  try {
    if (mode === KN_THROWING) throw result;
    checkIteratorResult(result);
    throwMissingThrow();
  } catch (error) {
    return continueBody(request, error, KN_THROWING);
  }
}

function continueBody(request: Request, value: Value, mode: number): boolean {
  const generator = request.generator;
  const coroutine = $field(generator, AsyncGenerator.Coroutine);
  $setField(generator, AsyncGenerator.Delegate, undefined);
  try {
    value = $resume(coroutine, value, mode);
  } catch (error) {
    $setField(generator, AsyncGenerator.Coroutine, undefined);
    return answerWithEnd(request, error, KN_THROWING);
  }
  const state = $coroutineState(coroutine);
  if (state === KN_AWAITING) return waitFor(request, value, continueBody);
  if (state === KN_YIELDING) return answerWithYield(request, value);
  if (state !== KN_DELEGATING) {
    $setField(generator, AsyncGenerator.Coroutine, undefined);
    return answerWithEnd(request, value, KN_RUNNING);
  }
  try {
    $setField(generator, AsyncGenerator.Delegate, asyncIteratorOpen(value));
  } catch (error) {
    return continueBody(request, error, KN_THROWING);
  }
  return deliver(request, undefined, KN_RUNNING);
}

// ---- The queue ----

/** Drops a request that has been answered, and serves the next ones until one has to wait. */
function serveAfter(answered: Request): void {
  const generator = answered.generator;
  for (let request = answered.later; request !== undefined; request = request.later) {
    if (!beginRequest(request)) return;
  }
  $setField(generator, AsyncGenerator.LastRequest, undefined);
}

function runRequest(this: Request): void {
  const { source, stage } = this;
  const answered = $isObject(source)
    ? stage(this, promiseResult(source), awaitedMode(source))
    : stage(this, source, KN_RUNNING);
  if (answered) serveAfter(this);
}

function sendRequest(generator: Value, value: Value, mode: number): Value {
  const promise = newPromise();
  if ($classOf(generator) !== JS_CLASS_ASYNC_GENERATOR) {
    rejectPromise(promise, new TypeError("the receiver is not an async generator"));
    return promise;
  }
  const request: Request = {
    next: undefined,
    run: runRequest,
    source: value,
    generator,
    mode,
    promise,
    stage: deliver,
    later: undefined,
  };
  const last = $field(generator, AsyncGenerator.LastRequest);
  $setField(generator, AsyncGenerator.LastRequest, request);
  if (last !== undefined) last.later = request;
  else if (beginRequest(request)) serveAfter(request);
  return promise;
}

export function asyncGeneratorNext(this: Value, value: Value): Value {
  return sendRequest(this, value, KN_RUNNING);
}

export function asyncGeneratorReturn(this: Value, value: Value): Value {
  return sendRequest(this, value, KN_RETURNING);
}

export function asyncGeneratorThrow(this: Value, value: Value): Value {
  return sendRequest(this, value, KN_THROWING);
}
