// Globals and built-ins can be replaced after the code that uses them is hot.
import { assign, define, remove, restore, watch } from "./watch.js";

globalThis.level = 1;
const crowd = () => { for (let i = 0; i < 40; i++) globalThis["global" + i] = i; };
watch("read", () => level, assign(globalThis, "level", 2), crowd, assign(globalThis, "level", 3), define(globalThis, "level", { get: () => 4 }),
  remove(globalThis, "level"), assign(Object.prototype, "level", 5), assign(globalThis, "level", 6), remove(globalThis, "level"),
  remove(Object.prototype, "level"));
watch("typeof", () => typeof absent, assign(globalThis, "absent", 1), remove(globalThis, "absent"));
globalThis.sink = 0;
watch("write", () => ((sink = 7), globalThis.sink), define(globalThis, "sink", { value: 1, writable: false }),
  define(globalThis, "sink", { get: () => 2, set() {} }), remove(globalThis, "sink"), assign(globalThis, "sink", 0));

const input = { whole: -3, part: -2.5 };
const math = ({ whole, part }) => [
  Math.abs(whole), Math.abs(part), Math.floor(part), Math.round(whole), Math.max(whole, 1), Math.min(part, 1), Math.imul(whole, 2), Math.sqrt(-part * 10),
];
watch("Math", () => math(input), assign(Math, "floor", Math.ceil), assign(Math, "max", Math.min), assign(Math, "abs", () => "abs"),
  define(Math, "imul", { get: () => Math.pow }), assign(Math, "sqrt", Math.cbrt), assign(Math, "min", 1),
  assign(globalThis, "Math", new Proxy({}, { get: (_, name) => () => name })), restore(globalThis, "Math"));

const characters = (text) => [text.charAt(1), text.charCodeAt(1)];
let text = "abc";
watch("strings", () => characters(text), () => (text = new String("xyz")), () => (text = { charAt: "".charAt, charCodeAt: "".charCodeAt }),
  () => (text = "a€"), assign(String.prototype, "charAt", "".charCodeAt), restore(String.prototype, "charAt"));

const sum = (list) => { let total = 0; for (const item of list) total += item; return total; };
const iterator = Object.getPrototypeOf([].values());
const { next } = iterator;
const list = [1, 2, 3];
let doubled = false;
watch("iteration", () => sum(list), remove(list, 1), assign(list, 1, 5),
  assign(iterator, "next", function () { const step = next.call(this); return doubled ? { ...step, value: step.value * 2 } : step; }));
doubled = true;
console.log(sum(list));
iterator.next = next;
watch("own iterator", () => sum(list), assign(list, Symbol.iterator, function* () { yield 100; }));
