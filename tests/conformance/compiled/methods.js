// An inlined method, `call` and `apply` give way to whatever replaces them.
import { assign, define, remove, restore, watch } from "./watch.js";

class Shape { area() { return 1; } twice() { return 2 * this.area(); } }
class Square extends Shape { area() { return super.area() + 3; } }
const square = new Square();
watch("methods", () => square.twice(), assign(Shape.prototype, "area", () => 0.5), assign(square, "area", () => "7"), remove(square, "area"),
  remove(Square.prototype, "area"), define(Shape.prototype, "area", { get: () => Math.max }), define(square, "area", { value: 1 }),
  define(square, "area", { value: Square }), define(square, "area", { value: Math.abs.bind(null, -4) }),
  define(square, "area", { value: new Proxy(() => {}, { apply: () => 6 }) }), define(square, "area", { value: function* () {} }));

function list(a, b, c, d, e) { return [this, a, b, c, d, e, arguments.length].join(); }
const holder = { f: list, items: [1, 2] };
function forward() { return holder.f.apply(this, arguments); }
const calls = () => [holder.f.call("t"), holder.f.call("t", 1, 2, 3), holder.f.call("t", 1, 2, 3, 4), holder.f(1, 2, 3, 4, 5, 6)].join(" ");
watch("call", calls, assign(list, "call", () => "own"), remove(list, "call"), assign(Function.prototype, "call", Function.prototype.apply),
  restore(Function.prototype, "call"), assign(holder, "f", (...all) => all.length), assign(holder, "f", Math.max),
  assign(holder, "f", { call: list.call }), assign(holder, "f", list));
watch("apply", () => holder.f.apply("t", holder.items), ...[[], [1, , 3], [1, 2, 3, 4], { length: 1, 0: "like" }, null, 5].map((items) => assign(holder, "items", items)),
  assign(holder, "items", [, 2]), assign(Array.prototype, 0, "inherited"), () => (Array.prototype.length = 0));
watch("arguments", () => [forward.call("t"), forward.call("t", 1, 2), forward.call("t", 1, 2, 3, 4)].join(" "),
  assign(list, "apply", (_, all) => Array.isArray(all) + " " + all.length), remove(list, "apply"), assign(holder, "f", { apply: list.apply }));

let make = () => [1];
const push = () => { const array = make(); return [array.push(2), array.push(3), array.length, array[1]].join(); };
watch("push", push, () => (make = () => Object.freeze([1])), () => (make = () => ({ length: 1, push: [].push })),
  () => (make = () => Object.defineProperty([1], "length", { writable: false })), () => (make = () => Object.assign([1], { push: [].unshift })),
  () => (make = () => new (class extends Array {})(1)), () => (make = () => [1]));
const original = Array.prototype.push;
Array.prototype.push = () => "patched";
const patched = push();
Array.prototype.push = original;
console.log(patched, push());
