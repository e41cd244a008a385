// % is exact, and takes the dividend's sign.
const pairs = [[5.5, 2], [-5.5, 2], [5.5, -2], [-4294967296, 2], [36092757971929, 2147483647], [1e308, 7], [1e308, 0.1],
  [7.25, Math.PI], [1, 5e-324], [1e-320, 1.5e-323], [3.5, Infinity], [Infinity, 2], [1.5, 0], [-0, 1.5]];
console.log(pairs.map(([a, b]) => (Object.is(a % b, -0) ? "-0" : a % b)).join(" "));
