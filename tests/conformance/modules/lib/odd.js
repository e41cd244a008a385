import fallback, { Shape, fixed, isEven, later, plain } from "./even.js";

console.log("odd runs", isEven(2), plain);
for (const read of [() => later, () => fixed, () => Shape, () => fallback]) {
  try {
    console.log(read());
  } catch (error) {
    console.log(error.name);
  }
}
export function isOdd(n) {
  return n !== 0 && isEven(n - 1);
}
