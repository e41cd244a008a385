// A look-up that was cached must notice every later change along the prototype chain.
const read = (o) => o.p;
const write = (o, v) => {
  try {
    o.p = v;
    return "ok";
  } catch (e) {
    return e.name;
  }
};
const top = {};
const middle = Object.create(top);
const make = () => Object.create(middle);
const leaf = make();
const seen = [];
const look = () => seen.push(`${read(leaf)}/${read(leaf)}`);

look();
top.p = 1;
look();
top.p = 2;
look();
middle.p = 3;
look();
for (let i = 0; i < 20; i++) middle["grow" + i] = i;
middle.p = 4;
look();
for (let i = 0; i < 20; i++) delete middle["grow" + i];
look();
Object.defineProperty(middle, "p", { get: () => 5, configurable: true });
look();
Object.defineProperty(middle, "p", { get: () => 6 });
look();
delete middle.p;
look();
Object.setPrototypeOf(middle, { p: 7 });
look();
Object.prototype.p = 8;
Object.setPrototypeOf(middle, Object.prototype);
look();
delete Object.prototype.p;
look();
console.log(seen.join(" "));

console.log(write(make(), 1), write(make(), 1));
Object.defineProperty(middle, "p", { value: 0, configurable: true });
console.log(write(make(), 1));
Object.defineProperty(middle, "p", { set: (v) => console.log("setter", v) });
console.log(write(make(), 2), write(make(), 3));

const own = { p: 1, q: 2 };
console.log(write(own, 2), write(own, 3));
Object.freeze(own);
console.log(write(own, 4), read(own));
const closed = Object.preventExtensions({});
console.log(write({}, 1), write(closed, 1));
