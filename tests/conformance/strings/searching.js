// Searching agrees with the obvious algorithm, also on the repetitive text that makes it hash.
let seed = 7;
const random = (n) => (seed = (seed * 75 + 74) % 65537) % n;
const word = (length, rare) => Array.from({ length }, () => (random(12) ? "a" : rare)).join("");
let found = 0;
let wrong = 0;
for (let round = 0; round < 40; round++) {
  const rare = round % 2 ? "b" : "€";
  const text = word(90, rare);
  const sought = word(random(16), rare);
  const from = random(92);
  const places = [];
  for (let i = 0; i <= text.length; i++) if (text.startsWith(sought, i)) places.push(i);
  found += places.length > 0;
  wrong += text.indexOf(sought, from) !== (places.find((i) => i >= Math.min(from, 90)) ?? -1);
  wrong += text.lastIndexOf(sought, from) !== (places.findLast((i) => i <= from) ?? -1);
}
console.log(found, wrong, ("a".repeat(400) + "b").indexOf("a".repeat(40) + "b"));
console.log("abcabc".lastIndexOf("a", NaN), "abc".indexOf("", 9), "a undefined".indexOf(), "abc".includes("c", 3));
console.log("abc".endsWith("b", 2), "abc".endsWith("abcd"), "abc".startsWith({ toString: () => "bc" }, 1));
try {
  "abc".includes(/a/);
} catch (error) {
  console.log(error.name);
}
