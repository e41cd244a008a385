// Match arrays, named groups, indices and lastIndex.
const date = /(?<year>\d{4})-(?<month>\d\d)(?:-(?<day>\d\d))?/d;
for (let round = 0; round < 2; round++) {
  const match = date.exec("on 2024-06.");
  console.log(Object.keys(match).join(), match.index, match.input, JSON.stringify([match.groups, match.indices, match.indices.groups]));
  console.log(Object.getPrototypeOf(match.groups), "day" in match.groups);
  match.extra = 1;
  delete match.input;
}
console.log(/a/.exec("a").groups);
const sticky = /a/y;
console.log(sticky.test("aab"), sticky.lastIndex, sticky.test("aab"), sticky.test("aab"), sticky.lastIndex);
const global = /a/g;
for (const index of [-1, "1", 2.5, 99, { valueOf: () => 1 }]) {
  global.lastIndex = index;
  console.log(global.exec("aaa")?.index, global.lastIndex);
}
const literal = () => /a/g;
console.log(literal() === literal(), Object.freeze(/a/).test("a"));
try {
  Object.freeze(literal()).test("a");
} catch (error) {
  console.log(error.name);
}
