// Event, CustomEvent, EventTarget, AbortController and AbortSignal. There is no tree of targets, so
// an event only ever has the phase "at target".
import { requireObject } from "./abstract";
import { domException, newBranded, stateOf } from "./branded";
import { queueCallback } from "./jobs";

const enum Flag {
  Bubbles = 1,
  Cancelable = 2,
  Composed = 4,
  Prevented = 8,
  Stopped = 16,
  StoppedAtOnce = 32,
  InPassiveListener = 64,
  Trusted = 128,
}

interface EventState {
  type: string;
  flags: number;
  timeStamp: number;
  target: Value;
  currentTarget: Value;
  detail: Value;
}

interface Listener {
  once: boolean;
  passive: boolean;
  /** Listeners that are added during a dispatch have later numbers, and wait for the next. */
  number: number;
  /** What removes it when its signal aborts. */
  signal: TargetState | undefined;
  remove: (() => void) | undefined;
}

interface TargetState {
  /** By listKey, a Map from callback to Listener. */
  lists: Value;
  added: number;
}

interface SignalState extends TargetState {
  /** Undefined until it aborts. */
  reason: Value;
  handler: Value;
  /** Sets of the functions that remove listeners, and of the signals that AbortSignal.any made. */
  removers: Value;
  followers: Value;
  /** For a follower, the signals that it follows. */
  sources: Value[] | undefined;
}

// ---- Event ----

function makeEvent(newTarget: Value, type: Value, options: Value): Value {
  if (type === undefined) throw new TypeError("an event needs a type");
  const state: EventState = {
    type: $toString(type),
    flags: (options?.bubbles ? Flag.Bubbles : 0) | (options?.cancelable ? Flag.Cancelable : 0) | (options?.composed ? Flag.Composed : 0),
    timeStamp: monotonicTime(),
    target: null,
    currentTarget: null,
    detail: null,
  };
  return newBranded(newTarget, constructEvent, state);
}

export function constructEvent(type: Value, options?: Value): Value {
  return makeEvent(new.target, type, options);
}

export function constructCustomEvent(type: Value, options: Value): Value {
  const event = makeEvent(new.target, type, options);
  eventState(event).detail = options?.detail ?? null;
  return event;
}

function eventState(event: Value): EventState {
  return stateOf(event, constructEvent);
}

function hasFlag(event: Value, flag: Flag): boolean {
  return (eventState(event).flags & flag) !== 0;
}

export function eventType(this: Value): string {
  return eventState(this).type;
}

export function eventTimeStamp(this: Value): number {
  return eventState(this).timeStamp;
}

export function eventTarget(this: Value): Value {
  return eventState(this).target;
}

export function eventCurrentTarget(this: Value): Value {
  return eventState(this).currentTarget;
}

export function eventDetail(this: Value): Value {
  return eventState(this).detail;
}

export function eventBubbles(this: Value): boolean {
  return hasFlag(this, Flag.Bubbles);
}

export function eventCancelable(this: Value): boolean {
  return hasFlag(this, Flag.Cancelable);
}

export function eventComposed(this: Value): boolean {
  return hasFlag(this, Flag.Composed);
}

export function eventDefaultPrevented(this: Value): boolean {
  return hasFlag(this, Flag.Prevented);
}

export function eventIsTrusted(this: Value): boolean {
  return hasFlag(this, Flag.Trusted);
}

export function eventPhase(this: Value): number {
  return eventState(this).currentTarget === null ? 0 : 2;
}

export function eventComposedPath(this: Value): Value[] {
  const target = eventState(this).currentTarget;
  return target === null ? [] : [target];
}

export function eventPreventDefault(this: Value): void {
  if (hasFlag(this, Flag.Cancelable) && !hasFlag(this, Flag.InPassiveListener)) eventState(this).flags |= Flag.Prevented;
}

export function eventStopPropagation(this: Value): void {
  eventState(this).flags |= Flag.Stopped;
}

export function eventStopImmediatePropagation(this: Value): void {
  eventState(this).flags |= Flag.Stopped | Flag.StoppedAtOnce;
}

// ---- EventTarget ----

export function constructEventTarget(): Value {
  return newBranded(new.target, constructEventTarget, { lists: undefined, added: 0 });
}

function targetState(target: Value): TargetState {
  return stateOf(target, constructEventTarget);
}

function listKey(type: Value, capture: Value): string {
  return capture ? "c" + $toString(type) : "b" + $toString(type);
}

function listOf(state: TargetState, key: string): Value {
  return state.lists && $call(originalMapGet, state.lists, key);
}

function dropListener(state: TargetState, key: string, callback: Value): void {
  const list = listOf(state, key);
  const listener: Listener | undefined = list && $call(originalMapGet, list, callback);
  if (listener === undefined) return;
  if (listener.signal) $call(originalSetDelete, (listener.signal as SignalState).removers, listener.remove);
  $call(originalMapDelete, list, callback);
  if (nextEntry(openCollection(list, JS_CLASS_MAP)) === $hole) $call(originalMapDelete, state.lists, key);
}

