// UTF-8 and byte arrays, in steps that can be preempted.

/** Encodes whole characters from `offset` on while they fit. Without bytes it only measures. */
export function writeUtf8(text: string, bytes: Uint8Array | undefined, offset: number) {
  let read = 0;
  let written = 0;
  for (let step; (step = encodeUtf8Step(text, read, bytes, offset + written)) !== 0; ) {
    read += step >> 16;
    written += step & 0xffff;
  }
  return { read, written };
}

export function toUtf8(text: string): Uint8Array {
  const bytes = new Uint8Array(writeUtf8(text, undefined, 0).written);
  writeUtf8(text, bytes, 0);
  return bytes;
}

/** The start of the sequence that the byte at `index` may continue, or else `index`. */
export function sequenceStart(bytes: Uint8Array, index: number): number {
  for (let i = index; i >= 0 && i > index - 4; i--) if ((bytes[i] & 0xc0) !== 0x80) return i;
  return index;
}

/** Undefined if it is strict and the bytes are malformed. */
export function fromUtf8(bytes: Uint8Array, start: number, end: number, strict: boolean): string | undefined {
  let text = "";
  while (start < end) {
    const stop = end - start > KN_UTF8_STEP ? sequenceStart(bytes, start + KN_UTF8_STEP) : end;
    const piece = decodeUtf8Step(bytes, start, stop, strict);
    if (piece === undefined) return undefined;
    text += piece;
    start = stop;
  }
  return text;
}

/** What lies outside either array is left out. */
export function copyBytes(target: Uint8Array, offset: number, source: Uint8Array, start: number, end: number): Uint8Array {
  moveBytes(target, offset, source, start, end);
  return target;
}

export function sliceBytes(source: Uint8Array, start: number, end: number): Uint8Array {
  return copyBytes(new Uint8Array(end - start), 0, source, start, end);
}

export function isBufferOrView(value: Value): boolean {
  return $classOf(value) >= JS_CLASS_UINT8C_ARRAY && $classOf(value) <= JS_CLASS_ARRAY_BUFFER;
}
