// An array's methods that call back can become loops, and still mind holes, changes, patches and species.
import { assign, attempt, define, remove, restore, watch } from "./watch.js";

// The compiler takes `held.make()` for a plain array, as it does not see Reflect.set.
const held = { make: () => [1, 2, 3, 4], meddle: (list, index) => {} };
const text = (value) => (Array.isArray(value) ? `${value.constructor?.name}${value.length}{${Object.entries(value).join(" ")}}` : String(value));
const methods = {
  forEach() { let seen = ""; const result = held.make().forEach((n, i, all) => { seen += `${i}=${n} `; held.meddle(all, i); }); return seen + result; },
  map: () => text(held.make().map((n, i, all) => (held.meddle(all, i), n * 1.5))),
  filter: () => text(held.make().filter((n, i, all) => (held.meddle(all, i), n !== 2 && "yes"))),
  some: () => held.make().some((n, i, all) => (held.meddle(all, i), n === undefined || n > 4 ? 1 : 0)),
  every: () => held.make().every((n, i, all) => (held.meddle(all, i), n < 5 && n)),
  reduce: () => held.make().reduce((sum, n, i, all) => (held.meddle(all, i), `${sum}+${n}`)),
  seeded: () => held.make().reduce((sum, n, i, all) => (held.meddle(all, i), `${sum}+${n}`), undefined),
};
const probe = () => Object.values(methods).map(attempt).join("; ");

class Listing extends Array {}
const receivers = {
  holes: () => [, 2, , 4, ,], empty: () => [], onlyHoles: () => new Array(2), frozen: () => Object.freeze([1, 2]), subclass: () => Listing.of(1, 2),
  typed: () => new Uint8Array([1, 2, 5]), set: () => new Set([1, 2]), like: () => ({ __proto__: Array.prototype, length: "2", 1: 5 }),
  proxy: () => new Proxy([1, 2, 3], { has: (_, key) => key !== "1" }), sparse: () => Object.assign([1], { 300: 5 }),
  getter: () => Object.defineProperty([1, 2], 1, { get: () => 7 }), ownMethod: () => Object.assign([1], { map: () => "own", some: [].every }),
  ownConstructor: () => Object.assign([1, 3], { constructor: { [Symbol.species]: Listing } }), nothing: () => null,
};
const plain = held.make;
for (const [name, make] of Object.entries(receivers)) {
  Reflect.set(held, "make", make);
  console.log(`${name}: ${probe()}`);
}
Reflect.set(held, "make", plain);

const meddlings = {
  push: (list) => list.push(9), shorten: (list) => (list.length = 2), remove: (list, i) => delete list[i + 1], replace: (list, i) => (list[i + 1] = 8),
  overwrite: (list, i) => (list[i] = 0), refill: (list, i) => (i ? list.push(6, 7) : (list.length = 2)), freeze: Object.freeze, shift: (list) => list.shift(),
  sparse: (list) => (list[1e6] = 1), inherit: (list) => (delete list[2], Object.setPrototypeOf(list, { 2: 6 })),
  getter: (list) => Object.defineProperty(list, 3, { get: () => 5 }), fail: (list, i) => i === 2 && list.x.y,
};
const still = held.meddle;
for (const [name, meddle] of Object.entries(meddlings)) {
  Reflect.set(held, "meddle", meddle);
  console.log(`${name}: ${probe()}`);
}
Reflect.set(held, "meddle", still);

const numbers = [1, , 3];
const brief = () => [text(numbers.map((n) => n + 1)), text(numbers.filter((n) => n > 1)), numbers.reduce((a, b) => a + b), numbers.some((n) => n === 2)].join(" ");
watch("patches", brief, assign(Array.prototype, "map", [].filter), restore(Array.prototype, "map"), assign(Array.prototype, "reduce", [].reduceRight),
  define(Array, Symbol.species, { value: Listing }), restore(Array, Symbol.species), assign(Array.prototype, "constructor", 1),
  restore(Array.prototype, "constructor"), assign(Object.prototype, 1, 2), remove(Object.prototype, 1));

// A result's elements are defined, whatever setters it inherits.
define(Object.prototype, 0, { set() {} })();
const despiteSetter = [brief(), brief()];
delete Object.prototype[0];
console.log(despiteSetter[1]);

const receiving = () => [1, 2].map(function (n) { return [this?.by, n, arguments.length].join("/"); }, { by: 2 }) + " " + [1].map(function () { return typeof this; });
watch("this", receiving);
watch("closures", () => [1, 2, 3].map((n) => () => n).map((get) => get()));
watch("trace", function outer() { return [1].map(function inner() { return new Error().stack.match(/at (inner|outer)/g); }); });
