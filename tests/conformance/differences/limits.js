// Each limit has an error that names it.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
console.log(attempt(() => "x".repeat(2 ** 24)));
console.log(attempt(() => 1n << 10000000000n));
console.log(attempt(() => new ArrayBuffer(2 ** 31)));
console.log(attempt(() => Math.max.apply(null, { length: 2 ** 24 })));
console.log(attempt(() => new RegExp("(".repeat(1001) + ")".repeat(1001))).slice(0, 11));
