// yield* forwards all three methods, and passes the inner results on as they are.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
function* inner() {
  try {
    console.log("inner got", yield "a");
  } catch (error) {
    console.log("inner caught", error);
  } finally {
    console.log("inner ends");
  }
  return "result";
}
function* outer(iterable) {
  console.log("outer got", yield* iterable);
}
for (const method of ["next", "throw", "return"]) {
  const generator = outer(inner());
  generator.next();
  console.log(JSON.stringify(generator[method]("x")));
}
const result = { done: false };
const bare = outer({
  [Symbol.iterator]: () => ({ next: () => result, return: () => (console.log("closed"), {}) }),
});
console.log(
  bare.next() === result,
  attempt(() => bare.throw(1)),
);
function* walk(depth) {
  if (depth > 0) yield* walk(depth - 1);
  yield* [];
  yield depth;
}
console.log([...walk(5)].join());
