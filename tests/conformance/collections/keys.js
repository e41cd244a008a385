// A small table is searched in order, and a large one through its index.
for (const padding of [0, 40]) {
  const map = new Map();
  for (let i = 0; i < padding; i++) map.set(i % 2 ? `pad${i}` : {}, i);
  const object = {};
  const symbol = Symbol();
  const keys = () => [1, "1", 1.5, NaN, 2 ** 40, 2n ** 70n, "€uro".slice(1), object, symbol, null, undefined];
  keys().forEach((key, i) => map.set(key, i));
  map.set(-0, "zero");
  console.log(keys().map((key) => map.get(key)).join(), map.get("uro"), map.get(0), map.size - padding);
  console.log(map.has({}), map.has(1n), map.has(0 / 0), 1 / [...map.keys()].pop());
  console.log(map.delete("1"), map.delete("1"), map.has(1), map.set(1, "again").get(1));
}
const set = new Set("mississippi");
console.log([...set].join(""), [...set.entries()].join(";"), set.keys === set.values);
