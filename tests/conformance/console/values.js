// Each kind of value, as Node shows it.
console.log("text", 1.5, -0, true, null, undefined, 10n, Symbol("s"));
console.log();
console.log([1, "two", , , [3]], { a: "it's", "b-c": "x\n", 3: -0, [Symbol("k")]: null }, [], {});
class Sensor {
  id = 1;
}
class Probe extends Sensor {}
console.log(
  new Probe(),
  Sensor,
  Probe,
  function named() {},
  () => {},
  async function* both() {},
  Math.max,
);
console.log(new Map([["k", { v: 1 }]]), new Set([1, "a"]), new Map(), new WeakSet());
console.log(new Date(0), new Date(NaN), /a/gi, Object(1), Object("s"), Object(true));
console.log(new Uint8Array([1, 2]), new ArrayBuffer(2), Object.assign([1], { extra: 2 }));
console.log(
  Promise.resolve(4),
  new Promise(() => {}),
  Object.create(null),
  new Proxy({ a: 1 }, { get: () => 2 }).a,
);
console.log({
  get a() {
    throw 1;
  },
  set b(value) {},
  get c() {
    return 1;
  },
  set c(value) {},
});
console.log(
  (function* () {})(),
  (function () {
    return arguments;
  })(1),
  Object.freeze([1, , 2]),
);
const error = new TypeError("bad", { cause: 1 });
error.stack = "TypeError: bad";
error.code = 7;
console.log(error);
