class Doubling extends Map {
  set(key, value) {
    return super.set(key, value * 2);
  }
}
const map = new Doubling([["a", 1]]);
console.log(map.get("a"), map instanceof Doubling, String(map), String(map.keys()));

class Reversed extends Set {
  *[Symbol.iterator]() {
    yield* [...this.values()].reverse();
  }
}
console.log([...new Reversed([1, 2, 3])].join());
const own = new Set([1]);
own[Symbol.iterator] = () => ["own"].values();
for (const item of own) console.log(item);

let closed = false;
const entries = { [Symbol.iterator]: () => ({ next: () => ({ value: 1 }), return: () => (closed = true, {}) }) };
for (const use of [() => new Map(entries), () => Map(), () => Map.prototype.has.call(own, 1)]) {
  try {
    use();
  } catch (error) {
    console.log(error.name, closed);
  }
}

Object.getPrototypeOf(own.values()).return = () => (console.log("return"), {});
for (const item of new Set([1, 2])) break;
