// What Headers, URLSearchParams and FormData share: they are made from names and values, and list them.
import { getMethod, requireCallable, requireObject } from "./abstract";

export interface Pair {
  name: string;
  value: string;
}

/** Calls `add` with each pair of an iterable, or each property of a record. */
export function readPairs(init: Value, add: (name: Value, value: Value) => void): void {
  if (getMethod(requireObject(init), symbolIterator) === undefined) {
    const keys = ownKeys(init, KN_LIST_STRINGS | KN_LIST_ENUMERABLE_ONLY);
    for (let i = 0; i < keys.length; i++) add(keys[i], init[keys[i]]);
    return;
  }
  for (const item of init) {
    const pair = [...requireObject(item)];
    if (pair.length !== 2) throw new TypeError(`a pair is a name and a value, and this one has a length of ${pair.length}`);
    add(pair[0], pair[1]);
  }
}

export function sortPairs(pairs: Pair[]): Pair[] {
  return $call(originalSort, pairs, (left: Pair, right: Pair) => compareAsText(left.name, right.name));
}

/** `list` is asked again at each step, so that changes show. The kind is a KN_ITERATE constant. */
export function* iteratePairs(list: () => Pair[], kind: number): Value {
  for (let i = 0, pairs; i < (pairs = list()).length; i++) {
    const { name, value } = pairs[i];
    yield kind === KN_ITERATE_KEYS ? name : kind === KN_ITERATE_VALUES ? value : [name, value];
  }
}

export function visitPairs(list: () => Pair[], owner: Value, callback: Value, receiver: Value): void {
  requireCallable(callback);
  for (let i = 0, pairs; i < (pairs = list()).length; i++) $call(callback, receiver, pairs[i].value, pairs[i].name, owner);
}
