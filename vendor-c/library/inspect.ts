// Describes any value for the console, in the manner of Node. It calls no getter of a property that
// it shows, and looks through a proxy at its target.
import { isArray } from "./abstract";
import { allOwnKeys, describeOwn } from "./descriptors";
import { errorToString } from "./error";
import { bracket, hasCharacter, indentLines, joinPieces, tabulate } from "./inspect_layout";
import { promiseResult, promiseState } from "./jobs";
import { isOwnEnumerable } from "./descriptors";
import { builtinTag, hasOwnKey, isErrorObject } from "./object";
import { ordinaryHasInstance } from "./operators";

const MAX_ITEMS = 100;
const MAX_BYTES = 50;

interface Inspection {
  maxDepth: number;
  /** The objects that are being described, from the outside in. */
  path: Value[];
  /** The objects that were found within themselves. */
  cycles: Value[];
  /** The depth of the last object that had anything in it. */
  lastDepth: number;
}

function positionIn(list: Value[], value: Value): number {
  let index = list.length - 1;
  while (index >= 0 && list[index] !== value) index--;
  return index;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

// ---- Primitives ----

function hexByte(byte: number, digits: string): string {
  return digits[byte >> 4] + digits[byte & 15];
}

function quote(text: string): string {
  let mark = "'";
  if (hasCharacter(text, "'"))
    mark = !hasCharacter(text, '"') ? '"' : !hasCharacter(text, "`") ? "`" : "'";
  let result = mark;
  for (let i = 0; i < text.length; i++) {
    const unit = $call(originalCharCodeAt, text, i);
    if (text[i] === mark || text[i] === "\\") result += "\\" + text[i];
    else if (unit >= 8 && unit <= 13 && unit !== 11) result += "\\" + "btn fr"[unit - 8];
    else if (unit < 32 || (unit >= 127 && unit < 160))
      result += "\\x" + hexByte(unit, "0123456789ABCDEF");
    else result += text[i];
  }
  return result + mark;
}

function showPrimitive(value: Value): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return value + "n";
  return isSameValue(value, -0) ? "-0" : String(value);
}

// ---- Headings ----

function dataProperty(object: Value, key: Key): Value {
  const own = describeOwn(object, key);
  return own !== undefined && own.flags & KN_HAS_VALUE ? own.value : undefined;
}

function functionName(value: Value): string {
  const name = typeof value === "function" ? dataProperty(value, "name") : "";
  return typeof name === "string" ? name : "";
}

/** The name of the nearest constructor, or undefined for an object that inherits from nothing. */
function constructorName(object: Value): string | undefined {
  while ((object = getPrototypeOf(object)) !== null && $classOf(object) !== JS_CLASS_PROXY) {
    const name = functionName(dataProperty(object, "constructor"));
    if (name !== "") return name;
  }
  return undefined;
}

function showFunction(value: Value, kind: string | undefined): string {
  const name = functionName(value);
  // A class has a read-only prototype property. Absence is all ones.
  if (isBuiltIn(value) || ownAttributes(value, "prototype") & KN_WRITABLE) {
    return `[${kind ?? "Function"}${name === "" ? " (anonymous)" : ": " + name}]`;
  }
  const parent = functionName(getPrototypeOf(value));
  return `[class ${name === "" ? "(anonymous)" : name}${parent === "" ? "" : " extends " + parent}]`;
}

/** Code from before classes makes errors that only inherit from Error.prototype. */
function isErrorLike(object: Value): boolean {
  return isErrorObject(object) || ordinaryHasInstance(Error, object);
}

function showError(error: Value, kind: string | undefined, indent: number): string {
  let text = error.stack;
  if (typeof text !== "string") {
    text = $call(errorToString, error);
  } else if (
    isErrorObject(error) &&
    !hasOwnKey(error, "stack") &&
    error.name === "Error" &&
    kind !== undefined
  ) {
    // A subclass that sets no name of its own is shown by its constructor's.
    text = $call(errorToString, { name: kind, message: error.message }) + errorTraceText(error);
  }
  return hasCharacter(text, "\n") ? indentLines(text, indent) : `[${text}]`;
}

/** The text of an object that is more than its properties and items, or else undefined. */
function showWhole(object: Value, kind: string | undefined, indent: number): string | undefined {
  const classId = $classOf(object);
  if (typeof object === "function") return showFunction(object, kind);
  if (isErrorLike(object)) return showError(object, kind, indent);
  if (classId === JS_CLASS_REGEXP) return $call(originalRegExpToString, object);
  if (classId === JS_CLASS_DATE) {
    return isNaN($call(originalGetTime, object))
      ? "Invalid Date"
      : $call(originalToISOString, object);
  }
  if (classId === JS_CLASS_STRING || (classId >= JS_CLASS_NUMBER && classId <= JS_CLASS_BIGINT)) {
    return `[${kind ?? builtinTag(object)}: ${showPrimitive($field(object, 0))}]`;
  }
  return undefined;
}

