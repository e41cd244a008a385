// Each operation reaches its trap, with keys as strings.
let calls = [];
const handler = new Proxy(
  {},
  {
    get:
      (_, trap) =>
      (...args) => {
        calls.push(typeof args[1] === "string" ? `${trap}:${args[1]}` : trap);
        return Reflect[trap](...args);
      },
  },
);
const object = new Proxy({ a: 1 }, handler);
const callable = new Proxy(function () {}, handler);
const actions = [
  () => object[0],
  () => (object[1] = 2),
  () => "a" in object,
  () => delete object[1],
  () => Object.keys(object),
  () => Object.create(object).a,
  () => object instanceof Object,
  () => Object.setPrototypeOf(object, null) === object,
  () => Object.isFrozen(Object.freeze(object)),
  () => callable(),
  () => typeof new callable(),
];
for (const action of actions) {
  calls = [];
  console.log(`${action()}`, calls.join(" "));
}
