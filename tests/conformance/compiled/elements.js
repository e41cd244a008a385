// Elements that are missing, inherited, or of another kind of array than the compiler expects.
import { assign, attempt, define, remove, watch } from "./watch.js";

// The compiler guesses from these first values, and does not see Reflect.set change them.
const held = { array: [1, 2, 3], bytes: new Uint8Array([1, 2, 3]), words: new Uint32Array(3), floats: new Float64Array(3), index: 1, value: 5 };
const probes = {
  array: () => ((held.array[held.index] = held.value), [held.array[held.index], held.array[2] + 1, held.array.length]),
  bytes: () => ((held.bytes[held.index] = held.value), [held.bytes[held.index], held.bytes[2] + 1, held.bytes.length]),
  words: () => ((held.words[held.index] = held.value), [held.words[held.index], held.words[2] + 1, held.words.length]),
  floats: () => ((held.floats[held.index] = held.value), [held.floats[held.index], held.floats[2] + 1, held.floats.length]),
};
const others = () => [
  new Int8Array([-1, -2, -3]), new Uint8ClampedArray(3), new Uint8Array([9, 8, 7, 6, 5]).subarray(2), new Uint32Array([1, 2, 3, 4e9]).subarray(1),
  new Float64Array([1, 2, 3, 0.5]).subarray(1), new BigInt64Array(3), new (class extends Uint8Array {})(3), new Uint8Array(0),
  [], Object.freeze([1, 2, 3]), Object.preventExtensions([1]), { 2: 1 }, "abc", 7, null,
];
for (const [name, probe] of Object.entries(probes)) {
  const first = held[name];
  watch(name + " values", probe, ...[-1, 300.7, 2 ** 32 - 1, -0, NaN, "12", null, { valueOf: () => 6 }, 1n, 5].map((value) => assign(held, "value", value)));
  watch(name + " indexes", probe, ...[3, -1, 0.5, -0, "2", 2 ** 31, 1].map((index) => assign(held, "index", index)));
  watch(name + " kinds", probe, ...[...others(), first].map((other) => assign(held, name, other)));
}

const holey = [0, , 2];
const fill = () => { const made = [0, , 2]; made[1] = "own"; made[3] = "own"; return made.join("/"); };
watch("holes", () => [holey[1], holey[5], holey[-1]], assign(Array.prototype, 1, "array"), assign(Object.prototype, -1, "negative"),
  remove(Object.prototype, -1), remove(Array.prototype, 1), () => Object.setPrototypeOf(holey, { 5: "parent" }));
for (let i = 0; i < 3; i++) fill();
define(Object.prototype, 3, { get: () => "inherited", set() {} })();
const filled = attempt(fill);
delete Object.prototype[3];
console.log(filled, fill());

const shrinking = () => {
  const list = [1, 2, 3, 4, 5, 6];
  let sum = 0;
  for (const item of list) { sum += item; if (item === 2) list.length = 4; if (item === 3) delete list[3]; }
  for (let i = 0; i < 4; i++) { sum = [sum, list[i]].join(); list.pop(); }
  return sum;
};
watch("shrinking", shrinking);
