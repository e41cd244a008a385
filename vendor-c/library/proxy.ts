// Proxy. The engine calls these in place of its own internal methods; each runs a trap, and checks
// the answer against the target. A trap that is no function fails when it is called.
import { listFromArrayLike, requireObject } from "./abstract";
import {
  allOwnKeys,
  defineDescribed,
  describeOwn,
  type Descriptor,
  fromDescriptor,
  isOwnEnumerable,
  toDescriptor,
} from "./descriptors";
import { requirePrototype } from "./object";

/** The fields of a KnProxy. */
const enum ProxyField {
  Target,
  Handler,
  Callability,
}

export function constructProxy(target: Value, handler: Value): Value {
  if (new.target === undefined) throw new TypeError("Proxy must be called with new");
  requireObject(target);
  requireObject(handler);
  const proxy = newInstance(JS_CLASS_PROXY, undefined);
  $setField(proxy, ProxyField.Target, target);
  $setField(proxy, ProxyField.Handler, handler);
  $setField(
    proxy,
    ProxyField.Callability,
    isConstructor(target) ? 2 : typeof target === "function" ? 1 : 0,
  );
  return proxy;
}

/** Proxy and Proxy.revocable in a ROM without proxies. */
export function refuseProxy(): never {
  const use = new.target === undefined ? "Proxy" : "new Proxy";
  throw new TypeError(`${use} is left out of this build (KILN_NO_PROXY)`);
}

function revoker(proxy: Value): () => void {
  return () => $setField(proxy, ProxyField.Handler, null);
}

export function proxyRevocable(target: Value, handler: Value): Value {
  const proxy = new Proxy(target, handler);
  return { proxy, revoke: revoker(proxy) };
}

function targetOf(proxy: Value): Value {
  return $field(proxy, ProxyField.Target);
}

function handlerOf(proxy: Value): Value {
  const handler = $field(proxy, ProxyField.Handler);
  if (handler === null) throw new TypeError("the proxy has been revoked");
  return handler;
}

/** A key as a trap sees it. */
function trapKey(key: Key): string | symbol {
  return typeof key === "number" ? $toString(key) : key;
}

// ---- Invariants ----

function contradiction(trap: string, key: Key): never {
  throwAbout(
    JS_CLASS_TYPE_ERROR,
    `the proxy's ${trap} trap contradicts its target about %`,
    trapKey(key),
  );
}

/** A trap may call a property absent only if the target could lose it and gain it again. */
function checkAbsent(trap: string, target: Value, key: Key): void {
  const attributes = ownAttributes(target, key);
  if (attributes >= 0 && !(attributes & KN_CONFIGURABLE && isExtensible(target)))
    contradiction(trap, key);
}

/** Checks a value that a trap has read or written against a property that can never change. */
function checkFixed(target: Value, key: Key, value: Value, written: boolean): void {
  const own = describeOwn(target, key);
  if (own === undefined || own.flags & (KN_CONFIGURABLE | KN_WRITABLE)) return;
  let allowed;
  if (own.flags & KN_HAS_VALUE) allowed = isSameValue(value, own.value);
  else if (written) allowed = own.setter !== undefined;
  else allowed = own.value !== undefined || value === undefined;
  if (!allowed) contradiction(written ? "set" : "get", key);
}

/** A quick test before checkFixed. Absence is all ones. Another proxy could see the question. */
function mayBeFixed(target: Value, key: Key): boolean {
  return (
    $classOf(target) === JS_CLASS_PROXY ||
    !(ownAttributes(target, key) & (KN_CONFIGURABLE | KN_WRITABLE))
  );
}

