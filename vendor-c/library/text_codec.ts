// TextEncoder, TextDecoder, atob and btoa.
import { requireClass } from "./abstract";
import { domException, newBranded, stateOf } from "./branded";
import { copyBytes, fromUtf8, sequenceStart, sliceBytes, toUtf8, writeUtf8 } from "./bytes";

export function constructTextEncoder(): Value {
  return newBranded(new.target, constructTextEncoder, undefined);
}

export function encoderEncode(text: Value = ""): Uint8Array {
  return toUtf8($toString(text));
}

export function encoderEncodeInto(text: Value, target: Value): Value {
  text = $toString(text);
  return writeUtf8(text, bytesOf(requireClass(target, JS_CLASS_UINT8_ARRAY, "Uint8Array")), 0);
}

interface Decoder {
  fatal: boolean;
  ignoreBOM: boolean;
  /** Whether the stream has given any text. */
  started: boolean;
  /** The start of a character that the last chunk cut short. */
  held: Uint8Array | undefined;
}

export function constructTextDecoder(label: Value = "utf-8", options?: Value): Value {
  const name = $call(originalToLowerCase, $call(originalTrim, $toString(label)));
  if (name !== "utf-8" && name !== "utf8" && name !== "unicode-1-1-utf-8") {
    throwAbout(JS_CLASS_RANGE_ERROR, "the encoding % is not supported: Kiln has only UTF-8", name);
  }
  const decoder: Decoder = { fatal: !!options?.fatal, ignoreBOM: !!options?.ignoreBOM, started: false, held: undefined };
  return newBranded(new.target, constructTextDecoder, decoder);
}

export function decoderFatal(this: Value): boolean {
  return stateOf(this, constructTextDecoder).fatal;
}

export function decoderIgnoreBOM(this: Value): boolean {
  return stateOf(this, constructTextDecoder).ignoreBOM;
}

/** Where an unfinished character starts at the end of the bytes, or else their length. */
function endOfWholeCharacters(bytes: Uint8Array, length: number): number {
  const start = sequenceStart(bytes, length - 1);
  const lead = bytes[start];
  const cutShort = lead >= 0xc2 && lead <= 0xf4 && length - start < (lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
  // A valid start decodes as a single replacement.
  return cutShort && fromUtf8(bytes, start, length, false)!.length === 1 ? start : length;
}

export function decoderDecode(this: Value, input: Value, options: Value): string {
  const decoder: Decoder = stateOf(this, constructTextDecoder);
  const streaming = !!options?.stream;
  let bytes = input === undefined ? new Uint8Array(0) : bytesOf(input);
  let length = validateTyped(bytes);
  const { held, started } = decoder;
  decoder.held = undefined;
  decoder.started = false;
  if (held !== undefined) {
    const count = validateTyped(held);
    const joined = copyBytes(new Uint8Array(count + length), 0, held, 0, count);
    bytes = copyBytes(joined, count, bytes, 0, length);
    length += count;
  }
  const end = streaming && length > 0 ? endOfWholeCharacters(bytes, length) : length;
  const marked = !started && !decoder.ignoreBOM && bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  const text = fromUtf8(bytes, marked ? 3 : 0, end, decoder.fatal);
  if (text === undefined) throw new TypeError("the data is not valid UTF-8");
  if (end < length) decoder.held = sliceBytes(bytes, end, length);
  decoder.started = streaming && (started || end > 0);
  return text;
}

const BASE64_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

export function toBase64(data: Value): string {
  const text = $toString(data);
  let result = "";
  let bits = 0;
  let count = 0;
  for (let i = 0; i < text.length; i++) {
    const unit = $call(originalCharCodeAt, text, i);
    if (unit > 255) throw domException("InvalidCharacterError", `the character at ${i} is beyond Latin-1`);
    bits = ((bits & 0xff) << 8) | unit;
    for (count += 8; count >= 6; ) result += BASE64_DIGITS[(bits >> (count -= 6)) & 63];
  }
  if (count === 0) return result;
  return result + BASE64_DIGITS[(bits << (6 - count)) & 63] + (count === 2 ? "==" : "=");
}

export function fromBase64(data: Value): string {
  const text = $toString(data);
  let result = "";
  let bits = 0;
  let count = 0;
  let padding = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = $call(textIndexOf, BASE64_DIGITS, text[i]);
    if (digit >= 0 && padding === 0) {
      bits = ((bits & 0xff) << 6) | digit;
      if ((count += 6) >= 8) result += originalFromCharCode((bits >> (count -= 8)) & 255);
    } else if (text[i] === "=") {
      padding++;
    } else if (!$call(textIncludes, " \t\n\f\r", text[i])) {
      throw domException("InvalidCharacterError", `the character at ${i} is not valid in base 64`);
    }
  }
  // Each padding character stands for two bits that are left over.
  if (count === 6 || (padding > 0 && padding * 2 !== count)) {
    throw domException("InvalidCharacterError", "the length is not valid for base 64");
  }
  return result;
}
