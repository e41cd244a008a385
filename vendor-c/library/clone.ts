// structuredClone.
import { constructDOMException, domException } from "./branded";
import { isBufferOrView } from "./bytes";
import { defineHidden, describeOwn } from "./descriptors";
import { inspectToDepth } from "./inspect";
import { hasOwnKey, isErrorObject } from "./object";
import { ordinaryHasInstance } from "./operators";

function refuseToClone(value: Value): never {
  throw domException("DataCloneError", inspectToDepth(value, -1) + " could not be cloned");
}

function isDetached(bufferOrView: Value): boolean {
  try {
    requireAttached(bufferOrView);
    return false;
  } catch {
    return true;
  }
}

function copyError(error: Value): Value {
  const name = error.name;
  if (ordinaryHasInstance(constructDOMException, error)) return domException(name, error.message);
  const classes: Value = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
  const message = describeOwn(error, "message");
  const kind = typeof name === "string" && hasOwnKey(classes, name) ? classes[name] : Error;
  return new kind(message !== undefined && message.flags & KN_HAS_VALUE ? $toString(message.value) : undefined);
}

/** A copy without the values that the object holds. */
function copyShell(value: Value, copies: Value): Value {
  const classId = $classOf(value);
  if (classId === JS_CLASS_OBJECT || classId === JS_CLASS_ARGUMENTS) return {};
  if (classId === JS_CLASS_ARRAY || classId === JS_CLASS_SPARSE_ARRAY) return [];
  if (classId === JS_CLASS_MAP) return new Map();
  if (classId === JS_CLASS_SET) return new Set();
  if (classId === JS_CLASS_DATE) return new Date($call(originalGetTime, value));
  if (classId === JS_CLASS_REGEXP) return new RegExp(value);
  if (isErrorObject(value)) return copyError(value);
  if (isBufferOrView(value) && !isDetached(value)) {
    if (classId === JS_CLASS_ARRAY_BUFFER) return bufferOfView(new Uint8Array(bytesOf(value)));
    return newViewLike(classId, cloneValue(bufferOfView(value), copies), value);
  }
  if (classId === JS_CLASS_STRING || classId === JS_CLASS_NUMBER || classId === JS_CLASS_BOOLEAN || classId === JS_CLASS_BIGINT) {
    return toObject($field(value, 0));
  }
  return refuseToClone(value);
}

/** A Map's keys and values in turn, or a Set's items twice each, as they are now. */
export function listEntries(collection: Value): Value[] {
  const list: Value[] = [];
  const forEach = $classOf(collection) === JS_CLASS_MAP ? originalMapForEach : originalSetForEach;
  $call(forEach, collection, (value: Value, key: Value) => $append(list, key, value));
  return list;
}

function cloneValue(value: Value, copies: Value): Value {
  if (!$isObject(value)) return typeof value === "symbol" ? refuseToClone(value) : value;
  let copy = $call(originalMapGet, copies, value);
  if (copy !== undefined) return copy;
  $call(originalMapSet, copies, value, (copy = copyShell(value, copies)));

  const classId = $classOf(copy);
  if (classId === JS_CLASS_MAP || classId === JS_CLASS_SET) {
    const entries = listEntries(value);
    const add = classId === JS_CLASS_MAP ? originalMapSet : originalSetAdd;
    for (let i = 0; i < entries.length; i += 2) $call(add, copy, cloneValue(entries[i], copies), cloneValue(entries[i + 1], copies));
  } else if (isErrorObject(copy)) {
    const stack = value.stack;
    if (typeof stack === "string") defineHidden(copy, "stack", stack);
    if (hasOwnKey(value, "cause")) defineHidden(copy, "cause", cloneValue(value.cause, copies));
  } else if (classId <= JS_CLASS_SPARSE_ARRAY) {
    const length = classId === JS_CLASS_OBJECT ? 0 : value.length;
    const keys = ownKeys(value, KN_LIST_STRINGS | KN_LIST_ENUMERABLE_ONLY | KN_LIST_AS_KEYS);
    for (let i = 0; i < keys.length; i++) {
      // A getter may have deleted it.
      if (hasOwnKey(value, keys[i])) $define(copy, keys[i], cloneValue(value[keys[i]], copies));
    }
    if (classId !== JS_CLASS_OBJECT) copy.length = length;
  }
  return copy;
}

export function cloneStructure(value: Value, options: Value): Value {
  const transferred = new Set();
  for (const buffer of options?.transfer ?? []) {
    if ($classOf(buffer) !== JS_CLASS_ARRAY_BUFFER || isDetached(buffer) || $call(originalSetHas, transferred, buffer)) {
      throw domException("DataCloneError", "only an attached ArrayBuffer can be transferred, and only once");
    }
    $call(originalSetAdd, transferred, buffer);
  }
  const copy = cloneValue(value, new Map());
  $call(originalSetForEach, transferred, (buffer: Value) => detachBuffer(buffer));
  return copy;
}
