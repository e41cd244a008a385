// Start-up leaves these in flash. Machine code reads them while it is hot, and then writes them.
import { assign, define, remove, watch } from "../conformance/compiled/watch.js";

class Meter {
  #total = 0;
  constructor(unit) { this.unit = unit; }
  add(n) { return (this.#total += n) > 0; }
  get total() { return this.#total; }
  label() { return this.unit; }
}
function Old() { this.x = 1; }
const meters = [new Meter("V"), new Meter("A")];
const points = [{ x: 1, y: 2 }, { x: 3, y: 4 }];
const frozen = Object.freeze({ x: 5, y: 6 });
const list = [1, 2, , 4], fixed = Object.freeze([1, 2]);
const bytes = new Uint8Array([1, 2, 3]), view = bytes.subarray(1), doubles = new Float64Array([0.5, 1.5]);
const counter = ((count) => ({ read: () => count, raise: () => ++count }))(0);
const pair = [1, 2].map((count) => ({ read: () => count, set: (n) => (count = n) }));
const numbers = (function* () { for (let x = 0.5; ; x += 1) yield x; })();
numbers.next();
globalThis.setting = 1;
let turns = 0;

const setX = (point, x) => { point.x = x; return point.x; };
const setAt = (items, index, value) => { items[index] = value; return items[index]; };
const setByte = (items, index, value) => { items[index] = value; return items[index] + 1; };
const sum = (items) => { let total = 0; for (const item of items) total += item ?? 0; return total; };

export function main() {
  watch("read", () => points.map((point) => point.x + point.y), assign(points[0], "x", 10), assign(points[1], "z", 0), remove(points[1], "x"));
  let point = { x: 0, y: 0 };
  watch("write", () => [setX(point, 7), points[0].x, frozen.x], () => (point = points[0]), () => (point = frozen));
  watch("methods", () => meters.map((meter) => meter.label()), assign(meters[1], "unit", "W"), assign(Meter.prototype, "label", () => "patched"));
  let meter = new Meter("s");
  watch("private", () => meter.add(1), () => (meter = meters[0]));
  console.log(meters.map((each) => each.total).join());
  watch("new", () => [new Old().x, new Old().kind], assign(Old.prototype, "kind", 1), assign(Old, "prototype", { kind: 2 }),
    () => define(Old.prototype, "x", { set() {} })());
  watch("list", () => [list[1], list.length, sum(list)], () => setAt(list, 1, 20), () => list.push(5), assign(list, "length", 1));
  let items = [0];
  watch("elements", () => setAt(items, 0, 9), () => (items = list), () => (items = fixed));
  let target = new Uint8Array(2);
  watch("typed", () => [setByte(target, 1, 300), bytes[2], view[1], doubles[1] * 2], () => (target = view), () => (doubles[1] = 4));
  watch("boxes", () => [counter.read(), pair[0].read(), pair[1].read()], counter.raise, counter.raise, () => pair[1].set(0.5));
  watch("global", () => setting, () => (setting = 2), remove(globalThis, "setting"));
  for (const x of numbers) if (++turns === 5) { console.log(x); break; }
}
