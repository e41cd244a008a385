// Defaults, rest parameters, the arguments object, and more of each than fit an instruction.
function defaults(a, b = a + 1, read = () => b) { var b = 10; return [a, b, read()].join(); }
console.log(defaults(1), defaults.length);
function both(a, ...rest) { a = 9; rest.pop(); return [arguments[0], arguments.length, rest.length].join(); }
console.log(both(1, 2, 3));
function sum() { let total = 0; for (let i = 0; i < arguments.length; i++) total += arguments[i]; return total; }
function kind() { return Object.prototype.toString.call((() => arguments)()); }
console.log(sum(), sum(1, ...[2, 3], 4), kind());

function wide(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s = "s", ...more) {
  return [a, p, q, r, s, more.length].join();
}
console.log(wide.length, wide(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17));
console.log(wide(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26));
