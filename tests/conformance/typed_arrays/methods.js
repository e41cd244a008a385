const array = new Int16Array([5, -3, 300, 0, -3]);
console.log(array.indexOf(-3), array.lastIndexOf(-3), array.indexOf(-3, 2), array.includes(65533));
console.log(new Uint32Array([2 ** 32 - 1]).indexOf(-1), new Uint8Array([1]).indexOf(257));
console.log(new Float32Array([NaN]).includes(NaN), array.at(-1), array.findLastIndex((x) => x > 0));
console.log(array.map((x) => x * 200).join(), array.filter((x) => x < 0).join());
console.log(array.reduce((a, b) => a + b), array.reduceRight((a, b) => `${a}${b}`, ">"));
console.log(array.toReversed().join(), array.with(1, 7).join(), array.slice().copyWithin(1, 0, 3).join());
console.log(new Float64Array(7).fill(1.5, 1, -1).join(), new Uint8ClampedArray(2).fill(999).join());
console.log([...array.entries()].join(";"), array.every(Number.isInteger), array.some((x) => x > 300));

console.log(array.toSorted().join(), array.toSorted((a, b) => b - a).join());
for (const Type of [Float32Array, Float64Array]) {
  const sorted = new Type([NaN, 2, -0, -Infinity, 0, -NaN, -1.5, Infinity, -0]).sort();
  console.log(Array.from(sorted, (x) => (Object.is(x, -0) ? "-0" : x)).join());
}
console.log(new BigInt64Array([3n, -(2n ** 40n), 2n ** 40n]).sort().join());
console.log(Uint32Array.of(2 ** 31, 1, 2 ** 32 - 1, 0).sort().join());
