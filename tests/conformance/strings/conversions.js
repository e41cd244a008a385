// Each object among `this` and the arguments is converted once, in the standard's order.
const log = [];
const spy = (name, value) => ({
  toString: () => (log.push(name + ".toString"), value),
  valueOf: () => (log.push(name + ".valueOf"), value),
});
const calls = {
  slice: [1, 3], indexOf: ["b", 0], lastIndexOf: ["b", 4], padStart: [6, "*"], split: ["b", 5],
  replace: ["b", "x"], endsWith: ["b", 2], concat: ["x", "y"], repeat: [2], localeCompare: ["b"],
};
for (const [method, values] of Object.entries(calls)) {
  const result = ""[method].apply(spy("this", "abcd"), values.map((value, i) => spy(i, value)));
  console.log(method, String(result), log.splice(0).join(" "));
}
for (const receiver of [null, Symbol()]) {
  try {
    "".trim.call(receiver);
  } catch (error) {
    console.log(error.name);
  }
}
