// Functions are ready before a module runs; its let, const and class are not.
import { isEven } from "./lib/even.js";

console.log(isEven(10), isEven(7));
