// Random changes against a model: a list that only grows, with deleted entries blanked.
let seed = 7;
const random = (limit) => (seed = (seed * 75) % 65537) % limit;
const set = new Set();
const model = [];
const positions = {};
function add(key) {
  set.add(key);
  if (positions[key] === undefined) positions[key] = model.push(key) - 1;
}
function remove(key) {
  set.delete(key);
  if (positions[key] !== undefined) model[positions[key]] = undefined;
  positions[key] = undefined;
}
function change(count) {
  const adding = random(2);
  for (let i = 0; i < count; i++) (adding ? add : remove)(random(40));
  if (random(25) > 0) return;
  set.clear();
  for (let key = 0; key < 40; key++) remove(key);
}
function expect(cursor, key) {
  while (cursor.at < model.length && model[cursor.at] === undefined) cursor.at++;
  if (model[cursor.at++] !== key) throw new Error(`wrong key at ${cursor.at}`);
  checked++;
}

let checked = 0;
let slow = { iterator: set.values(), at: 0 };
for (let round = 0; round < 25; round++) {
  change(60);
  const cursor = { at: 0 };
  let steps = 0;
  for (const key of set) {
    expect(cursor, key);
    if (++steps < 6) change(random(70));
  }
  expect(cursor, undefined);
  const { value, done } = slow.iterator.next();
  expect(slow, value);
  if (done) slow = { iterator: set.values(), at: 0 };
}
console.log(checked, set.size);

const map = new Map([["a", 1]]);
map.forEach((value, key) => value < 4 && map.delete(key) && map.set(key + "a", value + 1));
console.log([...map].join());
const ended = map.keys();
console.log([...ended].length, map.set("late", 0).size, ended.next().done);
