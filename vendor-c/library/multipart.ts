// Forms as multipart/form-data (RFC 7578), with text fields only.
import { fieldValue } from "./headers";
import type { Pair } from "./pairs";
import { cut, lowerCase, startsWith, throwUnsupported, toHexadecimal } from "./web_text";

/** The value of a parameter, as in `form-data; name="x"`. */
function parameterOf(header: string, name: string): string | undefined {
  for (let start = spanText(header, 0, ";"); start < header.length; ) {
    const equals = spanText(header, start + 1, "=;");
    const quoted = header[equals] === "=" && header[equals + 1] === '"';
    const end = quoted ? spanText(header, equals + 2, '"') : spanText(header, equals, ";");
    if (lowerCase($call(originalTrim, cut(header, start + 1, equals))) === name) {
      return quoted ? cut(header, equals + 2, end) : $call(originalTrim, cut(header, equals + 1, end));
    }
    start = spanText(header, end, ";");
  }
  return undefined;
}

/** Escapes what would end a field's name, or undoes that. */
function convertName(name: string, escaping: boolean): string {
  for (let i = 0; i < 3; i++) {
    const plain = '"\r\n'[i];
    const escape = cut("%22%0D%0A", i * 3, i * 3 + 3);
    name = escaping ? $call(textReplaceAll, name, plain, escape) : $call(textReplaceAll, name, escape, plain);
  }
  return name;
}

function withCrlf(text: string): string {
  text = $call(textReplaceAll, $call(textReplaceAll, text, "\r\n", "\n"), "\r", "\n");
  return $call(textReplaceAll, text, "\n", "\r\n");
}

/** One that no value has. Names need no check: they cannot start a line. */
export function chooseBoundary(pairs: Pair[]): string {
  const boundary = `kiln-${cut(toHexadecimal(originalRandom()), 2)}`;
  for (let i = 0; i < pairs.length; i++) if ($call(textIncludes, pairs[i].value, boundary)) return chooseBoundary(pairs);
  return boundary;
}

export function formatMultipart(pairs: Pair[], boundary: string): string {
  let text = "";
  for (let i = 0; i < pairs.length; i++) {
    const name = convertName(withCrlf(pairs[i].name), true);
    text += `--${boundary}\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${withCrlf(pairs[i].value)}\r\n`;
  }
  return `${text}--${boundary}--\r\n`;
}

export function parseMultipart(text: string, contentType: string): Pair[] {
  const boundary = parameterOf(contentType, "boundary");
  const parts: string[] = boundary && boundary.length <= 70 ? $call(textSplit, "\r\n" + text, "\r\n--" + boundary) : [];
  const pairs: Pair[] = [];
  for (let i = 1; i < parts.length; i++) {
    const part = parts[i];
    if (startsWith(part, "--")) return pairs;
    const end = $call(textIndexOf, part, "\r\n\r\n");
    const disposition = (end > 0 && fieldValue(cut(part, 0, end + 2), "content-disposition")) || "";
    const name = parameterOf(disposition, "name");
    if (name === undefined) break;
    if (parameterOf(disposition, "filename") !== undefined) throwUnsupported("files in a form: send a file as the whole body");
    $append(pairs, { name: convertName(name, false), value: cut(part, end + 4) });
  }
  throw new TypeError("the body is not valid multipart/form-data");
}
