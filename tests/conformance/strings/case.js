// Case mapping, and the order of localeCompare.
for (const text of ["Hello, World 1", "ÀÉÿµß", "ŉ ǅ ﬃ ΐ", "İı", "ΟΔΟΣ ΟΔΟΣ. Σ Α\u0301Σ\u0301 ΑΣΑ", "Привет", "𐐀𐐨"]) {
  console.log(text.toUpperCase(), text.toLowerCase());
}
const words = ["b", "A", "a", "B", "é", "e", "f", "E", "a b", "a_", "a1", "ab", "Ab", "résumé", "resume", "rez", ""];
console.log(words.sort((a, b) => a.localeCompare(b)).join());
console.log("é".localeCompare("e\u0301"), "a".localeCompare("a"));
