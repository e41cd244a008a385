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
