// ReadableStream, with its default reader and controller.
import { getMethod, requireCallable, requireObject } from "./abstract";
import { asyncIteratorNext, asyncIteratorOpen } from "./async";
import { newBranded, stateOf } from "./branded";
import { checkIteratorResult } from "./iteration";
import { promiseState } from "./jobs";
import { react, rejectPromise, resolvePromise, toPromise } from "./promise";
import { throwUnsupported } from "./web_text";

const enum Status {
  Readable,
  /** It closes once its queue has been read. */
  Closing,
  Closed,
  Errored,
}

const enum Pulling {
  No,
  Yes,
  /** And more was asked for meanwhile. */
  Again,
}

/** The state of a stream and of its controller. */
export interface Stream {
  status: Status;
  error: Value;
  /** Each chunk is followed by its size. */
  queue: Value[];
  desiredSize: number;
  sizeOf: Value;
  source: Value;
  pull: Value;
  cancel: Value;
  controller: Value;
  pulling: Pulling;
  reader: Reader | undefined;
  /** The promises of the reads that wait. */
  reads: Value[];
  disturbed: boolean;
}

interface Reader {
  /** Undefined once it has been released. */
  stream: Stream | undefined;
  /** Made on first use. */
  closed: Value;
  /** For an iterator. */
  preventCancel: boolean;
}

// ---- The source's side ----

function ignore(): void {}

/** A promise of the outcome of a call. */
async function attempt(method: Value, receiver: Value, argument: Value): Promise<void> {
  if (method !== undefined) await $call(method, receiver, argument);
}

function isFinished(stream: Stream): boolean {
  return stream.status >= Status.Closed;
}

function wantsMore(stream: Stream): boolean {
  return stream.status === Status.Readable && stream.pull !== undefined && (stream.reads.length > 0 || stream.desiredSize > 0);
}

/** Waits for what `start` gave, or for a pull, and pulls again while that is asked for. */
async function keepPulling(stream: Stream, started: Value): Promise<void> {
  try {
    if (started !== $hole) await started;
    while (stream.pulling === Pulling.Again && wantsMore(stream)) {
      stream.pulling = Pulling.Yes;
      await $call(stream.pull, stream.source, stream.controller);
    }
    stream.pulling = Pulling.No;
  } catch (error) {
    // By then the read has a handler, and to reject it takes nothing from a heap that may be full.
    await undefined;
    finishStream(stream, Status.Errored, error);
  }
}

function pullIfWanted(stream: Stream): void {
  if (!wantsMore(stream)) return;
  const idle = stream.pulling === Pulling.No;
  stream.pulling = Pulling.Again;
  if (idle) keepPulling(stream, $hole);
}

function settleRead(stream: Stream, promise: Value): void {
  if (stream.status === Status.Errored) return rejectPromise(promise, stream.error);
  try {
    resolvePromise(promise, { value: undefined, done: true });
  } catch (error) {
    rejectPromise(promise, error);
  }
}

function settleClosed({ stream, closed }: Reader): void {
  if (closed === undefined || promiseState(closed) !== JS_PROMISE_PENDING) return;
  if (stream === undefined) rejectPromise(closed, releasedError());
  else if (stream.status === Status.Errored) rejectPromise(closed, stream.error);
  else if (stream.status === Status.Closed) resolvePromise(closed, undefined);
}

function finishStream(stream: Stream, status: Status, error: Value): void {
  if (isFinished(stream)) return;
  stream.status = status;
  stream.error = error;
  stream.queue.length = 0;
  stream.source = stream.pull = stream.cancel = undefined;
  if (stream.reader !== undefined) settleClosed(stream.reader);
  while (stream.reads.length > 0) settleRead(stream, $call(originalShift, stream.reads));
}

/** Like closeStream, it does nothing to a stream that has been cancelled. */
export function enqueueChunk(stream: Stream, value: Value): void {
  if (stream.status !== Status.Readable) return;
  if (stream.reads.length > 0) {
    // If the heap is full, the read must stay where an error will reach it.
    const result = { value, done: false };
    resolvePromise($call(originalShift, stream.reads), result);
  } else {
    try {
      const size = stream.sizeOf === undefined ? 1 : +$call(stream.sizeOf, undefined, value);
      if (!(size >= 0 && size < Infinity)) throwAbout(JS_CLASS_RANGE_ERROR, "% is not a valid size of a chunk", size);
      $append(stream.queue, value, size);
      stream.desiredSize -= size;
    } catch (error) {
      finishStream(stream, Status.Errored, error);
      throw error;
    }
  }
  pullIfWanted(stream);
}

export function closeStream(stream: Stream): void {
  if (stream.queue.length > 0) stream.status = Status.Closing;
  else finishStream(stream, Status.Closed, undefined);
}

export function constructStreamController(): Value {
  throw new TypeError(new.target ? "a controller comes from a ReadableStream" : "ReadableStreamDefaultController is a class");
}

