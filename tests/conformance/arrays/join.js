console.log([].join(), ["a", "b"].join(""), ["é", "€", ""].join("—"), ["a", "b"].join(null));
console.log([1, -2.5, true, null, undefined, , 10n, "€"].join("|"), String([1, [2, [3]], {}]));
const cycle = [1];
cycle.push([2, cycle], 3);
console.log(cycle.join("-"), String(cycle));
try {
  [cycle, [Symbol()]].join();
} catch (error) {
  console.log(error.name, String(cycle));
}
console.log([{ toLocaleString: () => "local" }, null].toLocaleString());
console.log(Array.prototype.toString.call({ join: 1 }));
