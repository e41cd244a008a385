// What Kiln has beyond ES2023. TestTypingsMatchROM compares the names here with the ROM's.

/* eslint-disable typescript/triple-slash-reference -- An import would make this a module. */
/// <reference path="http.d.ts" />
/// <reference path="io.d.ts" />
/// <reference path="network.d.ts" />
/// <reference path="storage.d.ts" />

interface ImportMeta {
  readonly env: Readonly<Record<string, string | undefined>>;
}

type BufferSource = ArrayBuffer | ArrayBufferView;
type EventListener = ((event: Event) => void) | { handleEvent(event: Event): void };
type EventInit = { bubbles?: boolean; cancelable?: boolean; composed?: boolean };
type ListenerOptions = { capture?: boolean; once?: boolean; passive?: boolean; signal?: AbortSignal };
/** A promise's `resolve` needs no argument. */
type TimerArguments<A extends unknown[]> = [undefined] extends A ? A | [] : A;

declare function setTimeout<A extends unknown[]>(callback: (...args: A) => void, delay?: number, ...args: TimerArguments<A>): number;
declare function setInterval<A extends unknown[]>(callback: (...args: A) => void, delay?: number, ...args: TimerArguments<A>): number;
declare function clearTimeout(id: number | undefined): void;
declare function clearInterval(id: number | undefined): void;
declare function queueMicrotask(callback: () => void): void;
declare function structuredClone<T>(value: T, options?: { transfer?: Iterable<ArrayBuffer> }): T;
declare function atob(base64: string): string;
declare function btoa(latin1: string): string;

declare const console: {
  log(...values: unknown[]): void;
  info(...values: unknown[]): void;
  debug(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
  assert(condition: unknown, ...values: unknown[]): void;
};

declare const global: typeof globalThis;

declare const performance: {
  now(): number;
};

declare const crypto: {
  /** Throws on a platform without real entropy. */
  getRandomValues<T extends ArrayBufferView>(integers: T): T;
};

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
  readonly code: number;
}

declare class TextEncoder {
  readonly encoding: "utf-8";
  encode(text?: string): Uint8Array<ArrayBuffer>;
  encodeInto(text: string, target: Uint8Array): { read: number; written: number };
}

declare class TextDecoder {
  constructor(label?: string, options?: { fatal?: boolean; ignoreBOM?: boolean });
  readonly encoding: "utf-8";
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  decode(input?: BufferSource, options?: { stream?: boolean }): string;
}

declare class Event {
  constructor(type: string, options?: EventInit);
  readonly type: string;
  readonly timeStamp: number;
  readonly target: EventTarget | null;
  readonly currentTarget: EventTarget | null;
  readonly bubbles: boolean;
  readonly cancelable: boolean;
  readonly composed: boolean;
  readonly defaultPrevented: boolean;
  readonly isTrusted: boolean;
  readonly eventPhase: number;
  composedPath(): EventTarget[];
  preventDefault(): void;
  stopPropagation(): void;
  stopImmediatePropagation(): void;
}

declare class CustomEvent<T = unknown> extends Event {
  constructor(type: string, options?: EventInit & { detail?: T });
  readonly detail: T;
}

declare class EventTarget {
  addEventListener(type: string, listener: EventListener | null, options?: boolean | ListenerOptions): void;
  removeEventListener(type: string, listener: EventListener | null, options?: boolean | ListenerOptions): void;
  dispatchEvent(event: Event): boolean;
}

declare class AbortSignal extends EventTarget {
  private constructor();
  static abort(reason?: unknown): AbortSignal;
  static any(signals: Iterable<AbortSignal>): AbortSignal;
  static timeout(milliseconds: number): AbortSignal;
  readonly aborted: boolean;
  readonly reason: unknown;
  onabort: ((event: Event) => void) | null;
  throwIfAborted(): void;
}

declare class AbortController {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
}

declare module "kiln:sys" {
  export function info(): Record<
    | "uptime" | "heapSize" | "heapUsed" | "totalMemory" | "freeMemory" | "leastFreeMemory"
    | "largestFreeBlock" | "totalStorage" | "usedStorage",
    number
  >;
  export const deviceId: string | undefined;
  export const resetReason: string;
  export function restart(): never;
  /** Deep sleep, after which the device restarts. */
  export function sleep(milliseconds: number): never;
}

declare module "kiln:stdio" {
  export function write(data: string | BufferSource): void;
  export function writeError(data: string | BufferSource): void;
  /** Null at the end of the input. */
  export function read(): Promise<Uint8Array | null>;
}

declare module "kiln:apps" {
  export interface AppStatus extends Record<"priority" | "cpuTime" | "heapSize" | "heapUsed" | "starts" | "failures", number> {
    name: string;
    state: string;
  }
  export const name: string;
  export function list(): AppStatus[];
  /** The data is sent as JSON. */
  export function send(app: string, data: unknown): boolean;
  export function receive(): Promise<{ from: string; data: unknown }>;
  export function pause(app: string): void;
  export function resume(app: string): void;
  export function stop(app: string): void;
  export function restart(app: string): void;
}

declare module "kiln:cbor" {
  export function encode(value: unknown): Uint8Array<ArrayBuffer>;
  export function decode(data: BufferSource): unknown;
  export class Tagged {
    constructor(tag: number | bigint, value: unknown);
    tag: number | bigint;
    value: unknown;
  }
  export class Simple {
    constructor(value: number);
    value: number;
  }
}

declare module "kiln:test" {
  export function test(name: string, body: () => unknown): void;
  export function assert(value: unknown, message?: string): asserts value;
  export function assertEqual<T>(actual: T, expected: T): void;
  /** Returns what was thrown. */
  export function assertThrows(action: () => unknown): unknown;
  export function assertRejects(promise: Promise<unknown>): Promise<unknown>;
}

/** A text file is imported as a string. */
declare module "*.txt" {
  const text: string;
  export default text;
}
