// JSON where it calls a program's code. builtins/json_parse.c and json_stringify.c do the rest.
import { isArray, lengthOf, toInteger } from "./abstract";

const ENUMERABLE_STRINGS = KN_LIST_STRINGS | KN_LIST_ENUMERABLE_ONLY;

export function finishJsonParse(text: string, state: Value): Value {
  for (;;) {
    const result = resumeJsonParse(text, state);
    if (result !== undefined) return result;
  }
}

export function parseJsonAndRevive(text: string, reviver: Value): Value {
  return revive({ "": parseJson(text) }, "", reviver);
}

function revive(holder: Value, key: Value, reviver: Value): Value {
  const value = holder[key];
  if ($isObject(value)) {
    const keys = isArray(value) ? undefined : ownKeys(value, ENUMERABLE_STRINGS);
    const count = keys ? keys.length : lengthOf(value);
    for (let i = 0; i < count; i++) {
      const name = keys ? keys[i] : i;
      const revived = revive(value, name, reviver);
      if (revived === undefined) deleteOwn(value, $toKey(name));
      else defineOwn(value, $toKey(name), KN_HAS_DATA | KN_PLAIN, revived);
    }
  }
  return $call(reviver, holder, $toString(key), value);
}

interface JsonWriter {
  replacer: Value;
  /** The only keys to write, if the replacer is a list. */
  keys: string[] | undefined;
  gap: string;
  /** The open containers, outermost first. */
  open: Value[];
  text: string;
}

export function stringifyJson(value: Value, replacer: Value, space: Value): Value {
  let keys: string[] | undefined;
  if (typeof replacer !== "function") {
    if (replacer && isArray(replacer)) keys = listedKeys(replacer);
    replacer = undefined;
  }
  const gap = space === undefined ? "" : gapFor(space);
  if (!replacer && !keys) {
    let result = writePlainJson(value, gap);
    while ($isObject(result)) result = writePlainJson(value, gap, result);
    if (result !== null) return result;
  }
  const writer: JsonWriter = { replacer, keys, gap, open: [], text: "" };
  return writeMember(writer, { "": value }, "", "", "\n") ? writer.text : undefined;
}

function listedKeys(list: Value): string[] {
  const keys: string[] = [];
  const seen = newInstance(JS_CLASS_OBJECT, null);
  const count = lengthOf(list);
  for (let i = 0; i < count; i++) {
    const item = list[i];
    const classId = $classOf(item);
    const wrapped = classId === JS_CLASS_STRING || classId === JS_CLASS_NUMBER;
    if (!wrapped && typeof item !== "string" && typeof item !== "number") continue;
    const key = $toString(item);
    if (!seen[key]) $append(keys, key);
    seen[key] = true;
  }
  return keys;
}

/** The primitive that JSON uses in place of a wrapper object; anything else as it is. */
function unwrap(value: Value): Value {
  const classId = $classOf(value);
  if (classId === JS_CLASS_NUMBER) return +value;
  if (classId === JS_CLASS_STRING) return $toString(value);
  return classId === JS_CLASS_BOOLEAN || classId === JS_CLASS_BIGINT ? $field(value, 0) : value;
}

function gapFor(space: Value): string {
  space = unwrap(space);
  const source = typeof space === "string" ? space : "";
  const width = typeof space === "number" ? toInteger(space) : source.length;
  let gap = "";
  for (let i = 0; i < width && i < 10; i++) gap += source ? source[i] : " ";
  return gap;
}

/** Writes `prefix` and then holder[key], unless JSON has no form for that. Returns whether it did. */
function writeMember(writer: JsonWriter, holder: Value, key: Value, prefix: string, line: string): boolean {
  let value = holder[key];
  if ($isObject(value) || typeof value === "bigint") {
    const toJSON = value.toJSON;
    if (typeof toJSON === "function") value = $call(toJSON, value, $toString(key));
  }
  if (writer.replacer) value = $call(writer.replacer, holder, $toString(key), value);
  if ($isObject(value)) value = unwrap(value);
  if (typeof value === "function") return false;
  if ($isObject(value)) {
    writer.text += prefix;
    writeContainer(writer, value, line);
    return true;
  }
  const text = writePlainJson(value, "");
  if (text === null) throw new TypeError("Do not know how to serialize a BigInt");
  if (text === undefined) return false;
  writer.text += prefix + text;
  return true;
}

/** `line` is a line break and the indentation of the container's brackets. */
function writeContainer(writer: JsonWriter, container: Value, line: string): void {
  const { open, gap } = writer;
  const depth = open.length;
  for (let i = 0; i < depth; i++) {
    if (open[i] === container) throw new TypeError("Converting circular structure to JSON");
  }
  if (depth === KN_JSON_MAX_DEPTH) {
    throwAbout(JS_CLASS_RANGE_ERROR, "JSON.stringify: nested more than % deep", depth);
  }
  $append(open, container);

  const keys = isArray(container) ? undefined : (writer.keys ?? ownKeys(container, ENUMERABLE_STRINGS));
  const count = keys ? keys.length : lengthOf(container);
  const inner = gap && line + gap;
  let separator = "";
  writer.text += keys ? "{" : "[";
  for (let i = 0; i < count; i++) {
    let prefix = separator + inner;
    if (keys) prefix += writePlainJson(keys[i], "") + (gap ? ": " : ":");
    if (!writeMember(writer, container, keys ? keys[i] : i, prefix, inner)) {
      if (keys) continue;
      writer.text += prefix + "null";
    }
    separator = ",";
  }
  if (separator && gap) writer.text += line;
  writer.text += keys ? "}" : "]";
  open.length = depth;
}
