// What compiled code calls for spread, for-in, tagged templates and `import *`. builtins/records.c
// and builtins/spread.c have the quick cases.
import { requireCallable } from "./abstract";
import { allOwnKeys, defineOrThrow, isOwnEnumerable } from "./descriptors";
import { objectFreeze, objectPreventExtensions } from "./object";

export function requireDestructurable(value: Value): Value {
  if (value === undefined || value === null)
    throwAbout(JS_CLASS_TYPE_ERROR, "cannot destructure %", value);
  return value;
}

export function appendIterated(array: Value[], iterable: Value): Value[] {
  for (const item of iterable) $append(array, item);
  return array;
}

function isSkipped(key: Key, skipped: Value[] | undefined): boolean {
  if (skipped === undefined) return false;
  for (let i = 0; i < skipped.length; i++) if ($toKey(skipped[i]) === key) return true;
  return false;
}

/** CopyDataProperties. */
export function copyAnyProperties(
  target: Value,
  value: Value,
  skipped: Value[] | undefined,
): Value {
  if (value === undefined || value === null) return target;
  const source = toObject(value);
  const keys = allOwnKeys(source);
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if (!isSkipped(key, skipped) && isOwnEnumerable(source, key)) $define(target, key, source[key]);
  }
  return target;
}

/** The keys that for-in visits. A property hides those further up, even if it is not enumerable. */
export function listInheritedKeys(object: Value): string[] {
  const result: string[] = [];
  const seen = newInstance(JS_CLASS_OBJECT, null);
  for (; object !== null; object = getPrototypeOf(object)) {
    const keys = ownKeys(object, KN_LIST_STRINGS | KN_LIST_AS_KEYS);
    for (let i = 0; i < keys.length; i++) {
      const key = keys[i];
      const attributes = key in seen ? -1 : ownAttributes(object, key);
      if (attributes < 0) continue;
      // Nothing lies above Object.prototype for its keys to hide.
      if (object !== ObjectPrototype) seen[key] = true;
      if (attributes & KN_ENUMERABLE) $append(result, $toString(key));
    }
  }
  return result;
}

export function templateObject(cooked: Value, raw: Value): Value {
  defineOrThrow(toObject(cooked), "raw", KN_HAS_DATA, objectFreeze(raw));
  return objectFreeze(cooked);
}

export function makeNamespace(pairs: Value[]): Value {
  const namespace = newInstance(JS_CLASS_OBJECT, null);
  const flags = KN_HAS_GETTER | KN_HAS_ENUMERABLE | KN_ENUMERABLE;
  for (let i = 0; i < pairs.length; i += 2) {
    defineOrThrow(namespace, $toKey(pairs[i]), flags, requireCallable(pairs[i + 1]));
  }
  defineOrThrow(namespace, symbolToStringTag, KN_HAS_DATA, "Module");
  return objectPreventExtensions(namespace);
}
