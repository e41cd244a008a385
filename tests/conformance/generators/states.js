// next, return and throw, before the start, at a yield and after the end.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
function* counter() {
  try {
    console.log("sent", yield 1);
    yield 2;
  } finally {
    yield "cleanup";
  }
}
const show = (action) => console.log(attempt(() => JSON.stringify(action())));
let generator = counter();
for (const value of ["lost", "a"]) show(() => generator.next(value));
show(() => generator.return(7));
show(() => generator.next());
show(() => generator.next());
show(() => generator.throw(new RangeError()));
generator = counter();
show(() => generator.return(8));
show(() => generator.next());
generator = (function* () {
  yield generator.next();
})();
show(() => generator.next());
show(() => generator.next());
show(() => generator.next.call({}));
