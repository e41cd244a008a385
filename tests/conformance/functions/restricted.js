// caller and arguments throw, and each kind of function has a prototype of its own.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
const plain = () => {};
console.log(
  attempt(() => plain.caller),
  attempt(() => (plain.arguments = 1)),
);
console.log(
  typeof Function.prototype,
  Function.prototype(),
  Function.prototype[Symbol.hasInstance].name,
);
for (const value of [plain, function* () {}, async () => {}, async function* () {}]) {
  console.log(value.constructor.name, value instanceof Function);
}
