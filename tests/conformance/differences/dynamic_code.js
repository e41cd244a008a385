// Needs the host's compiler
// Code that is made from text is strict too, and sees only globals.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
const local = 1;
console.log(new Function("a", "b", "return a + b")(1, 2), Function("return this")());
console.log((0, eval)("typeof local"), (0, eval)("var shared = 1; shared"), typeof shared);
for (const parts of [
  ["a, a", ""],
  ["with ({}) {}"],
  ["/*", "*/) {"],
  ["}), (function () {"],
]) {
  console.log(attempt(() => new Function(...parts)).split(":")[0]);
}
console.log(attempt(() => eval("local")).split(":")[0]);
