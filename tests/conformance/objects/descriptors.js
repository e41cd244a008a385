// Descriptors are read in the standard's order, default to false, and limit later changes.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
const show = (object, key) => JSON.stringify(Object.getOwnPropertyDescriptor(object, key));
const pin = Object.defineProperty({}, "id", { value: 4 });
console.log(show(pin, "id"), show(pin, "other"));
console.log(
  attempt(() => (pin.id = 5)),
  attempt(() => delete pin.id),
);
console.log(attempt(() => Object.defineProperty(pin, "id", { value: 4 }).id));
console.log(attempt(() => Object.defineProperty(pin, "id", { enumerable: true })));
console.log(attempt(() => Object.defineProperty(pin, "x", { value: 1, get() {} })));
console.log(attempt(() => Object.defineProperty(pin, "x", { set: 1 })));
const reads = [];
Object.defineProperty(pin, "y", new Proxy({}, { has: (_, key) => !reads.push(key) }));
console.log(reads.join());
const made = Object.create(pin, { level: { get: () => 1, enumerable: true } });
console.log(made.id, made.level, made.propertyIsEnumerable("level"), Object.hasOwn(made, "id"));
console.log(
  attempt(() => Object.defineProperties(made, { first: {}, second: 1 })),
  "first" in made,
);
console.log(Object.keys(Object.getOwnPropertyDescriptors(made).level).join());
