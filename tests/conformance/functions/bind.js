// A bound function keeps its receiver and first arguments, and `new` reaches its target.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
function join(a, b, c) {
  return `${this} ${a} ${b} ${c}`;
}
const twice = join.bind("this", 1).bind("ignored", 2);
console.log(twice(3), twice.name, twice.length, join.bind(0, 1, 2, 3, 4).length);
class Point {
  constructor(x, y) {
    this.sum = x + y;
  }
}
const AtOne = Point.bind(null, 1);
console.log(new AtOne(2).sum, new AtOne(2) instanceof Point, new Point() instanceof AtOne);
console.log(
  "prototype" in AtOne,
  attempt(() => join.bind.call({})),
);
