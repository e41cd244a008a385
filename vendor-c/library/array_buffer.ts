// The constructors of ArrayBuffer and DataView, and the copying of buffers.

import { prototypeFor, relativeIndex, requireClass, speciesConstructor, toIndex } from "./abstract";

export function requireNew(newTarget: Value, className: string): void {
  if (newTarget === undefined) throw new TypeError(className + "'s constructor requires 'new'");
}

function requireBuffer(value: Value): Value {
  return requireClass(value, JS_CLASS_ARRAY_BUFFER, "ArrayBuffer");
}

function attachedLength(buffer: Value): number {
  return viewLength(requireAttached(requireBuffer(buffer)));
}

export function constructArrayBuffer(length: Value): Value {
  requireNew(new.target, "ArrayBuffer");
  return newArrayBuffer(toIndex(length), prototypeFor(new.target));
}

export function bufferSlice(this: Value, start: Value, end: Value): Value {
  const length = attachedLength(this);
  const first = relativeIndex(start, length, 0);
  const limit = relativeIndex(end, length, length);
  const count = limit > first ? limit - first : 0;
  const result = new (speciesConstructor(this, ArrayBuffer))(count);
  if (attachedLength(result) < count || result === this) {
    throw new TypeError("the species must make a new ArrayBuffer that is long enough");
  }
  copyBufferBytes(result, requireAttached(this), first, count);
  return result;
}

/** From ES2024: the one way to detach a buffer. */
export function bufferTransfer(this: Value, newLength: Value): Value {
  const wanted = newLength === undefined ? attachedLength(this) : toIndex(newLength);
  const length = attachedLength(this);
  const result = newArrayBuffer(wanted, undefined);
  copyBufferBytes(result, this, 0, wanted < length ? wanted : length);
  detachBuffer(this);
  return result;
}

export function constructDataView(buffer: Value, byteOffset: Value, byteLength: Value): Value {
  requireNew(new.target, "DataView");
  requireBuffer(buffer);
  const offset = byteOffset === undefined ? 0 : toIndex(byteOffset);
  const available = attachedLength(buffer) - offset;
  const length = byteLength === undefined || available < 0 ? available : toIndex(byteLength);
  if (available < 0 || length > available) {
    throw new RangeError("the DataView would not fit in its buffer");
  }
  const prototype = prototypeFor(new.target);
  return newDataView(requireAttached(buffer), offset, length, prototype);
}
