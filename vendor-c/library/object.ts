// Object and Object.prototype. builtins/object.c has the quick cases.
import { isArray, prototypeFor, requireCoercible, requireObject } from "./abstract";
import { allOwnKeys, defineOrThrow, isOwnEnumerable, toDescriptor } from "./descriptors";

export function constructObject(value: Value): Value {
  const newTarget: Value = new.target;
  if (newTarget !== undefined && newTarget !== Object) {
    return newInstance(JS_CLASS_OBJECT, prototypeFor(newTarget));
  }
  return value === undefined || value === null ? {} : toObject(value);
}

export function requirePrototype(value: Value): Value {
  if (value !== null && !$isObject(value)) {
    throwAbout(JS_CLASS_TYPE_ERROR, "a prototype must be an object or null, not %", value);
  }
  return value;
}

export function objectCreate(prototype: Value, properties: Value): Value {
  const object = newInstance(JS_CLASS_OBJECT, requirePrototype(prototype));
  return properties === undefined ? object : objectDefineProperties(object, properties);
}

export function objectGetPrototypeOf(value: Value): Value {
  return getPrototypeOf(toObject(value));
}

export function objectSetPrototypeOf(value: Value, prototype: Value): Value {
  requireCoercible(value);
  requirePrototype(prototype);
  if ($isObject(value) && !setPrototypeOf(value, prototype)) {
    throwAbout(JS_CLASS_TYPE_ERROR, "cannot change the prototype of %", value);
  }
  return value;
}

// ---- Descriptors ----

export function objectDefineProperty(object: Value, name: Value, attributes: Value): Value {
  requireObject(object);
  const key = $toKey(name);
  const descriptor = toDescriptor(attributes);
  defineOrThrow(object, key, descriptor.flags, descriptor.value, descriptor.setter);
  return object;
}

export function objectDefineProperties(object: Value, properties: Value): Value {
  requireObject(object);
  const source = toObject(properties);
  const keys = allOwnKeys(source);
  // Every descriptor is read before any is used.
  const pairs: Value[] = [];
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if (isOwnEnumerable(source, key)) $append(pairs, key, toDescriptor(source[key]));
  }
  for (let i = 0; i < pairs.length; i += 2) {
    const descriptor = pairs[i + 1];
    defineOrThrow(object, pairs[i], descriptor.flags, descriptor.value, descriptor.setter);
  }
  return object;
}

export function objectGetOwnPropertyDescriptor(value: Value, name: Value): Value {
  return ownDescriptor(toObject(value), $toKey(name));
}

export function objectGetOwnPropertyDescriptors(value: Value): Value {
  const object = toObject(value);
  const keys = allOwnKeys(object);
  const result = {};
  for (let i = 0; i < keys.length; i++) {
    const descriptor = ownDescriptor(object, keys[i]);
    if (descriptor !== undefined) $define(result, keys[i], descriptor);
  }
  return result;
}

export function hasOwnKey(object: Value, key: Key): boolean {
  return ownAttributes(object, key) >= 0;
}

// ---- Copying and listing ----

export function objectAssign(target: Value, ...sources: Value[]): Value {
  const object = toObject(target);
  for (let i = 0; i < sources.length; i++) {
    const value = sources[i];
    if (value === undefined || value === null || assignRecord(object, value)) continue;
    const source = toObject(value);
    const keys = allOwnKeys(source);
    for (let j = 0; j < keys.length; j++) {
      const key = keys[j];
      if (isOwnEnumerable(source, key)) object[key] = source[key];
    }
  }
  return object;
}

export function listOwnValues(value: Value, asEntries: boolean): Value[] {
  const object = toObject(value);
  const keys = ownKeys(object, KN_LIST_STRINGS | KN_LIST_AS_KEYS);
  const result: Value[] = [];
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if (!isOwnEnumerable(object, key)) continue;
    const item = object[key];
    $append(result, asEntries ? [$toString(key), item] : item);
  }
  return result;
}

