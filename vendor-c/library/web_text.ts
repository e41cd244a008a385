// The text handling that URLs, headers and forms share.
import { domException } from "./branded";
import { fromUtf8, toUtf8 } from "./bytes";

export function cut(text: string, start: number, end?: number): string {
  return $call(textSlice, text, start, end);
}

export function lowerCase(text: string): string {
  return $call(originalToLowerCase, text);
}

export function startsWith(text: string, start: string): boolean {
  return $call(textStartsWith, text, start);
}

export function hasAnyOf(text: string, characters: string): boolean {
  return spanText(text, 0, characters) < text.length;
}

export function isDigits(text: string): boolean {
  return text !== "" && spanText(text, 0, "", 48, 57) === text.length;
}

export function isHexadecimal(text: string): boolean {
  return spanText(lowerCase(text), 0, ":;<=>?@[\\]^_`", 48, 102) === text.length;
}

export function toHexadecimal(number: number): string {
  return $call(originalNumberToString, number, 16);
}

/** A program's value as text, with U+FFFD for each lone surrogate. */
export function toScalars(value: Value): string {
  const text = $toString(value);
  return spanText(text, 0, "", 0, 0xd7ff) === text.length ? text : textOfBytes(toUtf8(text));
}

function textOfBytes(bytes: Uint8Array): string {
  return fromUtf8(bytes, 0, validateTyped(bytes), false)!;
}

/** Escapes the characters of a set, and all that is not printable ASCII. */
export function percentEncode(text: string, set: string): string {
  let result = "";
  for (let start = 0; ; ) {
    const stop = spanText(text, start, set, 32, 126);
    if (stop === text.length) return start === 0 ? text : result + cut(text, start);
    result += cut(text, start, stop);
    start = spanText(text, stop + 1, "", 127, 0xffff);
    const bytes = toUtf8(cut(text, stop, start));
    for (let i = 0, count = validateTyped(bytes); i < count; i++) {
      result += `%${"0123456789ABCDEF"[bytes[i] >> 4]}${"0123456789ABCDEF"[bytes[i] & 15]}`;
    }
  }
}

function digitValue(byte: number): number {
  if (byte >= 48 && byte <= 57) return byte - 48;
  return (byte | 32) >= 97 && (byte | 32) <= 102 ? (byte | 32) - 87 : -256;
}

/** Decodes escapes in place, and gives the new length. A bad escape stays as it is. */
export function unescapeBytes(bytes: Uint8Array): number {
  let length = 0;
  for (let i = 0, count = validateTyped(bytes); i < count; i++) {
    const escaped = bytes[i] === 37 && i + 2 < count ? digitValue(bytes[i + 1]) * 16 + digitValue(bytes[i + 2]) : -1;
    bytes[length++] = escaped < 0 ? bytes[i] : escaped;
    if (escaped >= 0) i += 2;
  }
  return length;
}

export function percentDecode(text: string): string {
  if (!hasAnyOf(text, "%")) return text;
  const bytes = toUtf8(text);
  return fromUtf8(bytes, 0, unescapeBytes(bytes), false)!;
}

export function throwUnsupported(what: string): never {
  throw domException("NotSupportedError", `Kiln does not support ${what}`);
}
