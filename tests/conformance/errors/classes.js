// Every error class takes a message and a cause, with or without new.
for (const Class of [
  Error,
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
]) {
  const error = Class(404, { cause: "gone" });
  console.log(
    `${error}`,
    error instanceof Class,
    error instanceof Error,
    error.cause,
    Object.keys(error).length,
  );
}
console.log(Object.hasOwn(new Error(), "message"), "cause" in new Error("", {}));
const many = new AggregateError(new Set([1, 2]), "both");
console.log(`${many}`, many.errors.join());
console.log(Error.prototype.toString.call({ name: "", message: "only" }));