function showKind(object: Value, kind: string | undefined, size: string): string {
  const tag = object[symbolToStringTag];
  const name = kind === undefined ? `[${builtinTag(object)}${size}: null prototype]` : kind + size;
  const tagged =
    typeof tag === "string" &&
    tag !== "" &&
    tag !== kind &&
    !isOwnEnumerable(object, symbolToStringTag);
  return tagged ? `${name} [${tag}]` : name;
}

// ---- Contents ----

function showOwnValue(inspection: Inspection, object: Value, key: Key): string {
  const own = describeOwn(object, key);
  if (own === undefined || own.flags & KN_HAS_VALUE) return show(inspection, own?.value);
  if (own.setter === undefined) return own.value === undefined ? "undefined" : "[Getter]";
  return own.value === undefined ? "[Setter]" : "[Getter/Setter]";
}

function showKey(key: Key): string {
  if (typeof key === "symbol") return `[${String(key)}]`;
  return isPlainName(key) ? (key as string) : quote($toString(key));
}

function isIndex(key: Key): boolean {
  return typeof key === "number" || (typeof key === "string" && $toString(+key >>> 0) === key);
}

/** Gives how many elements it left out. `keys` starts with the indexes of a sparse array. */
function listElements(
  inspection: Inspection,
  pieces: string[],
  array: Value,
  keys: Value[],
): number {
  const length = array.length;
  const sparse = $classOf(currentCell(array)) === JS_CLASS_SPARSE_ARRAY;
  let index = 0;
  for (let shown = 0; index < length && pieces.length < MAX_ITEMS;) {
    let present = index;
    if (sparse) present = shown < keys.length && isIndex(keys[shown]) ? +keys[shown] : length;
    else while (present < length && !hasOwnKey(array, present)) present++;
    if (present > index) {
      $append(pieces, `<${counted(present - index, "empty item")}>`);
      index = present;
    } else {
      $append(pieces, showOwnValue(inspection, array, $toKey(index++)));
      shown++;
    }
  }
  return length - index;
}

/** Gives how many entries it left out. */
function listEntries(inspection: Inspection, pieces: string[], collection: Value): number {
  const isMap = $classOf(collection) === JS_CLASS_MAP;
  let omitted = 0;
  $call(isMap ? originalMapForEach : originalSetForEach, collection, (value: Value, key: Value) => {
    if (pieces.length === MAX_ITEMS) omitted++;
    else $append(pieces, (isMap ? show(inspection, key) + " => " : "") + show(inspection, value));
  });
  return omitted;
}

/** An instance of one of the web's classes shows its pairs, or else what the class's getters give. */
function listBranded(inspection: Inspection, pieces: string[], object: Value, prototype: Value): void {
  if (prototype === undefined || !isPristine(prototype)) return;
  if (hasOwnKey(prototype, "forEach")) {
    return $call(prototype.forEach, object, (value: Value, name: string) => $append(pieces, `${quote(name)} => ${quote(value)}`));
  }
  const keys = allOwnKeys(prototype);
  for (let i = 0; i < keys.length; i++) {
    if (ownAttributes(prototype, keys[i]) & KN_ACCESSOR) $append(pieces, `${showKey(keys[i])}: ${show(inspection, getFor(prototype, keys[i], object))}`);
  }
}

/** Lists what an instance of a built-in class holds other than in properties. */
function listInternals(inspection: Inspection, pieces: string[], object: Value): void {
  const classId = $classOf(object);
  if (classId === JS_CLASS_WEAK_MAP || classId === JS_CLASS_WEAK_SET) {
    $append(pieces, "<items unknown>");
  } else if (classId === JS_CLASS_PROMISE) {
    const state = promiseState(object);
    const result =
      state === JS_PROMISE_PENDING ? "<pending>" : show(inspection, promiseResult(object));
    $append(pieces, state === JS_PROMISE_REJECTED ? "<rejected> " + result : result);
  } else if (classId === JS_CLASS_ARRAY_BUFFER) {
    const length = viewLength(object);
    const view = new Uint8Array(object);
    const bytes: string[] = [];
    for (let i = 0; i < length && i < MAX_BYTES; i++)
      $append(bytes, hexByte(view[i], "0123456789abcdef"));
    if (length > MAX_BYTES) $append(bytes, "... " + counted(length - MAX_BYTES, "more byte"));
    $append(pieces, `[Uint8Contents]: <${joinPieces(bytes, " ")}>`, "byteLength: " + length);
  } else if (classId === JS_CLASS_DATA_VIEW) {
    $append(pieces, "byteLength: " + object.byteLength, "byteOffset: " + object.byteOffset);
    $append(pieces, "buffer: " + show(inspection, object.buffer));
  } else if (classId === JS_CLASS_BRANDED) {
    listBranded(inspection, pieces, object, $field(object, 0).prototype);
  }
}

