import * as counter from "./lib/counter.js";

console.log(Object.keys(counter).join(), Object.getPrototypeOf(counter), Object.prototype.toString.call(counter));
for (const change of [(target) => (target.count = 1), (target) => (target.extra = 1), (target) => delete target.count]) {
  try {
    change(counter);
  } catch (error) {
    console.log(error.name);
  }
}
console.log(typeof this, typeof import.meta);
