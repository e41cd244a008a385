// toFixed, toExponential and toPrecision round the exact value, with halves away from zero.
function attempt(action) {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
}

for (const n of [0, -0, 0.5, 2.5, -0.004, 1.005, 1.45, 9.995, 999.9999, 123456.789, 1e-7, 1e21, 5e-324, NaN]) {
  console.log([n.toFixed(), n.toFixed(2), n.toExponential(), n.toExponential(2), n.toPrecision(), n.toPrecision(1), n.toPrecision(7)].join(" "));
}
console.log((0.1).toFixed(100));
console.log((-999999999999999900000).toFixed(100));
console.log((1.2345e-6).toPrecision(100));
console.log((-1.7976931348623157e308).toExponential(100));
console.log(attempt(() => (1).toFixed(101)), attempt(() => NaN.toFixed(-1)), attempt(() => NaN.toPrecision(0)));
console.log(attempt(() => (1).toPrecision(0)), attempt(() => Number.prototype.toFixed.call("1")));
console.log(new Number(1.25).toFixed({ valueOf: () => 1 }), Number.prototype.toFixed(1));
