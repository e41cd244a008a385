// Constructors, `call` and `apply` that hand their arguments on can be inlined, and still see every change.
import { assign, define, remove, restore, watch } from "./watch.js";

const makeClass = () => function () { return this.initialise.apply(this, arguments); };
const [Vector, Colour] = [makeClass(), makeClass()];
Vector.prototype = { initialise(x, y) { this.x = x; this.y = y ?? "none"; } };
Colour.prototype = { initialise() { this.parts = [...arguments]; } };
const text = (...all) => JSON.stringify(all).replaceAll('"', "");
watch("initialise", () => text(new Vector(), new Vector(1, 2), new Colour(1, 2, 3, 4, 5)),
  assign(Vector.prototype, "initialise", (x) => x && { x }), assign(Colour.prototype.initialise, "apply", (_, all) => [Array.isArray(all), ...all]),
  assign(Vector, "prototype", Colour.prototype), remove(Colour.prototype.initialise, "apply"),
  assign(Function.prototype, "apply", Function.prototype.call), restore(Function.prototype, "apply"), remove(Colour.prototype, "initialise"));

function Animal(name) { this.name = name; this.direct = new.target === Animal; }
function Dog(name, age) { Animal.call(this, name); this.age = age; }
Dog.prototype = Object.create(Animal.prototype);
watch("inheritance", () => text(new Dog("a", 1), new Animal("b")), define(Animal.prototype, "name", { set(name) { this.alias = name; } }),
  assign(Animal, "call", (self) => Object.freeze(self)), remove(Animal, "call"), () => Object.setPrototypeOf(Animal, null),
  () => Object.setPrototypeOf(Animal, Function.prototype));

function Gather(first, ...rest) { this.all = [first, rest, arguments.length, new.target.name]; }
class Sub extends Gather {}
class Counted { static made = 0; id = ++Counted.made > 0; constructor(a = this.id, ...rest) { this.a = a; this.rest = rest; } }
watch("gathering", () => text(new Gather(), new Gather(1, 2, 3, 4, 5), new Sub(1, 2), new Counted(), new Counted(1, 2)));

function size() { return arguments.length + ":" + arguments[1]; }
function changed() { arguments[0] = "changed"; return size.apply(null, arguments) + arguments[0]; }
function twice() { let all = ""; for (let i = 0; i < 2; i++) all += shift.apply(null, arguments); return all; }
function shift() { return [].shift.call(arguments); }
watch("arguments", () => [size(), size(1, 2), changed(), changed(1, 2), twice(1, 2), shift(3)]);

const pair = (a, b) => [a, b].join("+");
watch("order", () => {
  const items = [1, 2];
  return [pair.apply((items[0] = 5), items), pair.apply(items.pop(), items), pair.call(...items, 6), pair.apply(null, [items[0]++, items[0]++])];
});

// The prototype is read after the arguments have been evaluated.
function Late(x) { this.x = x; }
watch("late prototype", () => { const own = { mark: 1 }; return Object.getPrototypeOf(new Late((Late.prototype = own))) === own; });

class Failure extends Error { constructor(code) { super("code " + code); } }
function Reporter(code) { this.error = new Failure(code); }
function Wrapper(code) { Reporter.call(this, code); }
watch("trace", function probe() { return new Wrapper(1).error.stack.match(/at \w+/g).slice(0, 3); });

// A method that is only named `apply` gets the same array each time.
const collector = { apply(item, list) { return list.push(item); } };
watch("own apply", () => { const list = []; let count; for (let i = 0; i < 3; i++) count = collector.apply(i, list); return count; });

class Strict { constructor() { this.made = true; } }
watch("class by call", () => Strict.call({}));
watch("class by apply", () => Strict.apply({}, []));

function Careful(x) { try { this.x = x.y; } catch { this.x = "caught"; } }
function Complaint() { Error.captureStackTrace(this); }
watch("handler", () => text(new Careful({ y: 1 }), new Careful()));
watch("captured", function probe() { return new Complaint().stack.match(/at (Complaint|probe)/g); });