function listProperties(
  inspection: Inspection,
  pieces: string[],
  object: Value,
  keys: Key[],
  indexed: boolean,
): void {
  const isError = isErrorLike(object);
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if (indexed && isIndex(key)) continue;
    if (isError && (key === "name" || key === "message" || key === "stack")) continue;
    if (isOwnEnumerable(object, key))
      $append(pieces, `${showKey(key)}: ${showOwnValue(inspection, object, key)}`);
  }
  for (let i = 0; isError && i < keys.length; i++) {
    const key = keys[i];
    if ((key === "cause" || key === "errors") && !isOwnEnumerable(object, key)) {
      $append(pieces, `[${key}]: ${showOwnValue(inspection, object, key)}`);
    }
  }
}

function allNumeric(list: Value, count: number): boolean {
  for (let i = 0; i < count; i++) {
    const item = dataProperty(list, i);
    if (typeof item !== "number" && typeof item !== "bigint") return false;
  }
  return true;
}

function showObject(inspection: Inspection, object: Value): string {
  const depth = inspection.path.length;
  const indent = depth * 2;
  const classId = $classOf(object);
  const typed = classId >= JS_CLASS_UINT8C_ARRAY && classId <= JS_CLASS_BIGUINT64_ARRAY;
  const listed = typed || isArray(object);
  const kind = constructorName(object);
  const whole = showWhole(object, kind, indent);
  // A long buffer's keys would take far more memory than the buffer.
  const keys =
    (typed || $classOf(currentCell(object)) === JS_CLASS_ARRAY) && object.length > MAX_ITEMS
      ? []
      : allOwnKeys(object);

  // Past the greatest depth only emptiness matters, and what lies within is not described.
  const pieces: string[] = [];
  let omitted = 0;
  let size = "";
  $append(inspection.path, object);
  if (listed) {
    omitted = listElements(inspection, pieces, object, keys);
    size = `(${object.length})`;
  } else if (classId === JS_CLASS_MAP || classId === JS_CLASS_SET) {
    omitted = listEntries(inspection, pieces, object);
    size = `(${pieces.length + omitted})`;
  } else {
    listInternals(inspection, pieces, object);
  }
  const items = pieces.length;
  if (omitted > 0) $append(pieces, "... " + counted(omitted, "more item"));
  listProperties(inspection, pieces, object, keys, listed || classId === JS_CLASS_STRING);
  inspection.path.length = depth;

  let heading =
    whole ?? (classId === JS_CLASS_ARGUMENTS ? "[Arguments]" : showKind(object, kind, size));
  heading = heading === "Object" || heading === "Array" + size ? "" : heading + " ";
  if (pieces.length === 0) return whole ?? heading + (listed ? "[]" : "{}");
  if (depth > inspection.maxDepth)
    return kind === undefined ? showKind(object, kind, "") : `[${showKind(object, kind, "")}]`;

  const cycle = positionIn(inspection.cycles, object);
  if (cycle >= 0) heading = `<ref *${cycle + 1}> ${heading}`;
  const rows =
    listed && pieces.length > 6
      ? tabulate(pieces, omitted > 0 ? items : pieces.length, indent, allNumeric(object, items))
      : pieces;
  // Only the innermost three levels share a line.
  const mayJoin = rows === pieces && inspection.lastDepth - depth < 3;
  return bracket(heading + (listed ? "[" : "{"), rows, listed ? "]" : "}", indent, mayJoin);
}

function show(inspection: Inspection, value: Value): string {
  if (inspection.path.length > inspection.maxDepth + 1) return "";
  if (!$isObject(value)) return showPrimitive(value);
  while ($classOf(value) === JS_CLASS_PROXY) {
    if ($field(value, 1) === null) return "<Revoked Proxy>";
    value = $field(value, 0);
  }
  const { path, cycles } = inspection;
  if (positionIn(path, value) < 0) {
    if (path.length <= inspection.maxDepth) inspection.lastDepth = path.length;
    return showObject(inspection, value);
  }
  if (positionIn(cycles, value) < 0) $append(cycles, value);
  return `[Circular *${positionIn(cycles, value) + 1}]`;
}

/** Describes a value as it would appear inside an object, so a string is quoted. */
export function inspectToDepth(value: Value, maxDepth: number): string {
  return show({ maxDepth, path: [], cycles: [], lastDepth: 0 }, value);
}

/** What console.log prints for one value. */
export function inspect(value: Value): string {
  return typeof value === "string" ? value : inspectToDepth(value, 2);
}
