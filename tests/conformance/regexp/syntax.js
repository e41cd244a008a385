// Which patterns are valid, without the u flag and with it.
const valid = (source, flags) => {
  try {
    return !!new RegExp(source, flags);
  } catch (error) {
    return error.name;
  }
};
const sources = String.raw`( ) [ ] { a{1 {1} a{2,1} a** ^* (?=a)+ (?<=a)+ (?a) \ \1 (a)\1 \8 \00 \c \c1 [\c1] \x1 \u12 \u{110000}
  \- [\-] [z-a] [\d-a] \k \k<a> (?<a>)\k (?<a>)\k<b> \k<a>(?<a>) (?<a>)(?<a>) (?<1>) (?<é𝒜>) (?<\u{61}>) \q \/`;
for (const source of sources.split(/\s+/)) console.log(source, valid(source, ""), valid(source, "u"));
console.log(valid("a", "gg"), valid("a", "x"), valid("a", "dgimsuy"));
console.log(/\101\8\cJ\c{,1}]/.test("A8\n\\c{,1}]"), /[\d-a]+/.exec("1-a")[0]);
console.log(new RegExp("").source, new RegExp("a/[/]\\/\n\\\n").source, String(new RegExp(/a/gi)), new RegExp(/a/g, "yi").flags);
