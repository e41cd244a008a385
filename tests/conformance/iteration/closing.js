// An iterator is closed when a loop leaves early, but not when it ends or throws by itself.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
const source = (failAt, onReturn = () => ({})) => ({
  [Symbol.iterator]() {
    let count = 0;
    return {
      next() {
        if (++count === failAt) throw new RangeError();
        return { value: count, done: count > 2 };
      },
      return() {
        console.log("closed");
        return onReturn();
      },
    };
  },
});
const broken = () => {
  throw new SyntaxError();
};
console.log([...source()].join());
for (const item of source()) break;
const [first] = source();
const [, , third, fourth] = source();
console.log(
  first,
  third,
  fourth,
  attempt(() => [...source(2)]),
);
console.log(
  attempt(() => {
    for (const item of source(0, broken)) throw new URIError();
  }),
);
console.log(
  attempt(() => {
    for (const item of source(0, broken)) break;
  }),
);
console.log(
  attempt(() => {
    for (const item of source(0, () => 1)) break;
  }),
);
console.log(
  attempt(() => [...5]),
  attempt(() => [...undefined]),
);
