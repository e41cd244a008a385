// floor, ceil, round and trunc, at every size and with the sign of zero.
const show = (n) => (Object.is(n, -0) ? "-0" : String(n));
const sizes = [0, 5e-324, 0.25, 0.49999999999999994, 0.5, 0.5000000000000001, 1.5, 2.5, 536870911.5, 1073741823.5, 1073741824.25,
  4294967295.5, 4503599627370495.5, 9007199254740991, Infinity, NaN];
for (const size of sizes) {
  const results = (n) => [Math.floor(n), Math.ceil(n), Math.round(n), Math.trunc(n), Math.abs(n), Math.sign(n)].map(show).join(" ");
  console.log(results(size) + " | " + results(-size));
}
console.log(show(Math.floor("2.5")), show(Math.round({ valueOf: () => 2.5 })), show(Math.abs(-1073741824)), show(Math.ceil()));
