// The first image of check_api.c. `host` is a C function.
let total = 0;

export function add(a, b) {
  return a + b;
}
export function viaHost(value) {
  try {
    return host(value, (text) => `${text}!`);
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}
export function accumulate(count) {
  for (let i = 0; i < count; i++) total += i;
  return total;
}
export function spin() {
  for (;;) {
    try {
      for (;;);
    } catch {
      globalThis.caught = true;
    }
  }
}
export function exhaust() {
  for (const all = []; ; ) all.push({ all });
}
export function fail() {
  throw new RangeError("too far");
}
export async function double(promise) {
  return 2 * (await promise);
}
export class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
  get sum() {
    return this.x + this.y;
  }
}
export function sumBytes(buffer) {
  return new Uint8Array(buffer).reduce((sum, byte) => sum + byte);
}
globalThis.shared = { firstImageKey: 1 };
