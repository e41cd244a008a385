// performance.now never goes back, and warnings stay out of the output.
const start = performance.now();
console.warn("not on standard output", [1]);
console.assert(true, "never shown");
console.log(typeof start, performance.now() >= start);
