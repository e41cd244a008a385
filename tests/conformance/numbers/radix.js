// toString in other radixes.
function attempt(action) {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
}

console.log((255).toString(16), (-255).toString(2), (0).toString(7), (-0).toString(2), (35).toString(36));
console.log((4294967295).toString(16), (2 ** 53).toString(36), (2 ** 80).toString(32), NaN.toString(2));
console.log((0.5).toString(2), (-10.75).toString(8), (0.1).toString(2), Math.PI.toString(16), (1 / 3).toString(3));
console.log(Number.MIN_VALUE.toString(2).length, Number.MAX_VALUE.toString(2).length);
console.log(attempt(() => (1).toString(1)), attempt(() => (1).toString(37)), (9).toString(undefined));
