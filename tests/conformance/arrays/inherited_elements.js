// A hole reads through to the prototype, so the fast paths must stand aside.
Array.prototype[1] = "inherited";
const array = [0, , 2];
console.log(array.join(), array.indexOf("inherited"), array.at(1), [0, ,].pop());
console.log(Object.keys(array.slice()).join(), Object.keys(array.concat()).join());
console.log(array.toSorted().join(), [...array.values()].join());
array.shift();
console.log(Object.hasOwn(array, 0), array[0]);
