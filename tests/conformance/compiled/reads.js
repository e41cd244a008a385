// A property that is read by name follows every change to its object and to the prototypes.
import { assign, define, remove, watch } from "./watch.js";

const top = { v: "top" };
const middle = Object.create(top);
const leaf = Object.create(middle);
watch("chain", () => leaf.v, assign(top, "v", 1), define(middle, "v", { value: 2 }), define(middle, "v", { get: () => 3 }),
  remove(middle, "v"), () => Object.setPrototypeOf(middle, new Proxy({}, { get: (_, key) => key })),
  () => Object.setPrototypeOf(leaf, null), assign(leaf, "v", 4), remove(leaf, "v"));

const own = { a: 1, b: 2, c: 3 };
watch("own", () => own.c, remove(own, "a"), assign(own, "c", 4), define(own, "c", { get: () => own.b }), remove(own, "c"),
  assign(Object.prototype, "c", "inherited"), remove(Object.prototype, "c"));

const wide = { first: 1 };
const widen = (prefix) => () => { for (let i = 0; i < 70; i++) wide[prefix + i] = i; };
watch("dictionary", () => [wide.first, wide.k3, wide.k69], widen("k"), remove(wide, "first"), remove(wide, "k3"), widen("m"),
  assign(wide, "first", 5), define(wide, "k69", { get: () => "got" }));

const holder = { it: { length: 1 } };
const kinds = ["text", [1, 2], new Uint8Array(3), 5, 0.5, true, 7n, Symbol.iterator, (a) => a, new String("ab"), null, undefined];
watch("receivers", () => [holder.it.length, holder.it.other], ...kinds.map((kind) => assign(holder, "it", kind)));

const statics = (f) => f.tag;
class Parent { static tag = "parent"; }
class Child extends Parent {}
watch("functions", () => [Parent, Child, statics, Math.abs].map(statics), assign(Parent, "tag", 1), assign(Child, "tag", 2),
  assign(Function.prototype, "tag", 3), assign(Math.abs, "tag", 4), remove(Child, "tag"), remove(Function.prototype, "tag"));

// One variable's property is both called and read as a value.
globalThis.readAndCall = (list) => [list.indexOf(2), list.indexOf === Array.prototype.indexOf, typeof list.indexOf];
watch("read and called", () => readAndCall([1, 2]));

const buffer = new Uint8Array(4);
const typedPrototype = Object.getPrototypeOf(Uint8Array.prototype);
watch("typed length", () => buffer.length, define(Uint8Array.prototype, "length", { value: 9 }),
  remove(Uint8Array.prototype, "length"), define(typedPrototype, "length", { get: () => 8 }), define(buffer, "length", { value: 7 }));

// A getter runs while numbers wait to be boxed.
const point = { x: 0.5, y: 1.5 };
const norm = (p, scale) => { const a = p.x * scale * 0.5, b = a / 3; return a + b * p.y + a; };
watch("unboxed", () => norm(point, 3), define(point, "y", { get: () => [2.5].concat(1)[0] }), define(point, "y", { get: () => null.x }));

// A prototype with many slots of its own keeps what is added later in a second cell.
const large = {
  k0: 0, k1: 1, k2: 2, k3: 3, k4: 4, k5: 5, k6: 6, k7: 7, k8: 8, k9: 9, k10: 10, k11: 11, k12: 12, k13: 13,
  k14: 14, k15: 15, k16: 16, k17: 17, k18: 18, k19: 19, k20: 20, k21: 21, k22: 22, k23: 23, k24: 24, k25: 25, k26: 26, k27: 27,
  k28: 28, k29: 29, k30: 30, k31: 31, k32: 32, k33: 33, k34: 34, k35: 35, k36: 36, k37: 37, k38: 38, k39: 39, k40: 40, k41: 41,
  k42: 42, k43: 43, k44: 44, k45: 45, k46: 46, k47: 47, k48: 48, k49: 49, k50: 50, k51: 51, k52: 52, k53: 53, k54: 54, k55: 55,
  k56: 56, k57: 57, k58: 58, k59: 59, k60: 60, k61: 61, k62: 62, k63: 63, k64: 64, k65: 65, k66: 66, k67: 67, k68: 68, k69: 69,
};
globalThis.heir = Object.create(large);
Object.assign(large, { first: () => 1, second: () => 2 });
watch("large", () => [large.first(), large.second(), heir.second()]);
