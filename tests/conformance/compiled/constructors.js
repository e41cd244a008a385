// `new` follows its constructor's prototype, and private names belong to one evaluation of a class.
import { assign, define, remove, watch } from "./watch.js";

function Point(x) { this.x = x; return Point.result; }
Point.prototype.kind = "first";
const describe = (made) => [made.kind, made.x, made instanceof Point];
watch("prototype", () => describe(new Point(1)), assign(Point, "prototype", { kind: "second" }), assign(Point, "prototype", 5),
  assign(Point, "prototype", { set x(_) {}, kind: "third" }), assign(Point, "result", { kind: "returned" }), assign(Point, "result", 1),
  remove(Point, "result"), define(Point, Symbol.hasInstance, { value: () => false }));

const held = { Made: Point };
const family = (kind) => { function Made(a, b, c, d, e) { this.x = [a, e, new.target === Made]; } Made.prototype.kind = kind; return Made; };
const kinds = [family("a"), family("b"), family("c").bind(null, 7), new Proxy(family("d"), {}), Array, () => {}, function* () {}, Math.abs, {}, 1];
watch("constructors", () => describe(new held.Made(1, 2)), ...kinds.map((kind) => assign(held, "Made", kind)));

class Base { constructor(x) { this.x = x; this.kind = new.target.name; } }
let mode = "plain";
class Derived extends Base {
  constructor(x) {
    if (mode === "early") this.x = 0;
    if (mode !== "never") super(x + 1);
    if (mode === "twice") super(0);
    return mode === "number" ? 1 : mode === "object" ? { kind: mode } : undefined;
  }
}
watch("derived", () => describe(new Derived(1)), ...["early", "never", "twice", "number", "object", "plain"].map((name) => () => (mode = name)),
  () => Object.setPrototypeOf(Derived, family("e")), () => Object.setPrototypeOf(Derived, Map), () => Object.setPrototypeOf(Derived, null));
watch("new.target", () => [Base, Derived, Point].map((target) => Reflect.construct(Base, [1], target).kind));

const counter = () => class {
  #count = 0;
  #step() { return 2; }
  get #next() { return this.#count + this.#step(); }
  static bump(other) { other.#count = 1; return other.#next; }
  static has(other) { return #count in other; }
};
const [First, Second] = [counter(), counter()];
const used = { Class: First, instance: new First() };
watch("private", () => [used.Class.has(used.instance), used.Class.bump(used.instance)], assign(used, "Class", Second),
  assign(used, "instance", new Second()), () => Object.freeze(used.instance), () => (used.instance = Object.create(used.instance)),
  assign(used, "instance", new Proxy(new Second(), {})), assign(used, "instance", "text"));
