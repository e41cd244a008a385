// A cache that evicts its oldest key, in a heap too small for all that passes through it.
const cache = new Map();
let hits = 0;
for (let i = 0; i < 3000; i++) {
  const key = (i * i) % 101;
  if (cache.delete(key)) hits++;
  cache.set(key, i);
  if (cache.size > 30) cache.delete(cache.keys().next().value);
}
console.log(hits, [...cache.keys()].join());
