const holes = new Array(3);
console.log(holes.length, 0 in holes, Array(2, 3).join(), Array("2").length, Array().length);
const long = new Array(4294967295);
long[7] = "seven";
console.log(long.length, long.indexOf("seven"), Array.isArray(long));
for (const length of [-1, 1.5, NaN, 2 ** 32]) {
  try {
    new Array(length);
  } catch (error) {
    console.log(error.name);
  }
}
console.log(Array.of(7).join(), Array.from("a😀b").length, Array.from(new Set([1, 1, 2])).join());
console.log(Array.from({ length: 3 }, (_, i) => i * i).join(), Array.from([1, , 3]).includes());

class Stack extends Array {}
const stack = Stack.from([1, 2, 3]);
const derived = [stack.map((x) => x), stack.filter(Boolean), stack.slice(), stack.concat()];
console.log(derived.every((array) => array instanceof Stack), stack.toSorted() instanceof Stack);
console.log(Array.isArray(new Proxy([], {})), Array.isArray({ length: 0 }));
