// A stack names the error and the functions that were running, and can be replaced.
function inner() {
  return new RangeError("too hot");
}
const error = inner();
const lines = error.stack.split("\n");
console.log(lines[0], lines[1].startsWith("    at inner ("));
error.stack = "replaced";
console.log(error.stack, Object.keys(error).length);
function Legacy(message) {
  this.name = "Legacy";
  this.message = message;
  Error.captureStackTrace(this, Legacy);
}
console.log(new Legacy("old").stack.split("\n")[0], Error.prototype.stack);
