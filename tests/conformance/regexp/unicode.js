// The u flag, and case folding with it and without.
console.log(/^.$/.test("😀"), /^.$/u.test("😀"), /^[😀-😎]{2}$/u.test("😁😂"), /\ud83d/u.test("😀"), /\ud83d/.test("😀"));
console.log(/^\u{1f600}+$/u.test("😀😀"), /(?<=😀)a/u.test("😀a"), /^[^a]*\ude00/u.test("😀"), "a😀".split(/(?:)/u).length);
const pairs = ["k\u212a", "sſ", "ßẞ", "σς", "µΜ", "ÿŸ", "åÅ", "iİ", "Iı", "ǆǅ", "𐐀𐐨"];
for (const pair of pairs) {
  const [a, b] = pair;
  const results = ["i", "iu"].flatMap((flags) => [
    new RegExp(`^${a}$`, flags).test(b),
    new RegExp(`^[${b}]$`, flags).test(a),
    new RegExp(`^[^${a}]$`, flags).test(b),
    new RegExp(`^(${a})\\1$`, flags).test(pair),
  ]);
  console.log(pair, results.map(Number).join(""));
}
console.log(/\w/iu.test("ſ"), /\W/iu.test("s"), /\w/i.test("ſ"), /a\b/iu.test("aſ"), /^\s+$/.test("\u3000\ufeff"), /\S/.test("\u2003"));