export function targetAddListener(this: Value, type: Value, callback: Value, options?: Value): void {
  const state = targetState(this);
  if (!$isObject(options)) options = { capture: options };
  const key = listKey(type, options.capture);
  const { once, passive, signal: given } = options;
  const signal = given === undefined ? undefined : signalState(given);
  if (callback === undefined || callback === null || signal?.reason !== undefined) return;
  requireObject(callback);

  let list = listOf(state, key);
  if (list === undefined) $call(originalMapSet, (state.lists ??= new Map()), key, (list = new Map()));
  else if ($call(originalMapHas, list, callback)) return;
  const listener: Listener = { once: !!once, passive: !!passive, number: state.added++, signal, remove: undefined };
  $call(originalMapSet, list, callback, listener);
  if (signal) {
    listener.remove = () => dropListener(state, key, callback);
    $call(originalSetAdd, (signal.removers ??= new Set()), listener.remove);
  }
}

export function targetRemoveListener(this: Value, type: Value, callback: Value, options: Value): void {
  dropListener(targetState(this), listKey(type, $isObject(options) ? options.capture : options), callback);
}

function throwLater(error: Value): void {
  queueCallback(() => {
    throw error;
  });
}

function callListeners(target: Value, event: Value, capture: boolean): void {
  const state = targetState(target);
  const current = eventState(event);
  const key = listKey(current.type, capture);
  const list = listOf(state, key);
  if (list === undefined || current.flags & Flag.Stopped) return;
  const end = state.added;
  const iterator = openCollection(list, JS_CLASS_MAP);
  for (let callback; !(current.flags & Flag.StoppedAtOnce) && (callback = nextEntry(iterator)) !== $hole; ) {
    const listener: Listener = $call(originalMapGet, list, callback);
    if (listener.number >= end) break;
    if (listener.once) dropListener(state, key, callback);
    if (listener.passive) current.flags |= Flag.InPassiveListener;
    try {
      if (typeof callback === "function") $call(callback, target, event);
      else callback.handleEvent(event);
    } catch (error) {
      // It is uncaught, but the other listeners and the caller go on first.
      throwLater(error);
    }
    current.flags &= ~Flag.InPassiveListener;
  }
}

export function targetDispatch(this: Value, event: Value): boolean {
  targetState(this);
  const state = eventState(event);
  if (state.currentTarget !== null) throw domException("InvalidStateError", "the event is already being dispatched");
  state.target = state.currentTarget = this;
  callListeners(this, event, true);
  callListeners(this, event, false);
  state.currentTarget = null;
  state.flags &= ~(Flag.Stopped | Flag.StoppedAtOnce);
  return !(state.flags & Flag.Prevented);
}

// ---- AbortSignal ----

export function constructAbortSignal(): Value {
  throw new TypeError(new.target ? "an AbortSignal comes from an AbortController" : "AbortSignal is a class");
}

function newSignal(): Value {
  const state: SignalState = {
    lists: undefined, added: 0, reason: undefined, handler: null, removers: undefined, followers: undefined, sources: undefined,
  };
  return newBranded(constructAbortSignal, constructEventTarget, state);
}

function signalState(signal: Value): SignalState {
  if ($classOf(signal) !== JS_CLASS_BRANDED || $field(signal, 0) !== constructEventTarget || ownAttributes($field(signal, 1), "reason") < 0) {
    throwAbout(JS_CLASS_TYPE_ERROR, "% is not an instance of AbortSignal", signal);
  }
  return $field(signal, 1);
}

function abortSignal(signal: Value, reason: Value): void {
  const state = signalState(signal);
  if (state.reason !== undefined) return;
  state.reason = reason === undefined ? domException("AbortError", "This operation was aborted") : reason;
  // Every follower has aborted before any listener runs.
  const aborted = [signal];
  if (state.followers) {
    $call(originalSetForEach, state.followers, (follower: Value) => {
      const following = signalState(follower);
      const sources = following.sources!;
      following.reason = state.reason;
      for (let i = 0; i < sources.length; i++) $call(originalSetDelete, signalState(sources[i]).followers, follower);
      $append(aborted, follower);
    });
  }
  for (let i = 0; i < aborted.length; i++) {
    const removers = signalState(aborted[i]).removers;
    if (removers) $call(originalSetForEach, removers, (remove: Value) => remove());
    const event = makeEvent(constructEvent, "abort", undefined);
    eventState(event).flags = Flag.Trusted;
    $call(targetDispatch, aborted[i], event);
  }
}

export function signalAborted(this: Value): boolean {
  return signalState(this).reason !== undefined;
}

export function signalReason(this: Value): Value {
  return signalState(this).reason;
}

export function signalThrowIfAborted(this: Value): void {
  const reason = signalState(this).reason;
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

export function signalAny(signals: Value): Value {
  const sources: Value[] = [];
  for (const signal of signals) {
    const state = signalState(signal);
    if (state.reason !== undefined) return signalAbort(state.reason);
    const roots = state.sources ?? [signal];
    for (let i = 0; i < roots.length; i++) $append(sources, roots[i]);
  }
  const follower = newSignal();
  signalState(follower).sources = sources;
  for (let i = 0; i < sources.length; i++) $call(originalSetAdd, (signalState(sources[i]).followers ??= new Set()), follower);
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
