const map = new WeakMap();
const kept = Array.from({ length: 30 }, (_, i) => (i % 2 ? {} : Symbol()));
kept.forEach((key, i) => map.set(key, i));
// Together these values are larger than the heap, and each refers to its own key.
for (let i = 0; i < 300; i++) {
  const key = {};
  map.set(key, [key, new Uint8Array(1000)]);
}
console.log(kept.every((key, i) => map.get(key) === i), map.delete(kept[3]), map.has(kept[3]));
console.log(map.get(1), map.has("text"), map.delete(null));

const set = new WeakSet([kept[0], Array]);
console.log(set.has(kept[0]), set.has(Array), set.has(kept[1]), set.add(Symbol.iterator) === set);
for (const key of [1, "text", Symbol.for("registered")]) {
  try {
    set.add(key);
  } catch (error) {
    console.log(error.name);
  }
}
