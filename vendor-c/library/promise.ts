// Promise. jobs.ts keeps a promise's state and the queue.
import {
  prototypeFor,
  requireCallable,
  requireClass,
  requireConstructor,
  requireObject,
  speciesConstructor,
} from "./abstract";
import { newAggregateError } from "./error";
import {
  enqueueJobs,
  type Job,
  promiseResult,
  promiseState,
  settlePromise,
  subscribe,
} from "./jobs";

type Capability = [promise: Value, resolve: Value, reject: Value];

interface Reaction extends Job {
  onFulfilled: Value;
  onRejected: Value;
  /** A Capability, or just the promise if no program can see its resolving functions. */
  target: Value;
}

/** The job that makes `target` follow a thenable, its source. */
interface Adoption extends Job {
  method: Value;
  target: Value;
}

// ---- Resolving ----

export function rejectPromise(promise: Value, reason: Value): void {
  settlePromise(promise, JS_PROMISE_REJECTED, reason);
}

export function resolvePromise(promise: Value, value: Value): void {
  if ($isObject(value)) {
    try {
      if (value === promise) throw new TypeError("a promise cannot be resolved with itself");
      const method = value.then;
      if (typeof method === "function") {
        const job = { next: undefined, run: runAdoption, source: value, method, target: promise };
        return enqueueJobs(job, job);
      }
    } catch (error) {
      return rejectPromise(promise, error);
    }
  }
  settlePromise(promise, JS_PROMISE_FULFILLED, value);
}

/** CreateResolvingFunctions. They let go of the promise at the first call of either. */
function resolvingFunctions(unresolved: Value): Capability {
  return [
    unresolved,
    (value: Value) => {
      const promise = unresolved;
      unresolved = undefined;
      if (promise !== undefined) resolvePromise(promise, value);
    },
    (reason: Value) => {
      const promise = unresolved;
      unresolved = undefined;
      if (promise !== undefined) rejectPromise(promise, reason);
    },
  ];
}

/** Calls an executor, or a thenable's `then`, with the resolving functions of a promise. */
function execute(executor: Value, receiver: Value, promise: Value): void {
  const capability = resolvingFunctions(promise);
  try {
    $call(executor, receiver, capability[1], capability[2]);
  } catch (error) {
    $call(capability[2], undefined, error);
  }
}

function runAdoption(this: Adoption): void {
  const { source, method, target } = this;
  if (method !== promiseThen || $classOf(source) !== JS_CLASS_PROMISE)
    return execute(method, source, target);
  try {
    // With the original `then` and constructor, nothing could see the functions or the new promise.
    const species = speciesConstructor(source, Promise);
    if (species === Promise) return react(source, undefined, undefined, target);
    const capability = resolvingFunctions(target);
    react(source, capability[1], capability[2], capabilityOf(species));
  } catch (error) {
    rejectPromise(target, error);
  }
}

export function newPromiseCapability(): Capability {
  return resolvingFunctions(newPromise());
}

/** NewPromiseCapability. */
function capabilityOf(constructor: Value): Capability {
  if (constructor === Promise) return newPromiseCapability();
  let resolve: Value, reject: Value;
  const promise = new (requireConstructor(constructor))((newResolve: Value, newReject: Value) => {
    if (resolve !== undefined || reject !== undefined)
      throw new TypeError("the executor has already been called");
    resolve = newResolve;
    reject = newReject;
  });
  return [promise, requireCallable(resolve), requireCallable(reject)];
}

export function constructPromise(executor: Value): Value {
  const newTarget: Value = new.target;
  if (newTarget === undefined) throw new TypeError("Promise must be called with new");
  requireCallable(executor);
  const promise = newPromise(newTarget === Promise ? undefined : prototypeFor(newTarget));
  execute(executor, undefined, promise);
  return promise;
}

/** PromiseResolve. */
export function toPromise(constructor: Value, value: Value): Value {
  if ($classOf(value) === JS_CLASS_PROMISE && value.constructor === constructor) return value;
  if (constructor === Promise) {
    const promise = newPromise();
    resolvePromise(promise, value);
    return promise;
  }
  const capability = capabilityOf(constructor);
  $call(capability[1], undefined, value);
  return capability[0];
}

export function promiseResolve(this: Value, value: Value): Value {
  return toPromise(this === Promise ? this : requireObject(this), value);
}

