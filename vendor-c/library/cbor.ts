// kiln:cbor, after RFC 8949. docs/library.md says which value is which item.
import { isArray } from "./abstract";
import { newBranded } from "./branded";
import { copyBytes, fromUtf8, isBufferOrView, sliceBytes, writeUtf8 } from "./bytes";
import { listEntries } from "./clone";

const CBOR_MAX_DEPTH = 128;
/** Converting a bignum cannot be preempted. */
const MAX_BIGNUM_BYTES = 1024;
const BREAK_BYTE = 0xff;
const INDEFINITE = 31;
const TWO_TO_32 = 4294967296;
const HALF_STEPS = 16777216;

const enum Major { Unsigned, Negative, Bytes, Text, Array, Map, Tag, Simple }

/** A buffer and a place in it. */
interface Cursor {
  bytes: Uint8Array;
  at: number;
  end: number;
}

export function constructTagged(tag: Value, value: Value): Value {
  const tagged = newBranded(new.target, constructTagged, undefined);
  $define(tagged, "tag", tag);
  $define(tagged, "value", value);
  return tagged;
}

export function constructSimple(value: Value): Value {
  const simple = newBranded(new.target, constructSimple, undefined);
  $define(simple, "value", value);
  return simple;
}

function floatView(bytes: Uint8Array): Value {
  return new DataView(bufferOfView(bytes));
}

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  let magnitude = (exponent === 0 ? fraction : (fraction + 1024) * (1 << (exponent - 1))) / HALF_STEPS;
  if (exponent === 31) magnitude = fraction === 0 ? Infinity : NaN;
  return bits & 0x8000 ? -magnitude : magnitude;
}

/** The bits of a half that equals the number, if one does. */
function toHalf(number: number): number {
  if (number !== number) return 0x7e00;
  let steps = (number < 0 ? -number : number) * HALF_STEPS;
  let exponent = 0;
  for (; steps >= 2048 && exponent < 30; exponent++) steps /= 2;
  return (1 / number < 0 || number < 0 ? 0x8000 : 0) | (steps >= 2048 ? 0x7c00 : (exponent << 10) + steps);
}

// ---- Encoding ----

/** Makes room, and returns where it starts. */
function extend(output: Cursor, count: number): number {
  const start = output.at;
  if ((output.at += count) > output.end) {
    output.end = output.at + (start >> 1);
    output.bytes = copyBytes(new Uint8Array(output.end), 0, output.bytes, 0, start);
  }
  return start;
}

function putWord(output: Cursor, word: number, size: number): void {
  for (let at = extend(output, size); size-- > 0; ) output.bytes[at++] = word >>> (8 * size);
}

function putHead(output: Cursor, major: Major, low: number, high = 0): void {
  const minor = high > 0 ? 27 : low > 0xffff ? 26 : low > 0xff ? 25 : low > 23 ? 24 : low;
  putWord(output, (major << 5) | minor, 1);
  if (high > 0) putWord(output, high, 4);
  if (minor > 23) putWord(output, low, high > 0 ? 4 : 1 << (minor - 24));
}

function isSafeInteger(value: Value): boolean {
  return typeof value === "number" && value % 1 === 0 && value < 2 ** 53 && value > -(2 ** 53);
}

function putCount(output: Cursor, major: Major, count: number): void {
  putHead(output, major, count >>> 0, count < TWO_TO_32 ? 0 : (count / TWO_TO_32) | 0);
}

/** A BigInt from 0 up. Beyond 64 bits it is a bignum. */
function putBig(output: Cursor, major: Major, magnitude: Value): void {
  let digits: string = $call(originalBigIntToString, magnitude, 16);
  if (digits.length > 2 * MAX_BIGNUM_BYTES || (digits.length > 16 && major === Major.Tag)) {
    throw new RangeError("the BigInt is too large for CBOR");
  }
  if (digits.length <= 16) {
    return putHead(output, major, parseInt($call(textSlice, digits, -8), 16), parseInt("0" + $call(textSlice, digits, 0, -8), 16));
  }
  if (digits.length & 1) digits = "0" + digits;
  putHead(output, Major.Tag, 2 + major);
  putHead(output, Major.Bytes, digits.length >> 1);
  for (let i = 0; i < digits.length; i += 2) putWord(output, parseInt(digits[i] + digits[i + 1], 16), 1);
}

function putNumber(output: Cursor, number: number): void {
  if (isSafeInteger(number) && !isSameValue(number, -0)) {
    return number < 0 ? putCount(output, Major.Negative, -1 - number) : putCount(output, Major.Unsigned, number);
  }
  const half = toHalf(number);
  if (isSameValue(fromHalf(half), number)) return putWord(output, 0xf90000 | half, 3);
  const single = originalFround(number) === number;
  putWord(output, single ? 0xfa : 0xfb, 1);
  const at = extend(output, single ? 4 : 8);
  $call(single ? originalSetFloat32 : originalSetFloat64, floatView(output.bytes), at, number);
}

