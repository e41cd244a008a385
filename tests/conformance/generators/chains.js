// Every generator in a chain of yield* is running, and an exception passes through each in turn.
const attempt = (action) => {
  try {
    return JSON.stringify(action());
  } catch (error) {
    return error.name;
  }
};
const chain = [];
function* link(depth) {
  try {
    if (depth === 0) {
      yield chain.map((generator) => attempt(() => generator.next())).join();
      yield "direct";
      yield "last";
      throw new RangeError();
    }
    yield* (chain[depth - 1] = link(depth - 1));
  } catch (error) {
    if (depth === 2) return `${error.name} stopped at 2`;
    throw error;
  } finally {
    console.log("left", depth);
  }
}
chain[3] = link(3);
console.log(attempt(() => chain[3].next()));
console.log(attempt(() => chain[1].next()));
for (const value of chain[3]) console.log(value);
console.log(chain.map((generator) => generator.next().done).join());

const tree = (depth) => ({
  *[Symbol.iterator]() {
    if (depth > 0) yield* tree(depth - 1);
    yield depth;
    if (depth > 0) yield* tree(depth - 1);
  },
});
console.log([...tree(3)].join(""));
const itself = (function* () {
  yield* itself;
})();
console.log(
  attempt(() => itself.next()),
  attempt(() => itself.next()),
);
const [first, second, third] = (function* () {
  yield 1;
})();
console.log(first, second, third);
