// The constructors of Map, Set, WeakMap and WeakSet, and forEach.

import { prototypeFor, requireCallable, requireObject } from "./abstract";
import { requireNew } from "./array_buffer";

function createCollection(newTarget: Value, classId: number, name: string, items: Value): Value {
  requireNew(newTarget, name);
  const collection = newCollection(classId, prototypeFor(newTarget));
  if (items === undefined || items === null) return collection;
  if (classId === JS_CLASS_SET || classId === JS_CLASS_WEAK_SET) {
    const add = requireCallable(collection.add);
    for (const item of items) $call(add, collection, item);
  } else {
    const set = requireCallable(collection.set);
    for (const entry of items) $call(set, collection, requireObject(entry)[0], entry[1]);
  }
  return collection;
}

export function constructMap(entries: Value): Value {
  return createCollection(new.target, JS_CLASS_MAP, "Map", entries);
}

export function constructSet(items: Value): Value {
  return createCollection(new.target, JS_CLASS_SET, "Set", items);
}

export function constructWeakMap(entries: Value): Value {
  return createCollection(new.target, JS_CLASS_WEAK_MAP, "WeakMap", entries);
}

export function constructWeakSet(items: Value): Value {
  return createCollection(new.target, JS_CLASS_WEAK_SET, "WeakSet", items);
}

function visitEntries(collection: Value, classId: number, callback: Value, thisArg: Value): void {
  const iterator = openCollection(collection, classId);
  requireCallable(callback);
  for (let key; (key = nextEntry(iterator)) !== $hole; ) {
    $call(callback, thisArg, $field(iterator, KN_ITERATOR_KIND), key, collection);
  }
}

export function mapForEach(this: Value, callback: Value, thisArg: Value): void {
  visitEntries(this, JS_CLASS_MAP, callback, thisArg);
}

export function setForEach(this: Value, callback: Value, thisArg: Value): void {
  visitEntries(this, JS_CLASS_SET, callback, thisArg);
}
