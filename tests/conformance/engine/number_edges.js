// Integer arithmetic at the edges of what a value holds without a box.
const edges = [0, -0, 1, -1, 3, 31, 2 ** 30 - 1, 2 ** 30, -(2 ** 30), -(2 ** 30) - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 53, 0.5, NaN];
const binary = [
  (a, b) => a + b, (a, b) => a - b, (a, b) => a * b, (a, b) => a / b, (a, b) => a % b, (a, b) => a & b,
  (a, b) => a ^ b, (a, b) => a << b, (a, b) => a >> b, (a, b) => a >>> b, (a, b) => +(a < b), (a, b) => +(a === b),
];
const unary = [
  (a) => -a, (a) => ~a, (a) => ++a, (a) => --a, (a) => a + 1, (a) => a - 0, (a) => a * 4, (a) => a % 3, (a) => a << 1,
  (a) => a >>> 0, (a) => a >>> 1, (a) => a | 0, (a) => +(a === 0), (a) => +(a >= 1), (a) => +!a,
];
const view = new DataView(new ArrayBuffer(8));
const mix = (hash, value) => {
  view.setFloat64(0, Number.isNaN(value) ? 42 : value);
  return (Math.imul(hash, 31) + view.getInt32(0) + Math.imul(view.getInt32(4), 7)) | 0;
};
const over = (operate) => edges.reduce((hash, a) => mix(hash, operate(a)), 0);
console.log(binary.map((operate) => over((b) => over((a) => operate(a, b)))).join(" "));
console.log(unary.map(over).join(" "));
