const record = { a: 1.5, b: "two", c: [3] };
const { a, ...rest } = Object.freeze({ ...Object.assign({}, record), d: Symbol.for("four") });
const watched = new Proxy(rest, { ownKeys: Reflect.ownKeys, get: Reflect.get });
const keys = [];
for (const key in Object.create(watched)) keys.push(key);
console.log(a, keys.join(), Object.entries(record).join(";"));
function* inner() {
  try {
    yield* [...keys];
  } finally {
    console.log(new Map([[record, new Set(keys)]]));
  }
}
function* outer() {
  yield* inner();
}
const generator = outer();
console.log(generator.next().value, generator.return.bind(generator, 5)().value);