function putItem(output: Cursor, value: Value, depth: number): void {
  if (depth++ > CBOR_MAX_DEPTH) throw new RangeError(`the value has a cycle, or is more than ${CBOR_MAX_DEPTH} deep`);
  const classId = $classOf(value);
  const brand = classId === JS_CLASS_BRANDED ? $field(value, 0) : undefined;
  if (typeof value === "number") {
    putNumber(output, value);
  } else if (typeof value === "bigint") {
    putBig(output, value < 0 ? Major.Negative : Major.Unsigned, value < 0 ? ~value : value);
  } else if (typeof value === "string") {
    const size = writeUtf8(value, undefined, 0).written;
    putHead(output, Major.Text, size);
    const at = extend(output, size);
    writeUtf8(value, output.bytes, at);
  } else if (typeof value === "boolean" || value === null || value === undefined) {
    putHead(output, Major.Simple, value === undefined ? 23 : value === null ? 22 : value ? 21 : 20);
  } else if (isBufferOrView(value)) {
    const bytes = bytesOf(value);
    const size = validateTyped(bytes);
    putHead(output, Major.Bytes, size);
    const at = extend(output, size);
    copyBytes(output.bytes, at, bytes, 0, size);
  } else if (isArray(value)) {
    const length = value.length;
    putHead(output, Major.Array, length);
    for (let i = 0; i < length; i++) putItem(output, value[i], depth);
  } else if (classId === JS_CLASS_MAP) {
    const entries = listEntries(value);
    putHead(output, Major.Map, entries.length >> 1);
    for (let i = 0; i < entries.length; i++) putItem(output, entries[i], depth);
  } else if (classId === JS_CLASS_DATE) {
    putHead(output, Major.Tag, 1);
    putNumber(output, $call(originalGetTime, value) / 1000);
  } else if (brand === constructTagged) {
    const tag = value.tag;
    if (!(typeof tag === "bigint" || isSafeInteger(tag)) || tag < 0) throwAbout(JS_CLASS_RANGE_ERROR, "% is not a tag", tag);
    (typeof tag === "bigint" ? putBig : putCount)(output, Major.Tag, tag as number);
    putItem(output, value.value, depth);
  } else if (brand === constructSimple) {
    const simple = value.value;
    if (simple !== (simple & 255) || simple >> 3 === 3) throwAbout(JS_CLASS_RANGE_ERROR, "% is not a simple value", simple);
    putHead(output, Major.Simple, simple);
  } else if (classId === JS_CLASS_OBJECT || (classId === JS_CLASS_PROXY && typeof value !== "function")) {
    const keys = ownKeys(value, KN_LIST_STRINGS | KN_LIST_ENUMERABLE_ONLY);
    putHead(output, Major.Map, keys.length);
    for (let i = 0; i < keys.length; i++) {
      putItem(output, keys[i], depth);
      putItem(output, value[keys[i]], depth);
    }
  } else {
    throwAbout(JS_CLASS_TYPE_ERROR, "CBOR has no form for %", value);
  }
}

export function cborEncode(value: Value): Uint8Array {
  const output: Cursor = { bytes: new Uint8Array(32), at: 0, end: 32 };
  putItem(output, value, 0);
  return sliceBytes(output.bytes, 0, output.at);
}

// ---- Decoding ----

function refuseItem(input: Cursor, cause: string): never {
  throw new SyntaxError(`bad CBOR at byte ${input.at}: ${cause}`);
}

/** Passes over bytes, and returns where they start. */
function advance(input: Cursor, count: Value): number {
  if (count > input.end - input.at) refuseItem(input, "the data is cut short");
  return (input.at += count) - count;
}

function takeWord(input: Cursor, size: number): number {
  let word = 0;
  for (let at = advance(input, size); size-- > 0; ) word = (word << 8) | input.bytes[at++];
  return word >>> 0;
}

function toBig(bytes: Uint8Array, start: number, end: number): bigint {
  let digits = "0x0";
  for (; start < end; start++) digits += "0123456789abcdef"[bytes[start] >> 4] + "0123456789abcdef"[bytes[start] & 15];
  return BigInt(digits);
}

/** A number, or a BigInt if it is not safe. */
function takeArgument(input: Cursor, minor: number): Value {
  if (minor > 27) refuseItem(input, "the item's first byte is not valid");
  if (minor < 27) return minor < 24 ? minor : takeWord(input, 1 << (minor - 24));
  const number = takeWord(input, 4) * TWO_TO_32 + takeWord(input, 4);
  return isSafeInteger(number) ? number : toBig(input.bytes, input.at - 8, input.at);
}

