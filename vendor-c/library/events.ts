// Event, CustomEvent and EventTarget. There is no tree of targets, so an event only ever has the phase
// "at target".
import { abortReason, listenersChanged, signalState, unwatchSignal, watchSignal } from "./abort";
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
  signal: Value;
  remove: (() => void) | undefined;
}

export interface TargetState {
  /** By listKey, a Map from callback to Listener. */
  lists: Value;
  added: number;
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
  if (listener.signal) unwatchSignal(listener.signal, listener.remove);
  $call(originalMapDelete, list, callback);
  if (nextEntry(openCollection(list, JS_CLASS_MAP)) === $hole) $call(originalMapDelete, state.lists, key);
  listenersChanged(state);
}

export function hasListeners(state: TargetState, type: string): boolean {
  return (listOf(state, listKey(type, false)) ?? listOf(state, listKey(type, true))) !== undefined;
}

export function targetAddListener(this: Value, type: Value, callback: Value, options?: Value): void {
  const state = targetState(this);
  if (!$isObject(options)) options = { capture: options };
  const key = listKey(type, options.capture);
  const { once, passive, signal } = options;
  if (signal !== undefined) signalState(signal);
  if (callback === undefined || callback === null || abortReason(signal) !== undefined) return;
  requireObject(callback);

  let list = listOf(state, key);
  if (list === undefined) $call(originalMapSet, (state.lists ??= new Map()), key, (list = new Map()));
  else if ($call(originalMapHas, list, callback)) return;
  const listener: Listener = { once: !!once, passive: !!passive, number: state.added++, signal, remove: undefined };
  $call(originalMapSet, list, callback, listener);
  if (signal) watchSignal(signal, (listener.remove = () => dropListener(state, key, callback)));
  listenersChanged(state);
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

export function fireEvent(target: Value, type: string): void {
  if (!hasListeners(targetState(target), type)) return;
  const event = makeEvent(constructEvent, type, undefined);
  eventState(event).flags = Flag.Trusted;
  $call(targetDispatch, target, event);
}
