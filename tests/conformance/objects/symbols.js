// Symbols are unique unless they come from the registry.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
console.log(Symbol("a") === Symbol("a"), Symbol.for("a") === Symbol.for("a"));
console.log(
  Symbol.keyFor(Symbol.for(7)),
  Symbol.keyFor(Symbol("a")),
  Symbol.keyFor(Symbol.iterator),
);
console.log(Symbol().description, Symbol("").description === "", Symbol.iterator.toString());
console.log(Object(Symbol.for("boxed")).valueOf() === Symbol.for("boxed"));
console.log(
  attempt(() => new Symbol()),
  attempt(() => `${Symbol()}`),
  attempt(() => Symbol.keyFor("a")),
);
