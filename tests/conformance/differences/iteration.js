// Loops take short cuts that only a program that watches or patches iterators can see.
let reads = 0;
const watched = {
  [Symbol.iterator]: () => ({
    next: () => ({
      get value() {
        return ++reads;
      },
    }),
  }),
};
const [, second] = watched;
console.log("a skipped element's value is read:", second === 2);

const generator = (function* () {
  yield 1;
})();
for (const value of generator) {
  generator.next();
  generator.return = () => (console.log("return is called"), {});
  break;
}

const prototype = Object.getPrototypeOf([].values());
prototype.return = function () {
  console.log("return's iterator starts at", this.next().value);
  return {};
};
for (const value of [1, 2, 3]) break;
delete prototype.return;

const traps = [];
const handler = new Proxy({}, { get: (_, trap) => void traps.push(trap) });
for (const key in new Proxy({ a: 1 }, handler)) traps.push("body");
console.log(traps.join());
