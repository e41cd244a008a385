// Object.prototype.toString knows the built-in classes, and Symbol.toStringTag overrides it.
const values = [undefined, null, 1, "", true, 1n, Symbol(), [], () => {}, /a/, new Date(0)];
values.push(new RangeError(), new Proxy([], {}), Promise.resolve(), {
  [Symbol.toStringTag]: "Pin",
});
values.push(
  (function () {
    return arguments;
  })(),
  (function* () {})(),
  async () => {},
);
for (const value of values) console.log(Object.prototype.toString.call(value));
