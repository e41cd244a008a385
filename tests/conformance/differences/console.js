// Where the console shows less than Node's.
console.log(new Map([[1, 2]]).keys(), [1].values());
const long = Object.assign(new Array(101), { extra: 1 });
console.log(long);
console.log({ [Symbol.for("nodejs.util.inspect.custom")]: () => "custom" });
