// Each way to wait takes the standard's number of jobs.
let tick = 0;
const count = () => ++tick < 8 && queueMicrotask(count);
queueMicrotask(count);
const at = (label) => () => console.log(tick, label);
const ready = Promise.resolve();
ready.then(at("then"));
new Promise((resolve) => resolve(ready)).then(at("resolved with a promise"));
Promise.resolve({ then: (resolve) => resolve() }).then(at("thenable"));
ready.finally(() => {}).then(at("finally"));
(async () => void (await ready))().then(at("await"));
(async () => ready)().then(at("return of a promise"));
Promise.all([ready, 1]).then(at("all"));
(async function* () {
  yield 1;
})()
  .next()
  .then(at("yield"));
console.log("synchronous");
