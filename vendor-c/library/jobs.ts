// The job queue, and the state of promises.
//
// Whatever waits for a promise is already a job, in a list on that promise. Settling the promise
// moves the whole list to the end of the queue, and allocates nothing.
import { requireCallable } from "./abstract";

export interface Job {
  next: Job | undefined;
  run(): void;
  /** The promise that the job waits for. An await of a primitive has that value here. */
  source: Value;
}

const enum Pending {
  FirstJob = 1,
  LastJob,
}

const enum Settled {
  State,
  Result,
  /** Its Rejection, for as long as nothing has handled it. */
  Unhandled,
}

/** A member of the ring of rejected promises that have no handler. */
interface Rejection {
  promise: Value;
  older: Rejection;
  newer: Rejection;
}

let firstJob: Job | undefined;
let lastJob: Job | undefined;
let oldestRejection: Rejection | undefined;

export function promiseState(promise: Value): number {
  return $field(promise, Settled.State);
}

export function promiseResult(promise: Value): Value {
  return $field(promise, Settled.Result);
}

/** Queues a list of jobs, which may be of one. */
export function enqueueJobs(first: Job, last: Job): void {
  if (firstJob === undefined) firstJob = first;
  else lastJob!.next = first;
  lastJob = last;
}

function noteRejection(promise: Value): void {
  const rejection: Value = { promise, older: undefined, newer: undefined };
  const oldest = (oldestRejection ??= rejection);
  const newest = oldest.older ?? rejection;
  rejection.older = newest;
  rejection.newer = oldest;
  newest.newer = oldest.older = rejection;
  $setField(promise, Settled.Unhandled, rejection);
}

function forgetRejection(rejection: Rejection): void {
  const { older, newer } = rejection;
  older.newer = newer;
  newer.older = older;
  if (rejection === oldestRejection) oldestRejection = newer === rejection ? undefined : newer;
  $setField(rejection.promise, Settled.Unhandled, undefined);
}

export function settlePromise(promise: Value, state: number, result: Value): void {
  const first = $field(promise, Pending.FirstJob);
  if (first !== undefined) {
    enqueueJobs(first, $field(promise, Pending.LastJob));
    $setField(promise, Settled.Unhandled, undefined);
  } else if (state === JS_PROMISE_REJECTED) {
    noteRejection(promise);
  }
  $setField(promise, Settled.State, state);
  $setField(promise, Settled.Result, result);
}

/** Has a job run once a promise, its source, is settled. */
export function subscribe(promise: Value, job: Job): void {
  const last = $field(promise, Pending.LastJob);
  if (promiseState(promise) === JS_PROMISE_PENDING) {
    if (last === undefined) $setField(promise, Pending.FirstJob, job);
    else last.next = job;
    $setField(promise, Pending.LastJob, job);
    return;
  }
  const rejection = $field(promise, Settled.Unhandled);
  if (rejection !== undefined) forgetRejection(rejection);
  enqueueJobs(job, job);
}

function runMicrotask(this: Job): void {
  $call(this.source, undefined);
}

export function queueCallback(callback: Value): void {
  const job = { next: undefined, run: runMicrotask, source: requireCallable(callback) };
  enqueueJobs(job, job);
}

/** Empties the queue, then throws the oldest rejection that nothing has handled. */
export function runJobs(): void {
  for (let job = firstJob; job !== undefined; job = firstJob) {
    firstJob = job.next;
    job.run();
  }
  lastJob = undefined;
  const rejection = oldestRejection;
  if (rejection === undefined) return;
  forgetRejection(rejection);
  throw promiseResult(rejection.promise);
}