export function objectFromEntries(entries: Value): Value {
  const object = {};
  for (const entry of entries) {
    const key = requireObject(entry)[0];
    const value = entry[1];
    $define(object, $toKey(key), value);
  }
  return object;
}

// ---- Integrity ----

export function objectPreventExtensions(value: Value): Value {
  if ($isObject(value) && !preventExtensions(value)) {
    throwAbout(JS_CLASS_TYPE_ERROR, "cannot prevent extensions of %", value);
  }
  return value;
}

export function objectIsExtensible(value: Value): boolean {
  return $isObject(value) && isExtensible(value);
}

function setIntegrity(value: Value, frozen: boolean): Value {
  const lost = frozen ? KN_CONFIGURABLE | KN_WRITABLE : KN_CONFIGURABLE;
  if (!$isObject(value) || restrictShared(value, lost)) return value;
  const keys = allOwnKeys(objectPreventExtensions(value));
  for (let i = 0; i < keys.length; i++) {
    let flags = KN_HAS_CONFIGURABLE;
    if (frozen) {
      const attributes = ownAttributes(value, keys[i]);
      if (attributes < 0) continue;
      if (!(attributes & KN_ACCESSOR)) flags |= KN_HAS_WRITABLE;
    }
    defineOrThrow(value, keys[i], flags, undefined);
  }
  return value;
}

export function objectSeal(value: Value): Value {
  return setIntegrity(value, false);
}

export function objectFreeze(value: Value): Value {
  return setIntegrity(value, true);
}

function hasIntegrity(value: Value, forbidden: number): boolean {
  if (!$isObject(value)) return true;
  if (isExtensible(value)) return false;
  const keys = allOwnKeys(value);
  for (let i = 0; i < keys.length; i++) {
    const attributes = ownAttributes(value, keys[i]);
    if (attributes >= 0 && attributes & forbidden) return false;
  }
  return true;
}

export function objectIsSealed(value: Value): boolean {
  return hasIntegrity(value, KN_CONFIGURABLE);
}

export function objectIsFrozen(value: Value): boolean {
  return hasIntegrity(value, KN_CONFIGURABLE | KN_WRITABLE);
}

// ---- Object.prototype ----

export function objectIsPrototypeOf(this: Value, value: Value): boolean {
  if (!$isObject(value)) return false;
  const prototype = toObject(this);
  do value = getPrototypeOf(value);
  while (value !== null && value !== prototype);
  return value !== null;
}

export function isErrorObject(value: Value): boolean {
  const classId = $classOf(value);
  return classId >= JS_CLASS_ERROR && classId <= JS_CLASS_INTERNAL_ERROR;
}

/** The name that Object.prototype.toString gives an object with no Symbol.toStringTag. */
export function builtinTag(object: Value): string {
  switch ($classOf(object)) {
    case JS_CLASS_OBJECT:
      return "Object";
    case JS_CLASS_STRING:
      return "String";
    case JS_CLASS_NUMBER:
      return "Number";
    case JS_CLASS_BOOLEAN:
      return "Boolean";
    case JS_CLASS_DATE:
      return "Date";
    case JS_CLASS_REGEXP:
      return "RegExp";
    case JS_CLASS_ARGUMENTS:
      return "Arguments";
  }
  if (isArray(object)) return "Array";
  if (typeof object === "function") return "Function";
  return isErrorObject(object) ? "Error" : "Object";
}

export function objectToString(this: Value): string {
  if (this === undefined) return "[object Undefined]";
  if (this === null) return "[object Null]";
  const object = toObject(this);
  const builtin = builtinTag(object);
  const tag = object[symbolToStringTag];
  return `[object ${typeof tag === "string" ? tag : builtin}]`;
}

export function objectToLocaleString(this: Value): Value {
  return this.toString();
}

export function objectValueOf(this: Value): Value {
  return toObject(this);
}

export function objectGetProto(this: Value): Value {
  return objectGetPrototypeOf(this);
}

export function objectSetProto(this: Value, prototype: Value): void {
  requireCoercible(this);
  if (prototype === null || $isObject(prototype)) objectSetPrototypeOf(this, prototype);
}
