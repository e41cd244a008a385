// await, async functions, and the iterators of `for await`.
import { getMethod, iteratorResult } from "./abstract";
import {
  checkIteratorResult,
  closeIterator,
  iteratorFromMethod,
  type IteratorRecord,
  resultValue,
  throwMissingThrow,
} from "./iteration";
import { enqueueJobs, type Job, promiseResult, promiseState, subscribe } from "./jobs";
import { react, rejectPromise, resolvePromise, toPromise } from "./promise";

/** A call of an async function. It is its own job at every await, which so allocates nothing. */
interface Task extends Job {
  coroutine: Coroutine;
  promise: Value;
}

/** Has a job run when `value` is ready. Throws if reading a promise's constructor does. */
export function awaitValue(job: Job, value: Value): void {
  job.next = undefined;
  if ($isObject(value)) {
    subscribe((job.source = toPromise(Promise, value)), job);
  } else {
    job.source = value;
    enqueueJobs(job, job);
  }
}

/** How to resume a coroutine that has awaited a promise. */
export function awaitedMode(promise: Value): number {
  return promiseState(promise) === JS_PROMISE_REJECTED ? KN_THROWING : KN_RUNNING;
}

function runTask(this: Task): void {
  const { coroutine, source } = this;
  let mode = KN_RUNNING;
  let value = source;
  if ($isObject(source)) {
    mode = awaitedMode(source);
    value = promiseResult(source);
  }
  // The function may drop a large result long before its next await.
  this.source = undefined;
  for (;;) {
    try {
      value = $resume(coroutine, value, mode);
    } catch (error) {
      return rejectPromise(this.promise, error);
    }
    if ($coroutineState(coroutine) !== KN_AWAITING) return resolvePromise(this.promise, value);
    try {
      return awaitValue(this, value);
    } catch (error) {
      value = error;
      mode = KN_THROWING;
    }
  }
}

export function startAsync(coroutine: Coroutine): Value {
  const promise = newPromise();
  const task: Task = { next: undefined, run: runTask, source: undefined, coroutine, promise };
  task.run();
  return promise;
}

// ---- Async iteration of a synchronous iterator ----

/** No program can reach one, so it needs no prototype of its own. */
interface SyncAdapter {
  record: IteratorRecord;
}

function adaptStep(record: IteratorRecord, args: Value[], mode: number): Value {
  const promise = newPromise();
  const iterator = record.iterator;
  let closeOnFailure = false;
  try {
    const method =
      mode === KN_RUNNING
        ? record.next
        : getMethod(iterator, mode === KN_RETURNING ? "return" : "throw");
    if (method === undefined && mode === KN_RETURNING) {
      resolvePromise(promise, iteratorResult(args.length > 0 ? args[0] : undefined, true));
      return promise;
    }
    if (method === undefined && mode === KN_THROWING) {
      closeIterator(iterator, false);
      throwMissingThrow();
    }
    const result = checkIteratorResult(applyArray(method, iterator, args));
    const done = !!result.done;
    const value = result.value;
    closeOnFailure = !done && mode !== KN_RETURNING;
    const onRejected = (reason: Value) => {
      closeIterator(iterator, true);
      throw reason;
    };
    react(
      toPromise(Promise, value),
      (ready: Value) => iteratorResult(ready, done),
      closeOnFailure && onRejected,
      promise,
    );
  } catch (error) {
    if (closeOnFailure) closeIterator(iterator, true);
    rejectPromise(promise, error);
  }
  return promise;
}

function adapterNext(this: SyncAdapter, ...args: Value[]): Value {
  return adaptStep(this.record, args, KN_RUNNING);
}

function adapterReturn(this: SyncAdapter, ...args: Value[]): Value {
  return adaptStep(this.record, args, KN_RETURNING);
}

function adapterThrow(this: SyncAdapter, ...args: Value[]): Value {
  return adaptStep(this.record, args, KN_THROWING);
}

// ---- for await ----

export function asyncIteratorOpen(iterable: Value): IteratorRecord {
  const method = iterable?.[symbolAsyncIterator];
  if (method !== undefined && method !== null) return iteratorFromMethod(iterable, method);
  const iterator = {
    record: iteratorFromMethod(iterable, iterable?.[symbolIterator]),
    return: adapterReturn,
    throw: adapterThrow,
  };
  return { iterator, next: adapterNext };
}

export function asyncIteratorNext(record: IteratorRecord): Value {
  return $call(record.next, record.iterator);
}

export function asyncIteratorValue(result: Value): Value {
  return resultValue(result);
}

export function asyncIteratorReturn(record: IteratorRecord): Value {
  const method = getMethod(record.iterator, "return");
  return method === undefined ? $hole : $call(method, record.iterator);
}