function takesBreak(input: Cursor): boolean {
  return input.bytes[input.at] === BREAK_BYTE && advance(input, 1) >= 0;
}

function takeString(input: Cursor, major: Major, minor: number): Value {
  if (minor !== INDEFINITE) {
    const start = advance(input, takeArgument(input, minor));
    if (major === Major.Bytes) return sliceBytes(input.bytes, start, input.at);
    return fromUtf8(input.bytes, start, input.at, true) ?? refuseItem(input, "the text is not UTF-8");
  }
  const joined: Cursor = { bytes: new Uint8Array(0), at: 0, end: 0 };
  let text = "";
  while (!takesBreak(input)) {
    const head = takeWord(input, 1);
    if (head >> 5 !== major || (head & 31) === INDEFINITE) refuseItem(input, "a string has a chunk of another kind");
    const chunk = takeString(input, major, head & 31);
    if (major === Major.Text) {
      text += chunk;
    } else {
      const at = extend(joined, validateTyped(chunk));
      copyBytes(joined.bytes, at, chunk, 0, joined.at - at);
    }
  }
  return major === Major.Text ? text : sliceBytes(joined.bytes, 0, joined.at);
}

function takeSimple(input: Cursor, minor: number): Value {
  if (minor === 26 || minor === 27) {
    const start = advance(input, minor === 26 ? 4 : 8);
    return $call(minor === 26 ? originalGetFloat32 : originalGetFloat64, floatView(sliceBytes(input.bytes, start, input.at)), 0);
  }
  const value = takeArgument(input, minor);
  if (minor === 25) return fromHalf(value);
  if (minor === 24 && value < 32) refuseItem(input, "a simple value below 32 takes one byte");
  return value >> 2 === 5 ? [false, true, null, undefined][value - 20] : new (constructSimple as Value)(value);
}

function untag(input: Cursor, tag: Value, value: Value): Value {
  if (tag > 3) return new (constructTagged as Value)(tag, value);
  if (tag === 0 && typeof value === "string") return new Date(value);
  if (tag === 1 && typeof value === "number") return new Date(value * 1000 + (value < 0 ? -0.5 : 0.5));
  if (tag < 2 || $classOf(value) !== JS_CLASS_UINT8_ARRAY) refuseItem(input, `the content does not suit tag ${tag}`);
  if (validateTyped(value) > MAX_BIGNUM_BYTES) refuseItem(input, `a bignum has more than ${MAX_BIGNUM_BYTES} bytes`);
  const big = toBig(value, 0, validateTyped(value));
  return tag === 2 ? big : ~big;
}

function toMap(input: Cursor, items: Value[]): Value {
  let named = true;
  for (let i = 0; i < items.length; i += 2) named &&= typeof items[i] === "string";
  const map: Value = named ? {} : new Map();
  for (let i = 0; i < items.length; i += 2) {
    if (named ? ownAttributes(map, $toKey(items[i])) >= 0 : $call(originalMapHas, map, items[i])) refuseItem(input, "a map has a key twice");
    if (named) $define(map, items[i], items[i + 1]);
    else $call(originalMapSet, map, items[i], items[i + 1]);
  }
  return map;
}

function takeItem(input: Cursor, depth: number): Value {
  if (depth++ > CBOR_MAX_DEPTH) refuseItem(input, `it is more than ${CBOR_MAX_DEPTH} deep`);
  const head = takeWord(input, 1);
  const major: Major = head >> 5;
  const minor = head & 31;
  if (major === Major.Simple) return takeSimple(input, minor);
  if (major === Major.Bytes || major === Major.Text) return takeString(input, major, minor);
  if (major === Major.Array || major === Major.Map) {
    const items: Value[] = [];
    const count = minor === INDEFINITE ? -1 : takeArgument(input, minor);
    for (let i = 0; count < 0 ? !takesBreak(input) : i < count; i++) {
      $append(items, takeItem(input, depth));
      if (major === Major.Map) $append(items, takeItem(input, depth));
    }
    return major === Major.Map ? toMap(input, items) : items;
  }
  const argument = takeArgument(input, minor);
  if (major === Major.Tag) return untag(input, argument, takeItem(input, depth));
  if (major === Major.Unsigned) return argument;
  return argument < 2 ** 53 - 1 ? -1 - argument : ~BigInt(argument);
}

export function cborDecode(data: Value): Value {
  const bytes = bytesOf(data);
  const input: Cursor = { bytes, at: 0, end: validateTyped(bytes) };
  const value = takeItem(input, 0);
  if (input.at < input.end) refuseItem(input, "there is more after the item");
  return value;
}
