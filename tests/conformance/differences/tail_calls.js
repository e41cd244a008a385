// A call in tail position takes stack like any other.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
const countDown = (count) => (count === 0 ? "done" : countDown(count - 1));
console.log(
  attempt(() => countDown(100)),
  attempt(() => countDown(1e9)),
);
