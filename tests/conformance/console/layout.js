// Depth, cycles, line breaks and columns, as Node has them.
console.log({ a: { b: { c: { d: 1 }, list: [1], empty: {} } } });
const ring = { name: "ring", items: [] };
ring.items.push(ring);
console.log(ring);
console.log({
  temperature: 21.5,
  humidity: 40,
  pressure: 1013.25,
  location: "greenhouse",
  ok: true,
});
console.log(Array.from({ length: 10 }, (_, i) => i + 1));
console.log(Array.from({ length: 120 }, (_, i) => i * i));
console.log({ words: "the quick brown fox jumps over the lazy dog again and again".split(" ") });
console.log([
  { id: 1, tags: ["a", "b"] },
  { id: 2, tags: [] },
  { id: 3, tags: ["a rather long tag"] },
]);
