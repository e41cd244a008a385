// Every way out of a try statement runs its finally block, and handlers see the latest values.
const trace = [];
function leave(how) {
  outer: for (let i = 0; i < 2; i++) {
    try {
      try {
        if (how === "break") break outer;
        if (how === "continue") continue outer;
        if (how === "return") return "returned";
        if (how === "throw") throw "thrown";
      } finally { trace.push("a" + i); }
    } catch (error) { trace.push(error); } finally { trace.push("b" + i); }
  }
  return "ended";
}
for (const how of ["break", "continue", "return", "throw", "none"]) {
  console.log(leave(how), trace.splice(0).join());
}
console.log((() => { try { return 1; } finally { return 2; } })());
console.log((() => { do { try { throw 1; } finally { break; } } while (false); return 3; })());
console.log((() => { let x = 1; try { return x; } finally { x = 5; } })());

function progress(steps) {
  let done = 0, last = "none";
  try {
    for (const step of steps) { last = step.name; done++; }
  } catch { return done + " " + last; }
  return "all";
}
console.log(progress([{ name: "x" }, { name: "y" }, null]));