/** Whether a trap may report or accept `claimed` for a property that its target has as `own`. */
function isCompatible(
  claimed: Descriptor,
  own: Descriptor | undefined,
  extensible: boolean,
): boolean {
  const flags = claimed.flags;
  const fixed = (flags & (KN_HAS_CONFIGURABLE | KN_CONFIGURABLE)) === KN_HAS_CONFIGURABLE;
  if (own === undefined) return extensible && !fixed;
  if (own.flags & KN_CONFIGURABLE) return !fixed;
  if (own.flags & KN_WRITABLE && (flags & (KN_HAS_WRITABLE | KN_WRITABLE)) === KN_HAS_WRITABLE)
    return false;
  // The engine knows which changes are allowed, so try this one on a copy.
  const copy = {};
  return defineDescribed(copy, "key", own) && defineDescribed(copy, "key", claimed);
}

// ---- Properties ----

export function proxyGet(proxy: Value, key: Key, receiver: Value): Value {
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.get ?? undefined;
  if (trap === undefined) return getFor(target, key, receiver);
  const value = $call(trap, handler, target, trapKey(key), receiver);
  if (mayBeFixed(target, key)) checkFixed(target, key, value, false);
  return value;
}

export function proxySet(proxy: Value, key: Key, value: Value, receiver: Value): boolean {
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.set ?? undefined;
  if (trap === undefined) return setFor(target, key, value, receiver);
  if (!$call(trap, handler, target, trapKey(key), value, receiver)) return false;
  if (mayBeFixed(target, key)) checkFixed(target, key, value, true);
  return true;
}

export function proxyHas(proxy: Value, key: Key): boolean {
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.has ?? undefined;
  if (trap === undefined) return key in target;
  if ($call(trap, handler, target, trapKey(key))) return true;
  checkAbsent("has", target, key);
  return false;
}

export function proxyDelete(proxy: Value, key: Key): boolean {
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.deleteProperty ?? undefined;
  if (trap === undefined) return deleteOwn(target, key);
  if (!$call(trap, handler, target, trapKey(key))) return false;
  checkAbsent("deleteProperty", target, key);
  return true;
}

function describeThroughTrap(proxy: Value, key: Key): Descriptor | undefined {
  const name = "getOwnPropertyDescriptor";
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.getOwnPropertyDescriptor ?? undefined;
  if (trap === undefined) return describeOwn(target, key);
  const answer = $call(trap, handler, target, trapKey(key));
  if (answer === undefined) {
    checkAbsent(name, target, key);
    return undefined;
  }
  requireObject(answer);
  const own = describeOwn(target, key);
  const extensible = isExtensible(target);
  const claimed = toDescriptor(answer);
  const accessor = KN_HAS_GETTER | KN_HAS_SETTER;
  claimed.flags |=
    claimed.flags & accessor ? accessor | KN_HAS_ENUMERABLE | KN_HAS_CONFIGURABLE : KN_HAS_DATA;
  if (!isCompatible(claimed, own, extensible)) contradiction(name, key);
  return claimed;
}

export function proxyOwnDescriptor(proxy: Value, key: Key): Value {
  const own = describeThroughTrap(proxy, key);
  return own === undefined ? undefined : fromDescriptor(own.flags, own.value, own.setter);
}

export function proxyOwnAttributes(proxy: Value, key: Key): number {
  const own = describeThroughTrap(proxy, key);
  if (own === undefined) return -1;
  return (own.flags & KN_PLAIN) | (own.flags & KN_HAS_GETTER ? KN_ACCESSOR : 0);
}

export function proxyDefineOwn(
  proxy: Value,
  key: Key,
  flags: number,
  value: Value,
  setter: Value,
): boolean {
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.defineProperty ?? undefined;
  if (trap === undefined) return defineOwn(target, key, flags, value, setter);
  if (!$call(trap, handler, target, trapKey(key), fromDescriptor(flags, value, setter)))
    return false;
  if (!isCompatible({ flags, value, setter }, describeOwn(target, key), isExtensible(target))) {
    contradiction("defineProperty", key);
  }
  return true;
}

