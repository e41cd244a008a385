// The quick paths of String's methods agree with the general steps, which a subclass takes.
class General extends RegExp {}
const cases = [
  ["(a)(x)?", "g", "banana"], ["a", "", "banana"], ["a*", "g", "baab"], ["b|a", "gy", "banana"], ["b", "y", "banana"],
  ["(?:)", "gu", "a😀"], ["(?<n>n)", "g", "banana"], ["z", "g", "banana"], ["(?:)", "", ""], ["$", "g", "ab"],
];
const run = (make, text) =>
  JSON.stringify([
    text.match(make()),
    text.search(make()),
    text.split(make()),
    text.split(make(), 2),
    text.replace(make(), "[$1$2$01$10$&$`$'$$]"),
    text.replace(make(), "$$<n>$<n>$<m>$<"),
    text.replace(make(), (...args) => args.length + ":" + args.filter(Number.isInteger)),
    make().global && [...text.matchAll(make())].map((match) => match.index),
    make().global && text.replaceAll(make(), ""),
  ]);
for (const [source, flags, text] of cases) {
  const quick = run(() => new RegExp(source, flags), text);
  console.log(quick, quick === run(() => new General(source, flags), text));
}
console.log("a.b".match(".")[0], "a1".search(1), [..."aa".matchAll("a")].length);
