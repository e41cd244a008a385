const show = (array) => `${array.length}:${array.join()}`;
const list = [];
console.log(list.pop(), list.shift(), list.push(), list.push(1), list.push(2, 3, 4, 5, 6));
console.log(list.unshift(), list.unshift("a", "b"), show(list));
console.log(list.pop(), list.shift(), show(list));

// Every small splice, on an array and on an array-like object, which takes the general path.
let agreed = 0;
for (let start = -1; start <= 6; start++) {
  for (let removed = 0; removed <= 6; removed += 2) {
    for (const items of [[], ["x"], ["x", "y", "z"]]) {
      const array = [0, 1, , 3, 4, 5];
      const object = { 0: 0, 1: 1, 3: 3, 4: 4, 5: 5, length: 6 };
      const fromArray = array.splice(start, removed, ...items);
      const fromObject = Array.prototype.splice.call(object, start, removed, ...items);
      const keys = Object.keys(array).concat("length").join();
      if (show(fromArray) === show(fromObject) && keys === Object.keys(object).join()) {
        if (array.every((item, i) => object[i] === item)) agreed++;
      }
    }
  }
}
console.log(agreed);
console.log(show([1, 2, 3].splice()), show([1, 2, 3].splice(1)), show([1, 2, 3].splice(1, undefined)));

const queue = [];
let sum = 0;
for (let i = 0; i < 300; i++) {
  queue.push(i, i);
  sum += queue.shift();
}
console.log(sum, queue.length, queue[0]);
