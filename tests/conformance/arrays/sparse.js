// These cross the gaps without visiting each index.
const array = [];
for (let index = 3; index < 2 ** 24; index *= 8) array[index] = index % 7;
array[array.length + 1] = "last";
console.log(array.length, array.indexOf("last"), array.indexOf("none"), array.includes("none"));
console.log(array.includes(undefined), Object.keys([1].concat(array)).join());
array.length = 1e6;
array.sort();
console.log(array.length, Object.keys(array).length, array.slice(0, 13).join());

array[2 ** 32 - 9] = "far";
console.log(array.indexOf("far", 2 ** 32 - 999), Object.keys(array.slice(2 ** 32 - 99)).join());

const doubling = [];
for (let index = 1; index < 2 ** 30; index *= 2) doubling[index] = index;
console.log(doubling.length, doubling[2 ** 20]);
