// Loops that the compiler runs on raw doubles and 32-bit integers give the standard's results.
function xorshift(x, steps) {
  x |= 0;
  for (let i = 0; i < steps; i++) { x ^= x << 13; x ^= x >>> 17; x ^= x << 5; }
  return x >>> 0;
}
function crc32(text) {
  let crc = 0xffffffff;
  for (let i = 0; i < text.length; i++) {
    crc ^= text.charCodeAt(i);
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc >>> 0;
}
function hash(text) {
  let h = 0;
  for (let i = 0; i < text.length; i++) h = ((h << 5) - h + (text.charCodeAt(i) | 0)) | 0;
  return h;
}
console.log(xorshift(1, 20), xorshift("7", 0), crc32("123456789"), hash("the quick brown fox"));

function escapes(re, im) {
  let x = 0.0, y = 0.5, n = 0;
  for (; n < 30 && x * x + y * y <= 4.5; n++) [x, y] = [x * x - y * y + re * 0.5, 2 * x * y + im * 0.5];
  return n;
}
function swing(steps) {
  let a = 0.25, b = -0.75;
  while (steps--) { const t = a; a = b * 1.5 * 0.5; b = t; }
  return a + " " + b;
}
console.log(escapes(1, 1), escapes(NaN, 0), swing(5));
const scaled = (v) => (v * 0.5 * 0.5) / 0.25;
console.log(scaled(3), 1 / scaled(-0), scaled("8"), scaled(undefined));
try { scaled(1n); } catch (error) { console.log(error.name); }
