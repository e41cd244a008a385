// An object used as a dictionary keeps its order and its values through growth and deletion.
const table = {};
const model = new Map();
let seed = 7;
const random = (n) => (seed = (seed * 75 + 74) % 65537) % n;
let wrong = 0;
for (let step = 0; step < 1500; step++) {
  const key = "k" + random(step < 700 ? 300 : 20);
  if (random(5) < (step < 400 ? 1 : 3)) {
    delete table[key];
    model.delete(key);
  } else {
    table[key] = step;
    model.set(key, step);
  }
  if (table[key] !== model.get(key)) wrong++;
}
console.log(wrong, model.size, Object.entries(table).join() === [...model].join());

const mixed = { b: 0, 4294967295: 0, 4294967294: 0, 1073741824: 0, 7: 0, "-1": 0, 1073741823: 0, a: 0, 0: 0 };
console.log(Object.keys(mixed).join());

const sparse = [1, 2];
sparse[3000000000] = 3;
sparse.name = "s";
console.log(sparse.length, Object.keys(sparse).join());
sparse.length = 1;
console.log(sparse.length, Object.keys(sparse).join(), Array.isArray(sparse));

// An array that is filled from its far end starts sparse, and ends dense.
const backwards = [];
for (let i = 2999; i >= 0; i--) if (i !== 2990) backwards[i] = i;
console.log(backwards.length, 2990 in backwards, backwards.reduce((sum, item) => sum + item));
