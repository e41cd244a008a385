// Math's functions where their results are exact or prescribed.
const show = (...numbers) => console.log(numbers.map((n) => (Object.is(n, -0) ? "-0" : String(n))).join(" "));
show(Math.min(), Math.max(), Math.min(0, -0), Math.max(-0, 0), Math.min(-1, 2), Math.max(-1, 2), Math.max(1, NaN, 3), Math.min(2, -1.5, "-7", -2.5));
show(Math.imul(0xffffffff, 5), Math.imul(65536, 32768), Math.imul(-7, 3), Math.clz32(0), Math.clz32(1), Math.clz32(-1));
show(Math.fround(0.1), Math.fround(1e40), Math.sqrt(2), Math.sqrt(-1), Math.sqrt(-0), Math.sqrt(5e-324), Math.cbrt(-8));
show(Math.hypot(), Math.hypot(2, 3, 6), Math.hypot(NaN, Infinity), Math.hypot(NaN, 1), Math.hypot(-1e300, 0), Math.hypot(5e-324));
show(1 ** NaN, (-1) ** Infinity, NaN ** 0, 2 ** 10, (-3) ** 33, 2 ** -1074, 10 ** 15, (-0) ** 3, (-0) ** 0.5, (-Infinity) ** 0.5, Math.pow(9, 0.5));
show(Math.sin(-0), Math.cos(0), Math.atan2(0, -1), Math.exp(0), Math.log(0), Math.log2(8), Math.log10(1000), Math.tanh(Infinity));
const order = [];
Math.max(NaN, { valueOf: () => order.push("a") }, { valueOf: () => order.push("b") });
console.log(order.join());
const draws = Array.from({ length: 50 }, Math.random);
console.log(String(draws.every((n) => n >= 0 && n < 1)), String(new Set(draws).size));
