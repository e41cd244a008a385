// Boolean converts when called, and wraps when constructed.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
console.log([0, "", "0", NaN, {}, null, 0n].map(Boolean).join());
const wrapped = new Boolean(0);
console.log(typeof wrapped, wrapped.valueOf(), `${wrapped}`, wrapped ? "truthy" : "falsy");
console.log(
  Boolean.prototype.valueOf(),
  attempt(() => Boolean.prototype.toString.call(1)),
);
