// Headers. A message's fields are one string, of lines as they are on the wire, which takes little
// RAM and no work to send. Every line is checked as it is added, here or by the parser.
import { newBranded, stateOf } from "./branded";
import { iteratePairs, type Pair, readPairs, sortPairs, visitPairs } from "./pairs";
import { cut, lowerCase } from "./web_text";

const MAX_FIELDS_LENGTH = 65536;

/** The state of a Request or a Response is that of its Headers too. */
export interface FieldHolder {
  fields: string;
  immutable: boolean;
}

export function isToken(text: string): boolean {
  return text !== "" && spanText(text, 0, '"(),/:;<=>?@[\\]{}', 33, 126) === text.length;
}

function isBlank(character: string): boolean {
  return character === " " || character === "\t" || character === "\r" || character === "\n";
}

function trimmed(text: string, start: number, end: number): string {
  while (start < end && isBlank(text[start])) start++;
  while (start < end && isBlank(text[end - 1])) end--;
  return cut(text, start, end);
}

/** The values of every line with this name, joined by commas. */
export function fieldValue(fields: string, name: string): string | undefined {
  let result;
  for (let line = 0; (line = findField(fields, name, line)) >= 0; ) {
    const start = line + name.length + 1;
    line = spanText(fields, start, "\n") + 1;
    const value = trimmed(fields, start, line - 2);
    result = result === undefined ? value : result + (name === "cookie" ? "; " : ", ") + value;
  }
  return result;
}

export function hasField(fields: string, name: string): boolean {
  return findField(fields, name, 0) >= 0;
}

export function withoutField(fields: string, name: string): string {
  let kept = "";
  let start = 0;
  for (let line; (line = findField(fields, name, start)) >= 0; start = spanText(fields, line, "\n") + 1) kept += cut(fields, start, line);
  return start === 0 ? fields : kept + cut(fields, start);
}

function checkedName(name: Value): string {
  name = $toString(name);
  if (!isToken(name)) throwAbout(JS_CLASS_TYPE_ERROR, "% is not a valid header name", name);
  return name;
}

function checkedLine(name: string, value: Value): string {
  value = $toString(value);
  value = trimmed(value, 0, value.length);
  if (spanText(value, 0, "\0\r\n", 0, 255) < value.length) {
    // The value stays out of the message, since it may be a secret.
    throwAbout(JS_CLASS_TYPE_ERROR, "the value of the header % has a line break, a NUL or a character beyond Latin-1", name);
  }
  return `${name}: ${value}\r\n`;
}

function withLine(fields: string, line: string): string {
  if (fields.length + line.length > MAX_FIELDS_LENGTH) throw new RangeError(`headers have at most ${MAX_FIELDS_LENGTH} bytes`);
  return fields + line;
}

/** The fields for whatever the constructor of Headers takes. */
export function fieldsFrom(init: Value): string {
  if (init === undefined) return "";
  if ($classOf(init) === JS_CLASS_BRANDED && $field(init, 0) === constructHeaders) return $field(init, 1).fields;
  let fields = "";
  readPairs(init, (name, value) => {
    fields = withLine(fields, checkedLine(checkedName(name), value));
  });
  return fields;
}

export function constructHeaders(init: Value = undefined): Value {
  return newBranded(new.target, constructHeaders, { fields: fieldsFrom(init), immutable: false });
}

function holderOf(headers: Value): FieldHolder {
  return stateOf(headers, constructHeaders);
}

function changeableHolder(headers: Value): FieldHolder {
  if (holderOf(headers).immutable) throw new TypeError("these headers are immutable: copy them with new Headers(headers)");
  return holderOf(headers);
}

export function headersAppend(this: Value, name: Value, value: Value): void {
  const line = checkedLine(checkedName(name), value);
  const holder = changeableHolder(this);
  holder.fields = withLine(holder.fields, line);
}

export function headersSet(this: Value, name: Value, value: Value): void {
  const line = checkedLine((name = checkedName(name)), value);
  const holder = changeableHolder(this);
  holder.fields = withLine(withoutField(holder.fields, name), line);
}

export function headersDelete(this: Value, name: Value): void {
  name = checkedName(name);
  const holder = changeableHolder(this);
  holder.fields = withoutField(holder.fields, name);
}

export function headersGet(this: Value, name: Value): string | null {
  name = lowerCase(checkedName(name));
  return fieldValue(holderOf(this).fields, name) ?? null;
}

export function headersHas(this: Value, name: Value): boolean {
  name = checkedName(name);
  return hasField(holderOf(this).fields, name);
}

/** Sorted by name, with the values of a name joined, except for cookies to be set. */
function listFields(fields: string): Pair[] {
  const lines: Pair[] = [];
  for (let start = 0, end; start < fields.length; start = end + 1) {
    const colon = spanText(fields, start, ":");
    end = spanText(fields, colon, "\n");
    $append(lines, { name: lowerCase(cut(fields, start, colon)), value: trimmed(fields, colon + 1, end) });
  }
  sortPairs(lines);
  let count = 0;
  for (let i = 0; i < lines.length; i++) {
    const { name, value } = lines[i];
    if (count === 0 || lines[count - 1].name !== name || name === "set-cookie") lines[count++] = lines[i];
    else lines[count - 1].value += (name === "cookie" ? "; " : ", ") + value;
  }
  lines.length = count;
  return lines;
}

export function headersGetSetCookie(this: Value): string[] {
  const pairs = listFields(holderOf(this).fields);
  const cookies: string[] = [];
  for (let i = 0; i < pairs.length; i++) if (pairs[i].name === "set-cookie") $append(cookies, pairs[i].value);
  return cookies;
}

function listerOfHeaders(headers: Value): () => Pair[] {
  const holder = holderOf(headers);
  let listed: string | undefined;
  let pairs: Pair[];
  return () => (listed === holder.fields ? pairs : (pairs = listFields((listed = holder.fields))));
}

export function headersKeys(this: Value): Value {
  return iteratePairs(listerOfHeaders(this), KN_ITERATE_KEYS);
}

export function headersValues(this: Value): Value {
  return iteratePairs(listerOfHeaders(this), KN_ITERATE_VALUES);
}

export function headersEntries(this: Value): Value {
  return iteratePairs(listerOfHeaders(this), KN_ITERATE_ENTRIES);
}

export function headersForEach(this: Value, callback: Value, receiver?: Value): void {
  visitPairs(listerOfHeaders(this), this, callback, receiver);
}
