// operands_test.go rewrites parts of this script's image into what no compiler emits but the
// verifier accepts: the numbers from 700000 become the runtime functions, 77 a hole, and ~ a box.
const runtime = [/* RUNTIME */];
const internal = () => [77, ~Math.PI, ~{}];

// A function is called with each of these as `this` and as its first arguments, in many mixes.
const makers = [
  () => undefined, () => null, () => 0, () => 3, () => -1, () => 1.5, () => "", () => "a1\u20ac", () => 2n, () => Symbol.iterator,
  () => ({}), () => [], () => [1, internal()[0], internal()[1], "x"], () => [[internal()[0], internal()[1]]], () => ({ length: 2, next: internal()[1] }),
  () => () => internal()[0], () => () => internal()[1], () => class {}, () => new Map([[1, 2]]), () => new Set([1]), () => new WeakMap(),
  () => new Uint8Array(4), () => new DataView(new ArrayBuffer(8)), () => /a/g, () => new Date(0), () => new Error("e"),
  () => Promise.resolve(1), () => new Proxy(() => {}, {}), () => [1].values(), () => (function* () { yield internal()[0]; })(),
  () => (async function* () { yield internal()[1]; })(), () => internal()[0], () => internal()[1], () => internal()[2],
];

const functions = new Set(runtime);
const visited = new Set([console]);
function gather(object) {
  if (!["object", "function"].includes(typeof object) || object === null || visited.has(object)) return;
  visited.add(object);
  if (typeof object === "function") functions.add(object);
  gather(Object.getPrototypeOf(object));
  for (const key of Reflect.ownKeys(object)) {
    const { value, get, set } = Object.getOwnPropertyDescriptor(object, key);
    [value, get, set].forEach(gather);
  }
}
const timers = /^(setTimeout|setInterval|setImmediate|queueMicrotask)$/;
[globalThis, ...makers.map((make) => make())].forEach(gather);

let seed = 1;
const random = (n) => (seed = (seed * 75 + 74) % 65537) % n;
const anything = () => makers[random(3) ? random(makers.length) : makers.length - 1 - random(3)]();
const ignore = () => {};
let calls = 0;
for (const callee of functions) {
  if (timers.test(callee.name)) continue;
  for (let round = 0; round < (runtime.includes(callee) ? 60 : 8); round++) {
    for (const make of makers) {
      calls++;
      try {
        const result = round % 2 ? callee.call(anything(), make(), anything(), anything(), anything()) : callee.call(make(), anything(), anything(), anything());
        if (result instanceof Promise) result.catch(ignore);
      } catch {
        // Any error will do.
      }
    }
  }
}
console.log(`calls: ${calls}`);
