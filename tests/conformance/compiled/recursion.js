// Recursion goes deeper than compiled code may take the C stack, and a full stack or heap can be caught.
const base = { get depth() { return this.n === 0 ? 0 : 1 + Object.create(base, { n: { value: this.n - 1 } }).depth; } };
function Nest(n) { this.depth = n === 0 ? 0 : new Nest(n - 1).depth + 1; }
function* walk(n) { if (n !== 0) for (const depth of walk(n - 1)) yield depth + 1; else yield 0; }
const ways = {
  direct: function down(n) { return n === 0 ? 0 : down(n - 1) + 1; },
  fractions: function down(n) { const half = n / 2 + 0.25; return n === 0 ? 0 : down(n - 1) + (half + 1) - half; },
  method: (n) => (n === 0 ? 0 : ways.method(n - 1) + 1),
  many: (n, a, b, c, d = 1) => (n === 0 ? 0 : ways.many(n - 1, a, b, c, d) + d),
  call: (n) => (n === 0 ? 0 : ways.call.call(null, n - 1) + 1),
  apply: (n) => (n === 0 ? 0 : ways.apply.apply(null, [n - 1]) + 1),
  rest: (...all) => (all[0] === 0 ? 0 : ways.rest(all[0] - 1) + 1),
  construct: (n) => new Nest(n).depth,
  getter: (n) => Object.create(base, { n: { value: n } }).depth,
  callback: (n) => (n === 0 ? 0 : [n - 1].map(ways.callback)[0] + 1),
  conversion: (n) => (n === 0 ? 0 : 1 + { valueOf: () => ways.conversion(n - 1) }),
  comparison: (n) => (n === 0 || { valueOf: () => ways.comparison(n - 1) } < n ? n : -1),
  generator: (n) => walk(n).next().value,
};
for (const [name, way] of Object.entries(ways)) {
  let ending;
  try { way(-1); } catch (error) { ending = error instanceof Error; }
  console.log(name, way(150), ending, way(3));
}

function exhaust() {
  let chain = null, count = 0, weight = 0.5;
  try {
    for (;;) { chain = { chain, items: new Array(200).fill(count), weight: (weight += 1), get: () => count }; count++; }
  } catch {
    return [count > 10, chain.items[0] === count - 1, chain.weight === count + 0.5];
  }
}
console.log(exhaust().join(), exhaust().join());
