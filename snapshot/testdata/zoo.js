// Start-up builds one of everything. main then does seeded random things to it, and prints what it
// sees, which must not depend on whether there is a snapshot.
class Shape {
  static count = 0;
  static #registry = new Set();
  #secret = 1;
  constructor(name) {
    this.name = name;
    Shape.count++;
    Shape.#registry.add(name);
  }
  get secret() { return this.#secret; }
  set secret(value) { this.#secret = value; }
  #hidden() { return this.#secret + "!"; }
  describe() { return `${this.name} ${this.#hidden()} ${#secret in this} ${Shape.#registry.size}`; }
}
class Circle extends Shape {
  radius = 2.5;
  describe() { return "round " + super.describe(); }
}
class Stack extends Array {}
class Fault extends RangeError {}
function Legacy(x) { this.x = x; }
Legacy.prototype.describe = function () { return "legacy " + this.x; };
Legacy.version = 3;
function Unused() { this.u = 1; }
Unused.prototype.describe = () => "unused";
const plainFunction = (a, b) => [a, b];
plainFunction.tag = { list: [1] };

const unique = Symbol("unique");
const range = (n, f) => Array.from({ length: n }, (_, i) => f(i));
const detach = (buffer) => structuredClone(buffer, { transfer: [buffer] });
function counter(step) {
  let count = 0;
  return { next: () => (count += step), describe: () => count };
}
function* countUp(limit) {
  let total = 0.5;
  for (let i = 0; i < limit; i++) yield [i, (total *= 1.5), yield i];
}
function* delegating() { yield* countUp(3); yield* [7, 8]; }
const advanced = (iterator, steps) => (range(steps, () => iterator.next()), iterator);
const holey = [1, , 3, , , 6];
const far = [1];
far[1e9] = 2;
const shared = new ArrayBuffer(32);
const gone = new Uint8Array(4);
detach(gone.buffer);
const keys = range(12, (i) => ({ i }));
const worn = new Map(range(40, (i) => [i, i]));
const wornCursor = advanced(worn.entries(), 25);
for (let i = 0; i < 34; i++) worn.delete(i);
const dictionary = {};
for (let i = 0; i < 70; i++) dictionary["key" + i] = i;
delete dictionary.key3;
const cycle = { list: [] };
cycle.list.push(cycle, cycle.list);
const revocable = Proxy.revocable({ a: 1 }, {});
const base = { inherited: 1, get computed() { return this.a; }, set computed(v) { this.a = v; } };
const used = /a/g;
used.exec("banana");

const zoo = [
  {}, { a: 1, b: "two", [unique]: 3, 5: "five", [Symbol.for("shared")]: 4 }, dictionary, cycle, cycle.list,
  Object.create(null), base, Object.create(base), Object.create(base, { a: { value: 1, writable: true } }),
  Object.freeze({ a: 1 }), Object.seal({ a: 1, b: [2] }), Object.preventExtensions({ a: 1 }),
  { get a() { return 1; }, set b(v) { this.c = v; } }, ...keys.slice(0, 3), ...range(3, (i) => ({ a: i, b: -i })),
  [], [], [3, 1, 2], ["b", "a"], range(30, (i) => (i * 7) % 11), range(3, (i) => [i, i + 0.5]), holey, far.slice(0, 1),
  Object.freeze([1, 2, 3]), Object.assign([1, 2], { a: 1, b: 2 }), Stack.of(4, 5), "a1b2".match(/(?<digit>\d)/),
  [2 ** 30, -(2 ** 30), 2 ** 29, -(2 ** 29) - 1, -0, NaN, 1e300, 2n ** 70n, -1n, "\u{1f600}\ud800", "x".repeat(80).slice(3), "12"],
  Uint8Array.of(1, 2, 250), Int16Array.of(-1, 2, 3), Uint16Array.of(9, 8), Uint32Array.of(2 ** 32 - 1, 5), Float64Array.of(1.5, -2),
  Float32Array.of(0.25, 3), Uint8ClampedArray.of(1), BigInt64Array.of(1n, -5n), new Uint8Array(0), gone, gone.buffer,
  shared, new Uint8Array(shared), new Int32Array(shared, 8, 4), new DataView(shared, 4), new ArrayBuffer(5),
  new Map(), new Map([["a", 1], [1, "one"]]), worn, new Set([1, "a", keys[0]]),
  new Map([...keys, ...range(9, (i) => "k" + i), 1.5, NaN, 0, 7n, null, unique, Symbol.iterator, plainFunction, Math].map((k, i) => [k, i])),
  new Set(range(20, (i) => i * 2)), new WeakMap(keys.map((k) => [k, [k.i]])), new WeakSet([keys[0], {}]),
  /a(n)?/, /a/g, /n?a/y, used, /(?<l>[^\s,])\u{61}/giu, new Date(1e12), new Date(NaN), new Date(5),
  new Shape("s"), new Circle("c"), new Circle("d"), new Legacy(1), Shape, Circle, Legacy, Unused, plainFunction,
  Shape.prototype, Circle.prototype, Legacy.prototype, counter(1), counter(2).next, plainFunction.bind(1, [2]),
  ((n) => function Made() { this.n = n; })(4), new Fault("bad", { cause: 1 }), new AggregateError([1], "all"),
  Object(1), Object("ab"), Object(unique), Object(3n), Object(true), (function () { return arguments; })(1, 2),
  new Proxy({ a: 1 }, { get: (target, key) => (key === "b" ? "trapped" : target[key]) }), new Proxy([1, 2], {}), revocable,
  countUp(3), advanced(countUp(4), 3), advanced(delegating(), 2), advanced(countUp(0), 2), advanced([1, 2, 3].values(), 1),
  advanced("abc"[Symbol.iterator](), 1), wornCursor, advanced(new Set([1, 2]).values(), 1), Promise.resolve([1]),
];
Array.prototype.second = function () { return this[1]; };
Object.defineProperty(globalThis, "built", { get: () => zoo.length, configurable: true });
globalThis.lazily = countUp(2);
delete Math.SQRT3;
const abs = Math.abs;
delete Math.abs;
Math.abs = abs;
Object.freeze(JSON);
parseInt.extra = [1];

let state = 1;
const below = (n) => (state = (Math.imul(state, 1103515245) + 12345) >>> 1) % 9973 % n;
const pick = (list) => list[below(list.length)];
const anyKey = () => pick(["a", "b", "c", "key5", "key69", "inherited", "computed", "secret", "name", "length", "lastIndex", "prototype", 0, 1, 2, 5, 40, unique]);
const anyValue = () => pick([0, 1, 2, 3, -1, 2.5, 7n, "a", "k3", "banana", undefined, null, NaN, unique, keys[below(12)], [4], Math]);
const methods = {
  Array: "at concat copyWithin entries fill flat includes indexOf join keys lastIndexOf pop push reverse shift slice sort splice toReversed toSorted unshift with second",
  view: "at copyWithin fill includes indexOf join reverse set slice sort subarray toReversed with values",
  DataView: "getInt16 getFloat64 setUint8 setInt32", ArrayBuffer: "slice",
  Map: "get get has set set delete keys clear", Set: "has has add add delete values", WeakMap: "get has set delete", WeakSet: "has add delete",
  RegExp: "exec test", Date: "getTime setTime setMonth toJSON", other: "describe next next next return revoke valueOf",
};
function callMethod(target) {
  const kind = Object.keys(methods).find((name) => globalThis[name] && target instanceof globalThis[name]);
  const name = pick(methods[kind ?? (ArrayBuffer.isView(target) ? "view" : "other")].split(" "));
  const result = target[name](...range(below(3), anyValue));
  return [name, result === target, result?.next ? [...result] : result];
}
const operations = [
  callMethod, callMethod, callMethod, callMethod, callMethod, callMethod,
  (t) => t[anyKey()], (t) => [t.a, t.b, t.length, t.secret, t.computed, t[0], t[1]], (t) => anyKey() in t,
  (t) => (t[anyKey()] = anyValue()), (t) => (t.a = anyValue()), (t) => (t[below(4)] = below(300)), (t) => (t.secret = below(9)),
  (t) => delete t[anyKey()], (t) => Reflect.set(t, anyKey(), 1, pick(zoo)),
  (t) => Reflect.defineProperty(t, anyKey(), pick([{ value: 2 }, { get: () => 9, configurable: true }, { enumerable: false }])),
  (t) => Object.getOwnPropertyDescriptor(t, anyKey()), (t) => Reflect.ownKeys(t), (t) => Object.entries(t), (t) => ({ ...t }),
  (t) => Object.assign(t, { c: 1 }) === t, (t) => JSON.stringify(t), (t) => structuredClone(t), (t) => String(t),
  (t) => { const seen = []; for (const key in t) seen.push(key); return seen; },
  (t) => { const seen = []; for (const item of t) if (seen.push(item) === 2) t.delete?.(item) ?? t.push?.(1); else if (seen.length > 40) break; return seen; },
  (t) => { const [first, second] = t; return [first, second, [...t].length]; },
  (t) => t.map((x, i, all) => all === t && x), (t) => t.forEach((x, i, all) => all === t || console.log("another object")),
  (t) => [0].concat(t), (t) => Math.max.apply(null, t), (t) => new Uint8Array(t), (t) => new DataView(t.buffer).setUint8(0, below(99)),
  (t) => (t.subarray(1)[0] = 6), (t) => [t.byteLength, t.byteOffset, t.size, t.buffer === t.buffer], (t) => new TextEncoder().encodeInto("hi", t),
  (t) => new TextDecoder().decode(t), (t) => ["banana".replace(t, "-"), "banana".match(t), "banana".split(t), t.lastIndex],
  (t) => t(1, 2), (t) => new t("made").describe(), (t) => new t() instanceof t, (t) => Object.create(t)[anyKey()],
  (t) => [zoo.indexOf(t), new Set(zoo).has(t), Array.isArray(t), Object.isFrozen(t), Object.getPrototypeOf(t) === base],
  (t) => below(8) || pick([Object.freeze, Object.seal, Object.preventExtensions])(t) === t,
  (t) => below(4) || Reflect.setPrototypeOf(t, pick([base, null, Legacy.prototype, zoo[1]])),
  (t) => below(3) || [detach(t.buffer ?? t), t.byteLength, Reflect.set(t, 0, 1), t.byteOffset, t.length],
];

const show = (value) => (value instanceof Error ? [value.name, value.message, value.cause, { ...value }] : value);

export function main() {
  state = globalThis.seed ?? 1;
  console.log(built, lazily.next(), Reflect.ownKeys(Math).at(-2), Object.isFrozen(JSON), parseInt.extra, far.length, far[1e9]);
  console.log(zoo[1][Symbol.for("shared")], Symbol.keyFor(Symbol.for("new")), zoo.find((t) => t instanceof Fault).stack);
  // Runs of operations on a few objects reach the caches, and the states after a first write.
  for (let round = 0; round < (globalThis.rounds ?? 20); round++) {
    const near = below(zoo.length);
    for (let step = 0; step < 25; step++) {
      const index = (near + below(3)) % zoo.length;
      const operation = below(operations.length);
      try {
        console.log(index, operation, show(operations[operation](zoo[index])));
      } catch (error) {
        console.log(index, operation, error.name);
      }
    }
  }
  for (const item of zoo) {
    try {
      console.log(show(item));
    } catch (error) {
      console.log(error.name);
    }
  }
}
