// Fields, private names, accessors, super and static blocks.
class Shape {
  static #made = 0;
  static sides = [];
  static { this.sides.push(Shape.name); }
  #size;
  label = `shape ${++Shape.#made}`;
  constructor(size) { this.#size = size; this.kind = new.target.name; }
  get size() { return this.#size; }
  get #double() { return this.#size * 2; }
  set #double(value) { this.#size = value / 2; }
  #describe() { return `${this.label} of ${this.#size}`; }
  grow() { this.#double += 2; return this.#describe(); }
  static owns(object) { return #size in object; }
}
class Square extends Shape {
  area = this.size ** 2;
  ["get" + "Area"] = () => this.area;
  grow() { return "square " + super.grow(); }
}
const square = new Square(3);
console.log(square.kind, square.getArea(), square.getArea.name, square.grow());
console.log(Shape.owns(square), Shape.owns({}), Shape.sides.join(), Object.keys(square).join());

function attempt(f) {
  try { console.log(f()); } catch (error) { console.log(error.name); }
}
attempt(() => Shape(1));
attempt(() => Shape.prototype.grow.call({}));
attempt(() => new (class extends Shape { constructor() {} })());
attempt(() => new (class extends Shape { constructor() { super(); super(); } })());
attempt(() => new (class extends Shape { constructor() { const init = () => super(8); init(); } })().size);
attempt(() => new (class extends Shape { constructor() { return { size: "other" }; } })().size);

// A default constructor passes its arguments on without iterating. Node 20 throws here.
const iterate = Array.prototype[Symbol.iterator];
Array.prototype[Symbol.iterator] = null;
attempt(() => new Square(4).area);
Array.prototype[Symbol.iterator] = iterate;
const child = { __proto__: { greet() { return "hello " + this.name; } }, name: "child", greet() { return super.greet() + "!"; } };
console.log(child.greet());