export function promiseReject(this: Value, reason: Value): Value {
  const capability = capabilityOf(this);
  $call(capability[2], undefined, reason);
  return capability[0];
}

// ---- Reactions ----

function runReaction(this: Reaction): void {
  const { source, target } = this;
  let fulfilled = promiseState(source) === JS_PROMISE_FULFILLED;
  let value = promiseResult(source);
  const handler = fulfilled ? this.onFulfilled : this.onRejected;
  if (typeof handler === "function") {
    try {
      value = handler(value);
      fulfilled = true;
    } catch (error) {
      value = error;
      fulfilled = false;
    }
  }
  if ($classOf(target) !== JS_CLASS_PROMISE) $call(target[fulfilled ? 1 : 2], undefined, value);
  else if (fulfilled) resolvePromise(target, value);
  else rejectPromise(target, value);
}

/** PerformPromiseThen. */
export function react(source: Value, onFulfilled: Value, onRejected: Value, target: Value): void {
  const reaction: Reaction = {
    next: undefined,
    run: runReaction,
    source,
    onFulfilled,
    onRejected,
    target,
  };
  subscribe(source, reaction);
}

export function promiseThen(this: Value, onFulfilled: Value, onRejected: Value): Value {
  if ($classOf(this) !== JS_CLASS_PROMISE) requireClass(this, JS_CLASS_PROMISE, "Promise");
  const species = speciesConstructor(this, Promise);
  const target = species === Promise ? newPromise() : capabilityOf(species);
  react(this, onFulfilled, onRejected, target);
  return species === Promise ? target : target[0];
}

export function promiseCatch(this: Value, onRejected: Value): Value {
  return this.then(undefined, onRejected);
}

export function promiseFinally(this: Value, onFinally: Value): Value {
  const species = speciesConstructor(requireObject(this), Promise);
  if (typeof onFinally !== "function") return this.then(onFinally, onFinally);
  return this.then(
    (value: Value) => toPromise(species, onFinally()).then(() => value),
    (reason: Value) =>
      toPromise(species, onFinally()).then(() => {
        throw reason;
      }),
  );
}

// ---- Combinators ----

/** Which outcomes a combinator collects. Any other settles its promise at once. */
const enum Collect {
  Nothing,
  Values,
  Reasons,
  Both,
}

interface Combination {
  collect: Collect;
  capability: Capability;
  /** The combination itself stands in for each promise that has yet to report. */
  results: Value[];
  /** How many those are, and one more until the iteration has ended. */
  remaining: number;
}

function collector(combination: Combination, index: number, fulfilled: boolean): Value {
  return (value: Value) => {
    const { collect, capability, results } = combination;
    if (combination.remaining === 0 || results[index] !== combination) return undefined;
    if (collect === Collect.Both) {
      value = fulfilled ? { status: "fulfilled", value } : { status: "rejected", reason: value };
    }
    results[index] = value;
    if (--combination.remaining > 0) return undefined;
    if (collect === Collect.Reasons)
      return $call(capability[2], undefined, newAggregateError(results));
    return $call(capability[1], undefined, results);
  };
}

function combine(constructor: Value, iterable: Value, collect: Collect): Value {
  const capability = capabilityOf(constructor);
  try {
    const resolve = requireCallable(constructor.resolve);
    const results: Value[] = [];
    const combination = { collect, capability, results, remaining: 1 };
    for (const item of iterable) {
      const promise = $call(resolve, constructor, item);
      const index = results.length;
      $append(results, combination);
      combination.remaining++;
      promise.then(
        collect & Collect.Values ? collector(combination, index, true) : capability[1],
        collect & Collect.Reasons ? collector(combination, index, false) : capability[2],
      );
    }
    if (--combination.remaining === 0) {
      if (collect === Collect.Reasons) throw newAggregateError(results);
      if (collect !== Collect.Nothing) $call(capability[1], undefined, results);
    }
  } catch (error) {
    $call(capability[2], undefined, error);
  }
  return capability[0];
}

export function promiseAll(this: Value, iterable: Value): Value {
  return combine(this, iterable, Collect.Values);
}

export function promiseAllSettled(this: Value, iterable: Value): Value {
  return combine(this, iterable, Collect.Both);
}

export function promiseAny(this: Value, iterable: Value): Value {
  return combine(this, iterable, Collect.Reasons);
}

export function promiseRace(this: Value, iterable: Value): Value {
  return combine(this, iterable, Collect.Nothing);
}
