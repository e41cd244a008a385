// Object.assign sets properties, spread defines them, and both take only own enumerable ones.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
const log = [];
const tag = Symbol();
const source = Object.create({ inherited: 1 }, { hidden: { value: 2 } });
Object.assign(source, { a: 1, b: 2 }, null, { [tag]: 3 }, "x");
const target = Object.assign(
  {
    set b(value) {
      log.push(`set ${value} after ${this.a}`);
    },
  },
  { a: 1, b: 2, c: 3 },
);
console.log(log.join(), Object.keys(target).join());
const copy = {
  z: 0,
  ...source,
  ...undefined,
  ...{
    get late() {
      return 5;
    },
  },
};
console.log(
  JSON.stringify(copy),
  copy[tag],
  "value" in Object.getOwnPropertyDescriptor(copy, "late"),
);
const { a, [0]: first, [tag]: tagged, ...rest } = copy;
console.log(a, first, tagged, JSON.stringify(rest), tag in rest);
const { [null]: nothing, ...others } = { null: 1, kept: 2 };
console.log(nothing, JSON.stringify(others));
console.log(attempt(() => Object.assign(Object.freeze({ a: 1 }), { a: 2 })));
console.log(
  JSON.stringify(
    Object.fromEntries(
      new Map([
        ["k", 1],
        [2, 3],
      ]),
    ),
  ),
);
const grown = {};
for (const key of "abcdefg") grown[key] = 0;
const twin = { ...grown, g: 1, h: 2 };
console.log(JSON.stringify(grown), JSON.stringify(twin));
const thawed = { ...Object.freeze({ a: 1 }) };
console.log(++thawed.a, Object.isExtensible(thawed), JSON.stringify({ ...null }));
