const array = ["a", , "c"];
console.log([...array.keys()].join(), [...array.values()].join(), [...array.entries()].join(";"));
const iterator = array.values();
console.log(Object.prototype.toString.call(iterator), iterator[Symbol.iterator]() === iterator);
for (const item of iterator) if (item === "a") array.push("d");
array.push("e");
console.log(array.length, iterator.next().done);
console.log([...Array.prototype.entries.call({ length: 2, 0: "x", 1: "y" })].join(";"));

const prototype = Object.getPrototypeOf(iterator);
const next = prototype.next;
let steps = 0;
prototype.next = function () {
  steps++;
  return next.call(this);
};
for (const item of [1, 2]) steps += item * 10;
for (const item of new Uint8Array([1])) steps += item * 100;
console.log(steps);
