// Comparison with numbers and strings is exact.
const pairs = [[1n, 1], [0n, -0], [0n, 0.5], [0n, -0.5], [-1n, -1.5], [2n ** 53n + 1n, 2 ** 53], [-(2n ** 1100n), -Infinity], [2n ** 1100n, 1e308],
  [1n, NaN], [10n, "10"], [10n, "x"], [-(2n ** 64n), -(2n ** 32n)]];
console.log(pairs.map(([a, b]) => [a < b, a == b, a > b].map(Number).join("")).join(" "));
console.log([2n ** 64n === 4294967296n * 4294967296n, !0n, !(5n - 5n), !(2n ** 32n), typeof 1n].join(" "));