function openStreamOf(controller: Value): Stream {
  const stream: Stream = stateOf(controller, constructStreamController);
  if (stream.status !== Status.Readable) throw new TypeError("the stream is closed");
  return stream;
}

export function controllerEnqueue(this: Value, chunk: Value = undefined): void {
  enqueueChunk(openStreamOf(this), chunk);
}

export function controllerClose(this: Value): void {
  closeStream(openStreamOf(this));
}

export function controllerError(this: Value, error: Value = undefined): void {
  finishStream(stateOf(this, constructStreamController), Status.Errored, error);
}

export function controllerDesiredSize(this: Value): number | null {
  const stream: Stream = stateOf(this, constructStreamController);
  return stream.status === Status.Errored ? null : stream.status === Status.Closed ? 0 : stream.desiredSize;
}

// ---- ReadableStream ----

function newStream(source: Value, pull: Value, cancel: Value, highWaterMark: number, sizeOf: Value): Stream {
  const stream: Stream = {
    status: Status.Readable, error: undefined, queue: [], desiredSize: highWaterMark, sizeOf, source, pull, cancel,
    controller: undefined, pulling: Pulling.No, reader: undefined, reads: [], disturbed: false,
  };
  // The library's own sources are given the state itself.
  stream.controller = stream;
  return stream;
}

/** A ReadableStream that pulls only for a read. */
export function streamOver(source: Value, pull: (this: Value, stream: Stream) => Value, cancel: Value): Value {
  return newBranded(constructStream, constructStream, newStream(source, pull, cancel, 0, undefined));
}

function byteLengthOf(chunk: Value): number {
  return validateTyped(bytesOf(chunk));
}

export function constructStream(source: Value = {}, strategy: Value = {}): Value {
  const { type, autoAllocateChunkSize } = requireObject(source);
  const ofBytes = type === "bytes";
  if (type !== undefined && !ofBytes) throwAbout(JS_CLASS_TYPE_ERROR, "% is not a type of stream", type);
  if (autoAllocateChunkSize !== undefined) throwUnsupported("autoAllocateChunkSize");
  const highWaterMark = +(strategy?.highWaterMark ?? (ofBytes ? 0 : 1));
  if (!(highWaterMark >= 0)) throwAbout(JS_CLASS_RANGE_ERROR, "% is not a valid highWaterMark", highWaterMark);
  const sizeOf = ofBytes ? byteLengthOf : strategy?.size;
  const stream = newStream(source, getMethod(source, "pull"), getMethod(source, "cancel"), highWaterMark, sizeOf && requireCallable(sizeOf));
  const instance = newBranded(new.target, constructStream, stream);
  const start = getMethod(source, "start");
  stream.controller = newBranded(constructStreamController, constructStreamController, stream);
  stream.pulling = Pulling.Again;
  keepPulling(stream, start && $call(start, source, stream.controller));
  return instance;
}

export function isStream(value: Value): boolean {
  return $classOf(value) === JS_CLASS_BRANDED && $field(value, 0) === constructStream;
}

async function pullFromIterator(this: Value, stream: Stream): Promise<void> {
  const result = checkIteratorResult(await asyncIteratorNext(this));
  if (result.done) closeStream(stream);
  else enqueueChunk(stream, result.value);
}

function cancelIterator(this: Value, reason: Value): Value {
  return attempt(getMethod(this.iterator, "return"), this.iterator, reason);
}

export function streamFrom(iterable: Value): Value {
  return streamOver(asyncIteratorOpen(iterable), pullFromIterator, cancelIterator);
}

export function streamLocked(this: Value): boolean {
  return stateOf(this, constructStream).reader !== undefined;
}

export async function cancelStream(stream: Stream, reason: Value): Promise<void> {
  const { cancel, source } = stream;
  stream.disturbed = true;
  if (stream.status === Status.Errored) throw stream.error;
  finishStream(stream, Status.Closed, undefined);
  await attempt(cancel, source, reason);
}

/** For a stream that is of no more use, and whose failure nobody would hear of. */
export async function discardStream(stream: Stream, reason: Value): Promise<void> {
  try {
    await cancelStream(stream, reason);
  } catch {
    // An await allocates nothing, so this is reached even when the heap is full.
  }
}

function unlockedStream(instance: Value): Stream {
  const stream: Stream = stateOf(instance, constructStream);
  if (stream.reader !== undefined) throw new TypeError("the stream is locked to a reader");
  return stream;
}

export async function streamCancel(this: Value, reason: Value = undefined): Promise<void> {
  await cancelStream(unlockedStream(this), reason);
}

export function lockStream(instance: Value): Reader {
  const stream = unlockedStream(instance);
  return (stream.reader = { stream, closed: undefined, preventCancel: false });
}

