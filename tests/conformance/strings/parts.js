// Cutting, trimming, padding and repeating.
const text = "0123456789";
const positions = [undefined, -20, -3, 0, 4.7, "6", 20, NaN, Infinity];
for (const method of ["slice", "substring", "substr"]) {
  for (const start of positions) console.log(method, positions.map((end) => text[method](start, end)).join());
}
const spaced = "\ufeff\t\u00a0 a b\u2028\n";
console.log(escape(spaced.trim()), escape(spaced.trimStart()), escape(spaced.trimEnd()), "".trimLeft === "".trimStart);
console.log("7".padStart(3, 0), "ab".padEnd(7, "€xy"), "€".padStart(3) + "|", "abc".padEnd(2), "a".padStart(4, ""));
console.log("ab".repeat(3), "€".repeat(2.9), "".repeat(2 ** 31) === "", "a".concat(1, null, [2, 3]));
for (const count of [-1, Infinity, 2 ** 31]) {
  try {
    "ab".repeat(count);
  } catch (error) {
    console.log(error.name);
  }
}
