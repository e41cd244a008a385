const sparse = [1, , 3];
const seen = [];
sparse.forEach(function (item, index, array) {
  seen.push(`${this.name}${index}=${item}:${array === sparse}`);
}, { name: "at" });
console.log(seen.join(" "));
console.log(Object.keys(sparse.map((x) => x * 2)).join(), sparse.filter((x) => x > 1).join());
console.log(sparse.some((x) => x === undefined), sparse.every((x) => x > 0));
console.log(sparse.reduce((a, b) => a + b), sparse.reduce((a, b) => `${a}${b}`, undefined));
console.log(sparse.reduceRight((a, b) => `${a}${b}`), Array.prototype.map.call("ab", (c) => c + c).join());
try {
  [, ,].reduce((a, b) => a + b);
} catch (error) {
  console.log(error.name);
}

// Added elements are not visited, and neither are removed ones.
const changing = [1, 2, 3, 4];
console.log(changing.map((x) => (changing.pop(), x)).join());
const growing = [1, 2];
growing.forEach((x) => growing.push(x));
console.log(growing.join());
