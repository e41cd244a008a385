// Times each family of built-ins at a size and at ten times that. Linear work has a ratio near 10.
// It runs in Kiln and in Node: kiln run --heap 256m tests/benchmark/scaling.js
const range = (n) => Array.from({ length: n }, (_, i) => i);
const times = (n, work) => {
  for (let i = 0; i < n; i++) work(i);
};
const keyed = (n) => Object.fromEntries(range(n).map((i) => [`key${i}`, i]));

const families = {
  "push and shift"(n) {
    const queue = range(n);
    times(n * 4, () => queue.push(queue.shift()));
  },
  "map, filter, flat, join": (n) => range(n).map((i) => [i, -i]).flat().filter((i) => i % 3).join(),
  "sort, shuffled and equal": (n) => [range(n).map((i) => (i * 7919) % n).sort((a, b) => a - b), new Array(n).fill(1).sort()],
  "sparse arrays"(n) {
    const sparse = [];
    times(n, (i) => (sparse[(n - i) * 1000] = i));
    return Object.keys(sparse);
  },
  "typed arrays": (n) => Float64Array.from(range(n)).reverse().sort().map(Math.sqrt).slice(1),
  "s += x and s = x + s"(n) {
    let text = "";
    times(n, (i) => (text = `(${text}${i})`));
    return text;
  },
  "indexing non-ASCII text"(n) {
    const text = "é€".repeat(n);
    let sum = 0;
    times(n * 8, (i) => (sum += text.charCodeAt((i * 7) % text.length)));
    return sum;
  },
  "split, replace, case": (n) => "Wörd, ".repeat(n).toUpperCase().replaceAll("W", "w").normalize("NFD").split(", "),
  "regular expressions": (n) => [..."key=12; ".repeat(n).replace(/\s+/g, "").matchAll(/(\w+)=(\d+)/g)],
  "adding and deleting keys"(n) {
    const table = keyed(n);
    for (const key in { ...table }) delete table[key];
  },
  "Map and Set"(n) {
    const map = new Map(range(n).map((i) => [i % 2 ? { i } : `k${i}`, i]));
    for (const key of new Set(map.keys())) map.delete(key);
  },
  WeakMap(n) {
    const weak = new WeakMap();
    return range(n).map((i) => ({ i })).filter((key) => weak.set(key, key.i).has(key));
  },
  JSON: (n) => JSON.parse(JSON.stringify([keyed(n), range(n).map((i) => ({ i, half: i / 2 }))])),
  "numbers and dates": (n) => times(n, (i) => [Number(String(i / 7)), Date.parse(new Date(i * 1e7).toISOString())]),
  promises: (n) => Promise.all(range(n).map(async (i) => (await i) + 1)),
};

async function best(work, n) {
  let least = Infinity;
  for (let round = 0; round < 3; round++) {
    const start = performance.now();
    await work(n);
    least = Math.min(least, performance.now() - start);
  }
  return least;
}

for (const [name, work] of Object.entries(families)) {
  const usual = await best(work, 10000);
  const large = await best(work, 100000);
  console.log(`${name.padEnd(26)}${usual.toFixed(1).padStart(7)} ms${large.toFixed(1).padStart(8)} ms  x${(large / usual).toFixed(1)}`);
}
