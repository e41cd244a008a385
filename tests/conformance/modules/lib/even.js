import { isOdd } from "./odd.js";

console.log("even runs");
export function isEven(n) {
  return n === 0 || isOdd(n - 1);
}
export var plain = 1;
export let later = 2;
export const fixed = 3;
export class Shape {}
export default 4;
