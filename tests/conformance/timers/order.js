// Jobs run before timers and after each one. Timers that are due together run in the order given.
setTimeout(() => {
  console.log("first timer");
  Promise.resolve().then(() => console.log("its job"));
  queueMicrotask(() => console.log("its microtask"));
  setTimeout(console.log, 0, "nested", "with arguments");
}, 0);
setTimeout(() => console.log("second timer"), 1);
setTimeout(() => console.log("a delay that is no number"), "soon");
setTimeout(() => console.log("a negative delay"), -5);
clearTimeout(setTimeout(() => console.log("cleared"), 0));
Promise.resolve().then(() => console.log("job"));
console.log("main");

const pause = () => new Promise((resolve) => setTimeout(resolve, 1));
await pause();
await pause();
let count = 0;
const later = setTimeout(() => console.log("cleared by an interval"), 1e6);
const interval = setInterval(() => {
  console.log("interval", ++count);
  if (count === 3) {
    clearInterval(interval);
    clearTimeout(later);
  }
}, 1);
clearTimeout(undefined);
try {
  setTimeout("code");
} catch (error) {
  console.log(error.name);
}
