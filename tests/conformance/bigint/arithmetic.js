// Operators, across word boundaries and signs.
function attempt(action) {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
}

const values = [0n, -1n, 2147483648n, -4294967296n, 18446744073709551615n, -(10n ** 30n) - 7n];
for (const a of values) {
  for (const b of values.slice(1)) console.log([a + b, a - b, a * b, a / b, a % b, a & b, a | b, a ^ b].join(" "));
  let up = a, down = a;
  console.log([-a, ~a, ++up, --down, a << 33n, a >> 33n, a << -1n, a >> 1000n, a ** 3n].join(" "));
}
console.log(String((-1n) ** (2n ** 70n + 1n)), String(0n << 2n ** 70n), String(0n ** 0n));
console.log([() => 1n / 0n, () => 1n % 0n, () => 2n ** -1n, () => 1n >>> 0n, () => 1n + 1, () => +1n, () => 1n << 2n ** 40n].map(attempt).join(" "));
