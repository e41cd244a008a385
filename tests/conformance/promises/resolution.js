// Only the first outcome counts, and whatever throws rejects.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
const report = (label, promise) =>
  promise.then(
    (value) => console.log(label, "fulfilled", value),
    (reason) => console.log(label, "rejected", reason.name ?? reason),
  );
report(
  "twice",
  new Promise((resolve, reject) => {
    resolve(1);
    reject(2);
    throw 3;
  }),
);
report(
  "executor",
  new Promise(() => {
    throw 4;
  }),
);
report(
  "getter",
  Promise.resolve({
    get then() {
      throw 5;
    },
  }),
);
const cycle = Promise.resolve().then(() => cycle);
report("cycle", cycle);
report(
  "passed on",
  Promise.reject(6).then(() => 0),
);
report(
  "finally",
  Promise.resolve(7).finally(() => 0),
);
report(
  "async",
  (async () => {
    try {
      await Promise.reject(8);
    } catch (error) {
      return error;
    }
  })(),
);
class Logged extends Promise {}
console.log(
  Logged.resolve().then() instanceof Logged,
  attempt(() => Promise(() => {})),
  attempt(() => new Promise()),
);
