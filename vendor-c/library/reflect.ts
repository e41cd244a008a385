// Reflect: the internal methods, with their arguments checked.
import { listFromArrayLike, requireCallable, requireConstructor, requireObject } from "./abstract";
import { defineDescribed, toDescriptor } from "./descriptors";
import { requirePrototype } from "./object";

export function reflectApply(target: Value, receiver: Value, args: Value): Value {
  return applyArray(requireCallable(target), receiver, listFromArrayLike(args));
}

export function reflectConstruct(target: Value, args: Value, ...rest: Value[]): Value {
  requireConstructor(target);
  const newTarget = rest.length > 0 ? requireConstructor(rest[0]) : target;
  return constructArray(target, listFromArrayLike(args), newTarget);
}

export function reflectDefineProperty(target: Value, key: Value, attributes: Value): boolean {
  return defineDescribed(requireObject(target), $toKey(key), toDescriptor(attributes));
}

export function reflectDeleteProperty(target: Value, key: Value): boolean {
  return deleteOwn(requireObject(target), $toKey(key));
}

export function reflectGet(target: Value, key: Value, ...rest: Value[]): Value {
  return getFor(requireObject(target), $toKey(key), rest.length > 0 ? rest[0] : target);
}

export function reflectSet(target: Value, key: Value, value: Value, ...rest: Value[]): boolean {
  return setFor(requireObject(target), $toKey(key), value, rest.length > 0 ? rest[0] : target);
}

export function reflectHas(target: Value, key: Value): boolean {
  return key in requireObject(target);
}

export function reflectOwnKeys(target: Value): Value[] {
  return ownKeys(requireObject(target), KN_LIST_STRINGS | KN_LIST_SYMBOLS);
}

export function reflectGetOwnPropertyDescriptor(target: Value, key: Value): Value {
  return ownDescriptor(requireObject(target), $toKey(key));
}

export function reflectGetPrototypeOf(target: Value): Value {
  return getPrototypeOf(requireObject(target));
}

export function reflectSetPrototypeOf(target: Value, prototype: Value): boolean {
  return setPrototypeOf(requireObject(target), requirePrototype(prototype));
}

export function reflectIsExtensible(target: Value): boolean {
  return isExtensible(requireObject(target));
}

export function reflectPreventExtensions(target: Value): boolean {
  return preventExtensions(requireObject(target));
}
