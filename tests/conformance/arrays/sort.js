console.log([10, 9, 1, undefined, "b", , "a"].sort().join(), Object.keys([3, , 1].sort()).join());
console.log([3, , 1].toSorted((a, b) => a - b).join());

let seed = 1;
const random = (limit) => (seed = (seed * 75) % 65537) % limit;
for (const length of [0, 1, 8, 9, 17, 200]) {
  const records = Array.from({ length }, (_, order) => ({ key: random(10), order }));
  records.sort((a, b) => a.key - b.key);
  const stable = (r, i) => i === 0 || (r.key - records[i - 1].key || r.order - records[i - 1].order) > 0;
  console.log(records.length, records.every(stable));
}

for (const make of [(i) => i, (i) => -i, () => 0, (i) => i % 2]) {
  let comparisons = 0;
  Array.from({ length: 512 }, (_, i) => make(i)).sort((a, b) => (comparisons++, a - b));
  console.log(comparisons <= 512 * 10);
}

const untouched = [3, 2, 1];
try {
  untouched.sort((a, b) => {
    if (a === 1) throw new Error("stop");
    return a - b;
  });
} catch (error) {
  console.log(error.message, untouched.join());
}
const emptied = [3, 2, 1];
console.log(emptied.sort((a, b) => ((emptied.length = 0), a - b)).join());
