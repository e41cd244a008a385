// Indexes come first and in order, then names as they were added, then symbols.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
const tag = Symbol("tag");
const object = { b: 1, [tag]: 2, 10: 3, a: 4, 4294967294: 5, 2: 6, 4294967295: 7, "-1": 8 };
console.log(Object.keys(object).join());
console.log(Object.values(object).join());
console.log(Reflect.ownKeys(object).map(String).join());
delete object.b;
object.b = 9;
console.log(Object.entries(object).join(" "));
console.log(Object.values({ name: 1, 3000000000: 2 }).join());
console.log(Object.getOwnPropertyNames("ab").join(), Object.getOwnPropertySymbols(object).length);
console.log(attempt(() => Object.keys(null)));
