// preventExtensions, seal and freeze each take away more.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
for (const restrict of [Object.preventExtensions, Object.seal, Object.freeze]) {
  for (const object of [{ 0: "a" }, ["a"]]) {
    restrict(object);
    const state = [Object.isExtensible(object), Object.isSealed(object), Object.isFrozen(object)];
    const changes = [() => (object[1] = "b"), () => (object[0] = "c"), () => delete object[0]];
    console.log(state.join(), changes.map((change) => attempt(change)).join());
  }
}
console.log(Object.freeze(1), Object.isFrozen("text"));
class Counter {
  #count = 0;
  step = 1;
  tick = () => (this.#count += this.step);
}
const [fixed, loose] = [Object.freeze(new Counter()), new Counter()];
console.log(
  fixed.tick(),
  attempt(() => (fixed.step = 2)),
  (loose.step = 2),
);
