// AbortController and AbortSignal.
//
// A signal from `timeout` or `any` is tied to its timer or its sources only while something listens to
// it. Otherwise nothing refers to it, and it works out its state when asked. So a loop that makes one
// for each request does not fill a small heap.
import { domException, newBranded, stateOf } from "./branded";
import { constructEventTarget, fireEvent, hasListeners, targetAddListener, targetRemoveListener, type TargetState } from "./events";
import { cancelWeakTimer, startWeakTimer } from "./loop";

interface SignalState extends TargetState {
  signal: Value;
  /** Undefined until it aborts. */
  reason: Value;
  handler: Value;
  /** A Set of the library's functions that wait for the reason, and of the states that follow this one. */
  watchers: Value;
  /** For `any`, the signals that it follows. None of them follows others. */
  sources: SignalState[] | undefined;
  /** For `timeout`, when it is due. */
  due: number | undefined;
  /** While it is tied: its timer, or true. */
  tie: Value;
  /** When a controller aborted it, and how many had aborted by then. */
  time: number;
  order: number;
}

export function constructAbortSignal(): Value {
  throw new TypeError(new.target ? "an AbortSignal comes from an AbortController" : "AbortSignal is a class");
}

export function newSignal(): Value {
  const state: SignalState = {
    lists: undefined, added: 0, signal: undefined, reason: undefined, handler: null, watchers: undefined, sources: undefined,
    due: undefined, tie: undefined, time: 0, order: 0,
  };
  return (state.signal = newBranded(constructAbortSignal, constructEventTarget, state));
}

function isSignalState(state: TargetState): state is SignalState {
  return ownAttributes(state, "reason") >= 0;
}

export function signalState(signal: Value): SignalState {
  if ($classOf(signal) !== JS_CLASS_BRANDED || $field(signal, 0) !== constructEventTarget || !isSignalState($field(signal, 1))) {
    throwAbout(JS_CLASS_TYPE_ERROR, "% is not an instance of AbortSignal", signal);
  }
  return $field(signal, 1);
}

function timeoutReason(): Value {
  return domException("TimeoutError", "The operation was aborted due to timeout");
}

function abortedBefore(first: SignalState, second: SignalState): boolean {
  if (first.due === undefined && second.due === undefined) return first.order < second.order;
  return (first.due ?? first.time) < (second.due ?? second.time);
}

function currentReason(state: SignalState): Value {
  if (state.reason !== undefined || state.tie !== undefined) return state.reason;
  if (state.due !== undefined && loopClock(false) >= state.due) return (state.reason = timeoutReason());
  let first: SignalState | undefined;
  for (let i = 0; state.sources && i < state.sources.length; i++) {
    const source = state.sources[i];
    if (currentReason(source) !== undefined && (first === undefined || abortedBefore(source, first))) first = source;
  }
  return (state.reason = first?.reason);
}

/** Undefined if there is no signal, or it has not aborted. */
export function abortReason(signal: Value): Value {
  return signal && currentReason($field(signal, 1));
}

function expire(state: SignalState): void {
  abortSignal(state.signal, timeoutReason());
}

/** Ties or unties a signal, as its listeners and watchers require. */
function updateTie(state: SignalState): void {
  const { sources = [], due, tie } = state;
  for (let i = 0; i < sources.length; i++) if (sources[i].reason !== undefined) currentReason(state);
  const wanted = state.reason === undefined && (state.watchers !== undefined || hasListeners(state, "abort"));
  if (wanted === (tie !== undefined)) return;
  if (due !== undefined && !wanted) cancelWeakTimer(tie);
  state.tie = !wanted ? undefined : due === undefined ? true : startWeakTimer(expire, due, state);
  for (let i = 0; i < sources.length; i++) (wanted ? watchSignal : unwatchSignal)(sources[i].signal, state);
}

export function listenersChanged(state: TargetState): void {
  if (isSignalState(state)) updateTie(state);
}

/** Has a function called with the reason, before any listener. The signal must not have aborted. */
export function watchSignal(signal: Value, watcher: Value): void {
  const state: SignalState = $field(signal, 1);
  $call(originalSetAdd, (state.watchers ??= new Set()), watcher);
  updateTie(state);
}

export function unwatchSignal(signal: Value, watcher: Value): void {
  const state: SignalState = $field(signal, 1);
  if (state.watchers === undefined) return;
  $call(originalSetDelete, state.watchers, watcher);
  if (nextEntry(openCollection(state.watchers, JS_CLASS_SET)) === $hole) state.watchers = undefined;
  updateTie(state);
}

export function abortSignal(signal: Value, reason: Value): void {
  const state = signalState(signal);
  if (state.reason !== undefined) return;
  state.reason = reason = reason === undefined ? domException("AbortError", "This operation was aborted") : reason;
  state.time = monotonicTime();
  state.order = ++signalCounter.count;
  // Every follower has aborted before any listener runs.
  const aborted = [state];
  if (state.watchers) {
    $call(originalSetForEach, state.watchers, (watcher: Value) => {
      if (typeof watcher === "function") return;
      watcher.reason = reason;
      $append(aborted, watcher);
    });
  }
  for (let i = 0; i < aborted.length; i++) {
    const watchers = aborted[i].watchers;
    aborted[i].watchers = undefined;
    updateTie(aborted[i]);
    if (watchers) $call(originalSetForEach, watchers, (watcher: Value) => typeof watcher === "function" && watcher(reason));
    fireEvent(aborted[i].signal, "abort");
  }
}

export function signalAborted(this: Value): boolean {
  return currentReason(signalState(this)) !== undefined;
}

export function signalReason(this: Value): Value {
  return currentReason(signalState(this));
}

export function signalThrowIfAborted(this: Value): void {
  const reason = currentReason(signalState(this));
  if (reason !== undefined) throw reason;
}

export function signalGetHandler(this: Value): Value {
  return signalState(this).handler;
}

function callHandler(this: Value, event: Value): void {
  $call(signalState(this).handler, this, event);
}

export function signalSetHandler(this: Value, handler: Value): void {
  const callable = typeof handler === "function";
  signalState(this).handler = callable ? handler : null;
  $call(callable ? targetAddListener : targetRemoveListener, this, "abort", callHandler);
}

export function signalAbort(reason: Value): Value {
  const signal = newSignal();
  abortSignal(signal, reason);
  return signal;
}

export function signalTimeout(delay: Value): Value {
  if (typeof delay !== "number" || !(delay >= 0 && delay <= 0xffffffff)) throwAbout(JS_CLASS_RANGE_ERROR, "% is not a valid delay", delay);
  const signal = newSignal();
  signalState(signal).due = loopClock(true) + (delay >>> 0 || 1);
  return signal;
}

export function signalAny(signals: Value): Value {
  const sources: SignalState[] = [];
  for (const signal of signals) {
    const state = signalState(signal);
    if (currentReason(state) !== undefined) return signalAbort(state.reason);
    const roots = state.sources ?? [state];
    for (let i = 0; i < roots.length; i++) $append(sources, roots[i]);
  }
  const follower = newSignal();
  signalState(follower).sources = sources;
  return follower;
}

export function constructAbortController(): Value {
  return newBranded(new.target, constructAbortController, newSignal());
}

export function controllerSignal(this: Value): Value {
  return stateOf(this, constructAbortController);
}

export function controllerAbort(this: Value, reason: Value): void {
  abortSignal(stateOf(this, constructAbortController), reason);
}
