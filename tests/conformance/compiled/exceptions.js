// Exceptions cross compiled frames, interpreted ones and built-ins, and each handler sees the latest values.
import { attempt } from "./watch.js";

const fail = (when, now) => { if (when === now) throw new RangeError("at " + now); return now; };
function stages(when) {
  let whole = 0, part = 0.5, trail = "";
  try {
    for (let i = 0; i < 3; i++) {
      try {
        whole += 1; part *= 1.5;
        fail(when, 4 * i);
        whole += 10; part += 0.25;
        [4 * i + 1].forEach((now) => fail(when, now));
        part -= { valueOf: () => fail(when, 4 * i + 2) };
        if (i === 1) continue;
        whole += { get n() { return fail(when, 4 * i + 3); } }.n;
      } finally {
        trail += i;
        if (when === 5) break;
      }
    }
  } catch (error) {
    trail += error.message;
  }
  return [whole, part, trail].join();
}
for (let when = 0; when < 13; when++) console.log(stages(when));

function* closing(log) { try { yield 1; yield 2; } finally { log.push("closed"); } }
function leave(how) {
  const log = [];
  try {
    for (const n of closing(log)) { if (how === "return") return log; if (how === "break") break; if (how === "throw") n.x.y; log.push(n); }
  } catch (error) { log.push(error.name); } finally { log.push("finally"); }
  return log;
}
console.log(["return", "break", "throw", "end"].map(leave).join(" "));

const early = (read) => { const get = () => late; if (read) return get(); const late = 1; return get(); };
console.log([false, false, true].map((read) => attempt(() => early(read))).join());
