// A prototype can be read and changed, except into a cycle or on a closed object.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
const base = { greet: () => "hello" };
const child = {};
child.__proto__ = base;
child.__proto__ = 5;
console.log(child.greet(), base.isPrototypeOf(child), Object.keys(child).length);
console.log(attempt(() => Object.setPrototypeOf(base, child)));
console.log(attempt(() => Object.setPrototypeOf(Object.preventExtensions({}), base)));
console.log(attempt(() => Object.setPrototypeOf(Object.prototype, Object.create(null))));
console.log(
  attempt(() => Object.create(1)),
  Object.getPrototypeOf(1) === Number.prototype,
);
const bare = Object.create(null);
bare.__proto__ = base;
console.log(Object.keys(bare).join(), Object.getPrototypeOf(bare) === null);
