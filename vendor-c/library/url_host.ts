// The host of a URL, as the WHATWG URL standard has it. Each function gives undefined for a bad one.
import { cut, hasAnyOf, isDigits, isHexadecimal, lowerCase, percentDecode, percentEncode, startsWith, toHexadecimal } from "./web_text";

const FORBIDDEN_IN_HOST = "\0\t\n\r #/:<>?@[\\]^|";

/** NaN unless it is decimal, octal or hexadecimal. */
function addressNumber(part: string): number {
  if (startsWith(part, "0x")) return isHexadecimal(cut(part, 2)) ? originalParseInt("0" + cut(part, 2), 16) : NaN;
  if (!isDigits(part)) return NaN;
  return part[0] !== "0" ? +part : hasAnyOf(part, "89") ? NaN : originalParseInt(part, 8);
}

/** A name whose last label is a number must be an IPv4 address. */
function nameOrAddress(name: string): string | undefined {
  if (!hasAnyOf(name, "0123456789")) return name;
  const parts: string[] = $call(textSplit, name, ".");
  if (parts.length === 4 && name === `${+parts[0] & 255}.${+parts[1] & 255}.${+parts[2] & 255}.${+parts[3] & 255}`) return name;
  if (parts.length > 1 && parts[parts.length - 1] === "") parts.length--;
  const last = parts.length - 1;
  let address = addressNumber(parts[last]);
  if (!(address >= 0) && !isDigits(parts[last])) return name;
  if (last > 3 || !(address <= -1 >>> (8 * last))) return undefined;
  for (let i = 0; i < last; i++) {
    const number = addressNumber(parts[i]);
    if (!(number < 256)) return undefined;
    address |= number << (24 - 8 * i);
  }
  return `${address >>> 24}.${(address >> 16) & 255}.${(address >> 8) & 255}.${address & 255}`;
}

/** The 16-bit groups on one side of "::". */
function addressGroups(text: string, isLast: boolean): number[] | undefined {
  const groups: number[] = [];
  const parts: string[] = text === "" ? [] : $call(textSplit, text, ":");
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    if (isLast && i === parts.length - 1 && hasAnyOf(part, ".")) {
      const bytes = $call(textSplit, part, ".");
      if (bytes.length !== 4 || !isDigits(bytes[3]) || nameOrAddress(part) !== part) return undefined;
      $append(groups, bytes[0] * 256 + +bytes[1], bytes[2] * 256 + +bytes[3]);
    } else {
      if (part === "" || part.length > 4 || !isHexadecimal(part)) return undefined;
      $append(groups, originalParseInt(part, 16));
    }
  }
  return groups;
}

function parseIPv6(text: string): string | undefined {
  const sides: string[] = $call(textSplit, text, "::");
  const shortened = sides.length === 2;
  const groups = addressGroups(sides[0], !shortened);
  const tail = addressGroups(shortened ? sides[1] : "", true);
  if (sides.length > 2 || !groups || !tail || (shortened ? groups.length + tail.length > 7 : groups.length !== 8)) return undefined;
  while (groups.length + tail.length < 8) $append(groups, 0);
  for (let i = 0; i < tail.length; i++) $append(groups, tail[i]);

  // The first of the longest runs of two or more zeros is left out.
  let gap = -1;
  let longest = 1;
  for (let i = 0, run = 0; i < 8; i++) {
    run = groups[i] === 0 ? run + 1 : 0;
    if (run > longest) gap = i + 1 - (longest = run);
  }
  let result = "[";
  for (let i = 0; i < 8; i++) {
    if (i === gap) {
      result += i === 0 ? "::" : ":";
      i += longest - 1;
    } else {
      result += toHexadecimal(groups[i]) + (i < 7 ? ":" : "");
    }
  }
  return result + "]";
}

/** Throws for a name beyond ASCII, which would need Unicode's large tables for IDNA. */
export function parseHost(text: string, special: boolean): string | undefined {
  if (text[0] === "[") return text[text.length - 1] === "]" ? parseIPv6(cut(text, 1, -1)) : undefined;
  if (!special) return hasAnyOf(text, FORBIDDEN_IN_HOST) ? undefined : percentEncode(text, "");
  const name = percentDecode(text);
  if (spanText(name, 0, "", 0, 127) < name.length && !$call(textIncludes, name, "\ufffd")) {
    throwAbout(JS_CLASS_TYPE_ERROR, "Kiln does not support international host names: give % in its xn-- form", name);
  }
  return name === "" || spanText(name, 0, "#%/:<>?@[\\]^|", 33, 126) < name.length ? undefined : nameOrAddress(lowerCase(name));
}