/** A promise of an iterator's result. */
export function readChunk(stream: Stream): Value {
  const promise = newPromise();
  stream.disturbed = true;
  if (isFinished(stream)) {
    settleRead(stream, promise);
  } else if (stream.queue.length > 0) {
    const value = $call(originalShift, stream.queue);
    stream.desiredSize += $call(originalShift, stream.queue);
    if (stream.status === Status.Closing) closeStream(stream);
    pullIfWanted(stream);
    resolvePromise(promise, { value, done: false });
  } else {
    $append(stream.reads, promise);
    try {
      pullIfWanted(stream);
    } catch (error) {
      // The heap is full, and nobody will get this promise.
      stream.reads.length--;
      finishStream(stream, Status.Errored, error);
      throw error;
    }
  }
  return promise;
}

interface Tee {
  stream: Stream;
  branches: Value[];
  reading: Value;
  reasons: Value[];
}

async function readForBranches(tee: Tee): Promise<void> {
  let result;
  let error;
  try {
    result = await readChunk(tee.stream);
  } catch (thrown) {
    error = thrown;
  }
  tee.reading = undefined;
  for (let i = 0; i < 2; i++) {
    const branch: Stream = $field(tee.branches[i], 1);
    if (result === undefined) finishStream(branch, Status.Errored, error);
    else if (result.done) closeStream(branch);
    else enqueueChunk(branch, result.value);
  }
}

function pullForBranch(this: Tee): Value {
  return (this.reading ??= readForBranches(this));
}

function cancelBranch(this: Tee, reason: Value): Value {
  $append(this.reasons, reason);
  return this.reasons.length === 2 && cancelStream(this.stream, this.reasons);
}

export function streamTee(this: Value): Value[] {
  const tee: Tee = { stream: lockStream(this).stream!, branches: [], reading: undefined, reasons: [] };
  for (let i = 0; i < 2; i++) $append(tee.branches, streamOver(tee, pullForBranch, cancelBranch));
  return [tee.branches[0], tee.branches[1]];
}

export function streamPipeTo(): never {
  throwUnsupported("pipeTo: read the stream with for await");
}

export function streamPipeThrough(): never {
  throwUnsupported("pipeThrough: pass an async generator to ReadableStream.from");
}

// ---- Readers ----

export function constructStreamReader(stream: Value): Value {
  return newBranded(new.target, constructStreamReader, lockStream(stream));
}

export function streamGetReader(this: Value, options: Value = undefined): Value {
  if (options?.mode !== undefined) throwUnsupported("readers that bring their own buffers");
  return new (constructStreamReader as Value)(this);
}

function releasedError(): Value {
  return new TypeError("the reader has been released");
}

async function failReleased(): Promise<never> {
  throw releasedError();
}

export function readerRead(this: Value): Value {
  const stream = stateOf(this, constructStreamReader).stream;
  return stream === undefined ? failReleased() : readChunk(stream);
}

export function readerCancel(this: Value, reason: Value = undefined): Value {
  const stream = stateOf(this, constructStreamReader).stream;
  return stream === undefined ? failReleased() : cancelStream(stream, reason);
}

function releaseReader(reader: Reader): void {
  const stream = reader.stream;
  if (stream === undefined) return;
  reader.stream = stream.reader = undefined;
  settleClosed(reader);
  while (stream.reads.length > 0) rejectPromise($call(originalShift, stream.reads), releasedError());
}

export function readerReleaseLock(this: Value): void {
  releaseReader(stateOf(this, constructStreamReader));
}

export function readerClosed(this: Value): Value {
  const reader: Reader = stateOf(this, constructStreamReader);
  if (reader.closed === undefined) {
    react((reader.closed = newPromise()), undefined, ignore, newPromise());
    settleClosed(reader);
  }
  return reader.closed;
}

// ---- Async iteration ----

export function streamValues(this: Value, options: Value = undefined): Value {
  const reader = lockStream(this);
  reader.preventCancel = !!options?.preventCancel;
  const iterator = newInstance(JS_CLASS_BRANDED, StreamIteratorPrototype);
  $setField(iterator, 0, streamValues);
  $setField(iterator, 1, reader);
  return iterator;
}

async function nextOfReader(reader: Reader, stream: Stream): Promise<Value> {
  let result;
  try {
    return (result = await readChunk(stream));
  } finally {
    if (result === undefined || result.done) releaseReader(reader);
  }
}

export function streamIteratorNext(this: Value): Value {
  const reader: Reader = stateOf(this, streamValues);
  return reader.stream ? nextOfReader(reader, reader.stream) : toPromise(Promise, { value: undefined, done: true });
}

export async function streamIteratorReturn(this: Value, value: Value): Promise<Value> {
  const reader: Reader = stateOf(this, streamValues);
  const cancelled = reader.stream && !reader.preventCancel && cancelStream(reader.stream, value);
  releaseReader(reader);
  await cancelled;
  return { value, done: true };
}
