// stack is an inherited accessor, which builds its text when it is read.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
const error = new Error("first");
error.message = "second";
console.log(Object.hasOwn(error, "stack"), error.stack.split("\n")[0]);
const nested = (depth) => (depth === 0 ? new Error().stack : [nested(depth - 1)][0]);
console.log(nested(30).split("\n").length - 1, Error.stackTraceLimit);
function Legacy() {
  Error.captureStackTrace(this, Legacy);
}
console.log(new Legacy().stack.includes("at Legacy"));
console.log(
  attempt(() => new Uint8Array(1e7).length),
  InternalError.prototype instanceof Error,
);
