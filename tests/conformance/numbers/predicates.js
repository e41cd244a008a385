// Number's tests convert nothing; the global ones do.
for (const value of [1, -0, 1.5, 2 ** 53 - 1, 2 ** 53, 1e300, 5e-324, Infinity, NaN, "1", "x", null, undefined]) {
  const tests = [Number.isInteger, Number.isSafeInteger, Number.isFinite, Number.isNaN, isFinite, isNaN];
  console.log(String(value), tests.map((test) => +test(value)).join(""));
}
