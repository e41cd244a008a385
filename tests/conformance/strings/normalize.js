// The four normalisation forms.
const samples = ["plain", "é", "e\u0301", "\u212b", "ﬁ²", "\u1e9b\u0323", "q\u0307\u0323\u0301", "한글", "\u1112\u1161\u11ab", "\ufdfa", "𝐀", "\u{2f800}", "\u{11099}\u{110ba}", "\u0958", "\ud800\u0301"];
for (const text of samples) {
  console.log(["NFC", "NFD", "NFKC", "NFKD"].map((form) => escape(text.normalize(form))).join(" "));
}
try {
  "a".normalize("nfc");
} catch (error) {
  console.log(error.name);
}
