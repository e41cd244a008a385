// for-in visits inherited keys once, and skips those that are hidden or deleted on the way.
const keys = (value) => {
  const found = [];
  for (const key in value) found.push(typeof key === "string" ? key : "not a string");
  return `<${found}>`;
};
const child = Object.create({ shared: 1, masked: 2, own: 3 }, { masked: { value: 0 } });
child.own = child[1] = 4;
console.log(
  keys(child),
  keys([1, , 3]),
  keys("ab"),
  keys(null),
  keys(5),
  keys(new Proxy(child, {})).includes("own"),
);
const shrinking = { a: 1, b: 2, c: 3 };
for (const key in shrinking) console.log(key, delete shrinking.b);
Object.prototype.everywhere = 1;
console.log(keys({ a: 1 }), keys([]));
delete Object.prototype.everywhere;
console.log(keys({ a: 1 }));
