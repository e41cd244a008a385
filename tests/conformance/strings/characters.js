// Reading characters and making strings from codes.
const text = "aé€😀";
console.log(text.length, text.charAt(1), text.charAt(9) === "", text.at(-3), text.at(5));
console.log(text.charCodeAt(2), text.charCodeAt(-1), text.charCodeAt("1"), text.charCodeAt(1e10), text.charCodeAt());
console.log(text.codePointAt(3), text.codePointAt(4), text.codePointAt(5));
console.log(String.fromCharCode(72, 105.9, 65536 + 33, "8364"), String.fromCharCode() === "", String.fromCharCode(-1).charCodeAt(0));
console.log(String.fromCodePoint(0x1f600, 65, -0).length);
for (const bad of [-1, 1.5, 0x110000, NaN]) {
  try {
    String.fromCodePoint(bad);
  } catch (error) {
    console.log(error.name);
  }
}
console.log([...text].join("|"), [..."\ud800a\udc00"].length);
console.log(text.isWellFormed(), "a\ud800".isWellFormed(), escape("\udc00😀\ud800".toWellFormed()));
console.log(String(Symbol("s")), String(), String(undefined), typeof new String("a"), new String("ab").length);
console.log(String.raw`a\n${1}b${2}`, String.raw({ raw: "xyz" }, 0));
