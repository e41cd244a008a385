// Needs the host's compiler.
// Code that is loaded later is bytecode. It calls machine code, is called by it, and patches it.
class Gauge { read(n) { return n + 1; } }
const gauge = new Gauge();
const bounce = (n, other) => (n === 0 ? 0 : other(n - 1, other) + 1);
globalThis.Gauge = Gauge;
globalThis.bounce = bounce;

let total = 0, part = 0.5, step = (n) => n;
const kept = [];
for (let i = 0; i < 40; i++) {
  part = part * 0.5 + 1;
  kept.push({ i });
  if (i % 10 === 5) step = new Function("n", `return n * ${i};`);
  if (i === 30) new Function("Gauge.prototype.read = (n) => -n;")();
  total += step(gauge.read(kept[i].i));
}
console.log(total, part, bounce(400, new Function("n", "other", "return bounce(n, other);")));
