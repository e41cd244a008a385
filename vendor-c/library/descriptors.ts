// Property descriptors, between the objects that programs write and the flags that the engine takes.
import { requireCallable, requireObject } from "./abstract";

/** A descriptor as defineOwn takes it: attributes and KN_HAS bits, with any getter in `value`. */
export interface Descriptor {
  flags: number;
  value: Value;
  setter: Value;
}

function readAttribute(source: Value, name: string, attribute: number): number {
  const value = $element(source, name);
  if (value === $hole) return 0;
  // Each KN_HAS bit lies four places above its attribute.
  return (attribute << 4) | (value ? attribute : 0);
}

function readAccessor(source: Value, name: string): Value {
  const accessor = $element(source, name);
  return accessor === $hole || accessor === undefined ? accessor : requireCallable(accessor);
}

/** ToPropertyDescriptor. */
export function toDescriptor(source: Value): Descriptor {
  requireObject(source);
  let flags = readAttribute(source, "enumerable", KN_ENUMERABLE);
  flags |= readAttribute(source, "configurable", KN_CONFIGURABLE);
  let value = $element(source, "value");
  if (value === $hole) value = undefined;
  else flags |= KN_HAS_VALUE;
  flags |= readAttribute(source, "writable", KN_WRITABLE);
  const getter = readAccessor(source, "get");
  if (getter !== $hole) {
    flags |= KN_HAS_GETTER;
    value = getter;
  }
  let setter = readAccessor(source, "set");
  if (setter === $hole) setter = undefined;
  else flags |= KN_HAS_SETTER;
  if (flags & (KN_HAS_GETTER | KN_HAS_SETTER) && flags & (KN_HAS_VALUE | KN_HAS_WRITABLE)) {
    throw new TypeError("a descriptor cannot have both an accessor and a value or writable");
  }
  return { flags, value, setter };
}

/** FromPropertyDescriptor. */
export function fromDescriptor(flags: number, value: Value, setter: Value): Value {
  const result = {};
  if (flags & KN_HAS_VALUE) $define(result, "value", value);
  if (flags & KN_HAS_WRITABLE) $define(result, "writable", (flags & KN_WRITABLE) !== 0);
  if (flags & KN_HAS_GETTER) $define(result, "get", value);
  if (flags & KN_HAS_SETTER) $define(result, "set", setter);
  if (flags & KN_HAS_ENUMERABLE) $define(result, "enumerable", (flags & KN_ENUMERABLE) !== 0);
  if (flags & KN_HAS_CONFIGURABLE) $define(result, "configurable", (flags & KN_CONFIGURABLE) !== 0);
  return result;
}

/** An own property's complete descriptor, whatever Object.prototype has been given. */
export function describeOwn(object: Value, key: Key): Descriptor | undefined {
  const own = ownDescriptor(object, key);
  if (own === undefined) return undefined;
  let flags = KN_HAS_ENUMERABLE | KN_HAS_CONFIGURABLE;
  if (own.enumerable) flags |= KN_ENUMERABLE;
  if (own.configurable) flags |= KN_CONFIGURABLE;
  if (ownAttributes(own, "get") >= 0) {
    return { flags: flags | KN_HAS_GETTER | KN_HAS_SETTER, value: own.get, setter: own.set };
  }
  if (own.writable) flags |= KN_WRITABLE;
  return { flags: flags | KN_HAS_DATA, value: own.value, setter: undefined };
}

export function defineDescribed(object: Value, key: Key, descriptor: Descriptor): boolean {
  return defineOwn(object, key, descriptor.flags, descriptor.value, descriptor.setter);
}

/** DefinePropertyOrThrow. */
export function defineOrThrow(
  object: Value,
  key: Key,
  flags: number,
  value: Value,
  setter?: Value,
): void {
  if (!defineOwn(object, key, flags, value, setter)) {
    throwAbout(JS_CLASS_TYPE_ERROR, "cannot define property %", key);
  }
}

/** Defines a property as built-ins have them: writable, configurable and not enumerable. */
export function defineHidden(object: Value, key: Key, value: Value): void {
  defineOrThrow(object, key, KN_HAS_DATA | KN_WRITABLE | KN_CONFIGURABLE, value);
}

export function isOwnEnumerable(object: Value, key: Key): boolean {
  const attributes = ownAttributes(object, key);
  return attributes >= 0 && (attributes & KN_ENUMERABLE) !== 0;
}

/** Every own key, in the form that the internal methods take. */
export function allOwnKeys(object: Value): Key[] {
  return ownKeys(object, KN_LIST_STRINGS | KN_LIST_SYMBOLS | KN_LIST_AS_KEYS);
}
