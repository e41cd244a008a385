// An app's side of the event loop: its timers, and the turn that the scheduler calls.
import { requireCallable } from "./abstract";
import { enqueueJobs, type Job, runJobs } from "./jobs";
import { resolvePromise } from "./promise";

export interface Timer {
  due: number;
  /** Of two timers that are due together, the one that was armed first runs first. */
  order: number;
  /** Its place in the queue, or -1 while it runs. */
  index: number;
  id: number;
  /** 0 unless it repeats, and -1 if it is weak. */
  period: number;
  callback: Value;
  args: Value[] | undefined;
}

interface Loop {
  /** A binary heap: no timer is due before its parent. */
  queue: Timer[];
  byId: Value;
  /** Numbers both ids and orders. */
  count: number;
  /** How many timers of the queue are weak. */
  weak: number;
  /** The promise of the next signal, while something awaits one. */
  signal: Value;
}

/** Made on first use. */
let loop: Loop | undefined;

function needLoop(): Loop {
  return (loop ??= { queue: [], byId: new Map(), count: 0, weak: 0, signal: undefined });
}

function precedes(first: Timer, second: Timer): boolean {
  return first.due === second.due ? first.order < second.order : first.due < second.due;
}

/** Fills the gap at `index` with a timer, moved up or down to where it belongs. */
function placeTimer(queue: Timer[], timer: Timer, index: number): void {
  for (;;) {
    let other = (index - 1) >> 1;
    if (index === 0 || !precedes(timer, queue[other])) {
      other = index * 2 + 1;
      if (other + 1 < queue.length && precedes(queue[other + 1], queue[other])) other++;
      if (other >= queue.length || !precedes(queue[other], timer)) break;
    }
    (queue[index] = queue[other]).index = index;
    queue[(index = other)] = timer;
  }
  (queue[index] = timer).index = index;
}

function armTimer(queue: Timer[], timer: Timer): void {
  $append(queue, timer);
  placeTimer(queue, timer, queue.length - 1);
}

function disarmTimer(queue: Timer[], timer: Timer): void {
  if (timer.index < 0) return;
  const last = queue[queue.length - 1];
  queue.length--;
  if (last !== timer) placeTimer(queue, last, timer.index);
  timer.index = -1;
}

function startTimer(callback: Value, delay: Value, args: Value[], repeats: boolean): number {
  requireCallable(callback);
  delay = +delay;
  delay = delay >= 1 && delay <= 0x7fffffff ? delay | 0 : 1;
  const due = loopClock(true) + delay;
  const state = needLoop();
  const id = ++state.count;
  const timer = {
    due,
    order: id,
    index: -1,
    id,
    period: repeats ? delay : 0,
    callback,
    args: args.length > 0 ? args : undefined,
  };
  // If the heap fills between these two, the timer never fires.
  $call(timerMapSet, state.byId, id, timer);
  armTimer(state.queue, timer);
  return id;
}

export function startTimeout(callback: Value, delay: Value, ...args: Value[]): number {
  return startTimer(callback, delay, args, false);
}

export function startInterval(callback: Value, delay: Value, ...args: Value[]): number {
  return startTimer(callback, delay, args, true);
}

export function cancelTimeout(id: Value): void {
  if (loop === undefined) return;
  const timer = $call(timerMapGet, loop.byId, typeof id === "string" ? +id : id);
  if (timer === undefined) return;
  timer.period = 0;
  disarmTimer(loop.queue, timer);
  $call(timerMapDelete, loop.byId, timer.id);
}

export function cancelInterval(id: Value): void {
  cancelTimeout(id);
}

/** A time-out for the library, at a time of loopClock. It does not keep the app from finishing. */
export function startWeakTimer(callback: Value, due: number, argument: Value): Timer {
  const state = needLoop();
  const timer = { due, order: ++state.count, index: -1, id: 0, period: -1, callback, args: [argument] };
  armTimer(state.queue, timer);
  state.weak++;
  return timer;
}

export function cancelWeakTimer(timer: Timer | undefined): void {
  if (timer === undefined || timer.index < 0) return;
  disarmTimer(loop!.queue, timer);
  loop!.weak--;
}

function runTimers(state: Loop): void {
  const queue = state.queue;
  const now = loopClock(false);
  while (queue.length > 0 && queue[0].due <= now) {
    const timer = queue[0];
    disarmTimer(queue, timer);
    if (timer.period < 0) state.weak--;
    applyArray(timer.callback, undefined, timer.args ?? []);
    if (timer.period === 0) {
      cancelTimeout(timer.id);
    } else if (timer.period > 0) {
      // An interval does not drift, and does not make up for what it has missed.
      timer.due = (timer.due + timer.period > now ? timer.due : now) + timer.period;
      timer.order = ++state.count;
      armTimer(queue, timer);
    }
    runJobs();
  }
  wakeAt(queue.length > 0 ? queue[0].due : undefined, queue.length === state.weak);
}

/** A promise that something may have come from outside: look again, and await again if not. */
export function nextSignal(reason: number): Value {
  const signal = (needLoop().signal ??= newPromise());
  awaitSignal(reason);
  return signal;
}

function runQueuedCall(this: Job & { argument: Value }): void {
  $call(this.source, undefined, this.argument);
}

export function queueCall(source: Value, argument: Value): void {
  const job = { next: undefined, run: runQueuedCall, source, argument };
  enqueueJobs(job, job);
}

/** Runs the jobs, and then each timer that is due with the jobs that it queues. */
export function runTurn(signalled: boolean): void {
  if (signalled && loop?.signal !== undefined) {
    resolvePromise(loop.signal, undefined);
    loop.signal = undefined;
  }
  runJobs();
  if (loop !== undefined) runTimers(loop);
}
