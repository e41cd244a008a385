const object = {};
const mixed = [NaN, -0, "ab", 1.5, object, , null, 2 ** 40, 10n, "ab", undefined];
for (const wanted of [NaN, 0, -0, "a".concat("b"), 1.5, object, {}, undefined, null, 2 ** 40, 10n, 10]) {
  console.log(mixed.indexOf(wanted), mixed.lastIndexOf(wanted), mixed.includes(wanted));
}
console.log(mixed.indexOf("ab", 3), mixed.indexOf("ab", -2), mixed.indexOf("ab", 99));
console.log([, 1].includes(undefined), [, 1].indexOf(undefined), [1, 1].lastIndexOf(1, undefined));
console.log(mixed.at(2), mixed.at(-3) === 10n, mixed.at(11), mixed.at(-12), mixed.at("3.7"));
const even = (x) => x % 2 === 0;
const numbers = [1, 2, 3, 4, 5];
console.log(numbers.find(even), numbers.findIndex(even), numbers.findLast(even), numbers.findLastIndex(even));
