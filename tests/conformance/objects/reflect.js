// Reflect reports refusals as false, and takes a receiver or a new.target.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
const gauge = {
  get level() {
    return this?.raw;
  },
  set level(value) {
    this.raw = value;
  },
};
const other = { raw: 1 };
console.log(Reflect.set(gauge, "level", 2, other), Reflect.get(gauge, "level", other), gauge.raw);
console.log(Reflect.get(gauge, "level", undefined), Reflect.has(gauge, "toString"));
const frozen = Object.freeze({ a: 1 });
console.log(Reflect.set(frozen, "a", 2), Reflect.deleteProperty(frozen, "a"));
console.log(Reflect.defineProperty(frozen, "b", {}), Reflect.setPrototypeOf(frozen, null));
class Derived {}
console.log(Reflect.construct(Error, ["x"], Derived) instanceof Derived);
console.log(Reflect.apply(Math.max, undefined, { length: 2, 0: 3, 1: 8 }));
console.log(
  attempt(() => Reflect.construct(Error, [], undefined)),
  attempt(() => Reflect.ownKeys(1)),
);
