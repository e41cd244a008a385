// A mistake is a SyntaxError that gives its position. Node gives the same ones, where it gives any.
const texts = ["[1,]", "[1 2]", '{"a" 1}', '{"a":1,}', "{a:1}", "[1}", "01", "-x", "1.e1", "[1e]", "trux", "[nul]", '"a\nb"', '"\\x"',
  '"\\u12g4"', "1 2", "\u00a01", "1\0", "", "[", '"abc', '{"a":'];
for (const text of texts) {
  try {
    JSON.parse(text);
  } catch (error) {
    console.log(JSON.stringify(text), error.name, /position (\d+)/.exec(error.message)?.[1]);
  }
}