function listThroughTrap(proxy: Value): Value[] {
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.ownKeys ?? undefined;
  if (trap === undefined) return allOwnKeys(target);
  const keys = listFromArrayLike($call(trap, handler, target));
  const listed = newInstance(JS_CLASS_OBJECT, null);
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if ((typeof key !== "string" && typeof key !== "symbol") || key in listed) {
      throwAbout(
        JS_CLASS_TYPE_ERROR,
        "the proxy's ownKeys trap gave %, which is no key or is repeated",
        key,
      );
    }
    listed[key] = true;
  }
  const extensible = isExtensible(target);
  const targetKeys = allOwnKeys(target);
  let wrong: Key | undefined;
  for (let i = 0; i < targetKeys.length; i++) {
    const key = targetKeys[i];
    const optional = ownAttributes(target, key) & KN_CONFIGURABLE && extensible;
    if (key in listed) listed[key] = false;
    else if (!optional) wrong = key;
  }
  for (let i = 0; i < keys.length; i++) if (!extensible && listed[keys[i]]) wrong = keys[i];
  if (wrong !== undefined) contradiction("ownKeys", wrong);
  return keys;
}

export function proxyOwnKeys(proxy: Value, filter: number): Value[] {
  const keys = listThroughTrap(proxy);
  const result: Value[] = [];
  for (let i = 0; i < keys.length; i++) {
    const key = $toKey(keys[i]);
    if (!(filter & (typeof key === "symbol" ? KN_LIST_SYMBOLS : KN_LIST_STRINGS))) continue;
    if (filter & KN_LIST_ENUMERABLE_ONLY && !isOwnEnumerable(proxy, key)) continue;
    $append(result, filter & KN_LIST_AS_KEYS ? key : trapKey(key));
  }
  return result;
}

// ---- The object as a whole ----

export function proxyGetPrototypeOf(proxy: Value): Value {
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.getPrototypeOf ?? undefined;
  if (trap === undefined) return getPrototypeOf(target);
  const prototype = requirePrototype($call(trap, handler, target));
  if (!isExtensible(target) && prototype !== getPrototypeOf(target))
    contradiction("getPrototypeOf", "prototype");
  return prototype;
}

export function proxySetPrototypeOf(proxy: Value, prototype: Value): boolean {
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.setPrototypeOf ?? undefined;
  if (trap === undefined) return setPrototypeOf(target, prototype);
  if (!$call(trap, handler, target, prototype)) return false;
  if (!isExtensible(target) && prototype !== getPrototypeOf(target))
    contradiction("setPrototypeOf", "prototype");
  return true;
}

export function proxyIsExtensible(proxy: Value): boolean {
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.isExtensible ?? undefined;
  if (trap === undefined) return isExtensible(target);
  const extensible = !!$call(trap, handler, target);
  if (extensible !== isExtensible(target)) contradiction("isExtensible", "extensibility");
  return extensible;
}

export function proxyPreventExtensions(proxy: Value): boolean {
  const handler = handlerOf(proxy);
  const target = targetOf(proxy);
  const trap = handler.preventExtensions ?? undefined;
  if (trap === undefined) return preventExtensions(target);
  if (!$call(trap, handler, target)) return false;
  if (isExtensible(target)) contradiction("preventExtensions", "extensibility");
  return true;
}

export function proxyApply(proxy: Value, receiver: Value, args: Value[]): Value {
  const handler = handlerOf(proxy);
  const trap = handler.apply ?? undefined;
  if (trap === undefined) return applyArray(targetOf(proxy), receiver, args);
  return $call(trap, handler, targetOf(proxy), receiver, args);
}

export function proxyConstruct(proxy: Value, args: Value[], newTarget: Value): Value {
  const handler = handlerOf(proxy);
  const trap = handler.construct ?? undefined;
  if (trap === undefined) return constructArray(targetOf(proxy), args, newTarget);
  return requireObject($call(trap, handler, targetOf(proxy), args, newTarget));
}
