// To and from text, numbers and fixed widths.
function attempt(action) {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
}

const inputs = ["", " 12 ", "-0", "+7", "0xFFFFFFFFF", "0b11", "0o17", "-0x1", "1.0", "1n", "-", true, 1e21, -(2 ** 31), 1.5, NaN, null, undefined];
console.log(inputs.map((input) => attempt(() => BigInt(input))).join(" "));
console.log((-255n).toString(16), (2n ** 64n).toString(36), (10n ** 18n).toString(), 0n.toString(2), Object(5n).toString(2));
console.log([2n ** 53n + 1n, 2n ** 53n + 3n, -(2n ** 200n + 2n ** 147n + 1n), 2n ** 1024n].map(Number).join(" "));
for (const bits of [0, 1, 8, 32, 64, 65]) console.log([255n, -129n, 2n ** 64n - 1n].map((n) => BigInt.asIntN(bits, n) + "/" + BigInt.asUintN(bits, n)).join(" "));
console.log(attempt(() => new BigInt(1)), attempt(() => BigInt.asIntN(-1, 1n)), attempt(() => BigInt.asIntN(1, 1)));
