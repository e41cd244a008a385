// What all peripherals share: options, claims, waiting and events.
import { requireCallable } from "./abstract";
import { newBranded, stateOf } from "./branded";
import { nextSignal } from "./loop";
import { requireWhole } from "./socket";

const PATIENCE_MS = 10000;

/** A member of an app's list of peripherals, or of its parts on the simulated board. */
export interface Attachment {
  /** -1 once it is closed. */
  handle: number;
  next: Attachment | undefined;
  /** Calls back for what has happened, and says whether anything had. */
  serve: ((attachment: Value) => boolean) | undefined;
}

export interface Peripheral extends Attachment {
  kind: number;
  instance: Value;
  format: string;
}

export interface Settings {
  kind: number;
  pins: number[];
  hz?: number;
  mode?: number;
  edges?: number;
  level?: number;
  address?: number;
  resolution?: number;
}

// ---- Options ----

export function requireOptions(options: Value): Value {
  if (!$isObject(options)) throwAbout(JS_CLASS_TYPE_ERROR, "the options must be an object, not %", options);
  return options;
}

export function requirePin(value: Value, name: string): number {
  return requireWhole(value, name, 0, KILN_IO_MAX_PINS - 1);
}

export function optionalPin(value: Value, name: string): number {
  return value === undefined ? KILN_IO_NO_PIN : requirePin(value, name);
}

export function optionalCallback(value: Value): Value {
  return value === undefined ? undefined : requireCallable(value);
}

function defaultFormat(kind: number): string {
  return kind < KILN_IO_I2C ? "number" : "buffer";
}

function requireFormat(kind: number, format: Value): string {
  if (format !== defaultFormat(kind) && !(kind === KILN_IO_SERIAL && format === "number")) {
    throwAbout(JS_CLASS_RANGE_ERROR, "this peripheral has no format %", format);
  }
  return format;
}

// ---- Waiting and events ----

/** Serves each member of a list that is still open. */
export function serveAttachments(first: Attachment | undefined): boolean {
  let served = false;
  for (let member = first; member !== undefined; member = member.next) {
    if (member.handle >= 0 && member.serve?.(member)) served = true;
  }
  return served;
}

/** Lets other apps run, unless it is this one's own part that is awaited. Gives the deadline. */
export function bideTime(deadline: number | undefined): number {
  const now = monotonicTime();
  if (now > deadline!) throw new Error(`a peripheral has been busy for ${PATIENCE_MS / 1000} seconds`);
  if (!serveAttachments(ioState.parts)) ioGiveWay();
  return deadline ?? now + PATIENCE_MS;
}

function requireOpen(state: Attachment): number {
  if (state.handle < 0) throw new Error("the peripheral is closed");
  return state.handle;
}

/** Repeats an operation until it is no longer pending. */
export function operatePeripheral(state: Peripheral, operation: number, argument?: Value, readSize?: number): number {
  let result;
  let deadline;
  while ((result = ioOperate(requireOpen(state), operation, argument, readSize)) < 0) deadline = bideTime(deadline);
  return result;
}

/** An input with a callback keeps the loop going. A part only keeps its app from finishing. */
function reasonToListen(): number {
  for (let member = ioState.open; member !== undefined; member = member.next) {
    if (member.serve !== undefined) return KN_AWAITS_INPUT;
  }
  return ioState.parts === undefined ? 0 : KN_AWAITS_MESSAGE;
}

async function listenForEvents(): Promise<void> {
  ioState.listening = true;
  try {
    for (let reason; (reason = reasonToListen()) !== 0; ) {
      await nextSignal(reason);
      serveAttachments(ioState.parts);
      serveAttachments(ioState.open);
    }
  } finally {
    // In a REPL, the app outlives a callback that throws.
    ioState.listening = false;
    if (reasonToListen() !== 0) listenForEvents();
  }
}

/** Puts a member at the end of the list ioState[list]. */
export function addAttachment(list: string, member: Attachment): void {
  let last = ioState[list];
  while (last?.next !== undefined) last = last.next;
  if (last === undefined) ioState[list] = member;
  else last.next = member;
  if (member.serve === undefined) return;
  awaitSignal(reasonToListen());
  if (!ioState.listening) listenForEvents();
}

/** It keeps its `next`, so that a walk which has reached it can go on. */
export function removeAttachment(list: string, member: Attachment): void {
  member.handle = -1;
  if (ioState[list] === member) ioState[list] = member.next;
  for (let other = ioState[list]; other !== undefined; other = other.next) {
    if (other.next === member) other.next = member.next;
  }
}

// ---- The base class ----

export function constructPeripheral(): Value {
  throw new TypeError(`${new.target?.name ?? "Peripheral"} cannot be constructed`);
}

/** The state has `serve` and the members of its own class. */
export function openPeripheral(newTarget: Value, options: Value, settings: Settings, state: Value): Value {
  setPrototypeOf(settings, null);
  const { kind, pins } = settings;
  const instance = newBranded(newTarget, constructPeripheral, state);
  state.kind = kind;
  state.format = requireFormat(kind, options.format ?? defaultFormat(kind));
  state.instance = instance;
  const target = options.target;
  if (target !== undefined) $define(instance, "target", target);
  const list = [
    kind, settings.hz ?? 0, settings.mode ?? 0, settings.edges ?? 0, settings.level ?? 0, settings.address ?? 0, settings.resolution ?? 0,
  ];
  for (let role = 0; role < KILN_IO_ROLES; role++) $append(list, role < pins.length ? pins[role] : KILN_IO_NO_PIN);
  let deadline;
  while ((state.handle = ioOpen(list)) < 0) deadline = bideTime(deadline);
  try {
    addAttachment("open", state);
  } catch (error) {
    closePeripheral(state);
    throw error;
  }
  return instance;
}

/** The start of a peripheral's state. */
export function newPeripheral(serve: Attachment["serve"], own: Value): Value {
  return { handle: -1, next: undefined, serve, kind: 0, instance: undefined, format: "", ...own };
}

/** The state of an open instance. */
export function peripheralOf(instance: Value, kind: number): Value {
  const state = stateOf(instance, constructPeripheral);
  if (state.kind !== kind) throwAbout(JS_CLASS_TYPE_ERROR, "% is another kind of peripheral", instance);
  requireOpen(state);
  return state;
}

export function closePeripheral(state: Peripheral): void {
  if (state.handle < 0) return;
  ioOperate(state.handle, KN_IO_CLOSE);
  removeAttachment("open", state);
}

export function peripheralClose(this: Value): void {
  const state = stateOf(this, constructPeripheral);
  try {
    if (state.kind === KILN_IO_SPI && state.handle >= 0) operatePeripheral(state, KN_IO_DESELECT);
  } finally {
    closePeripheral(state);
  }
}

export function peripheralFormat(this: Value): string {
  return stateOf(this, constructPeripheral).format;
}

export function peripheralSetFormat(this: Value, format: Value): void {
  const state = stateOf(this, constructPeripheral);
  state.format = requireFormat(state.kind, format);
}
