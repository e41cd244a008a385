// Operands are evaluated and converted once each, from left to right.
const trace = [];
const noisy = (name, value) => ({
  valueOf() { trace.push(name + ".valueOf"); return value; },
  toString() { trace.push(name + ".toString"); return String(value); },
});
const step = (name, value) => (trace.push(name), value);
const report = (result) => console.log(result, trace.splice(0).join());

report("<" + noisy("a", 1) + "," + step("b", noisy("b", 2)) + ">");
report(`${noisy("a", 1)}${step("b", 2)}`);
report(noisy("a", 2) * 0.5 * noisy("b", 3) - 1.5);
report(noisy("a", 1) > noisy("b", 2));
// Node 20 converts these keys twice; the standard does so once.
const counts = { 1: 10 };
report((counts[noisy("key", 1)] += step("right", 5)));
report(counts[noisy("key", 1)]++);
try { "a" + Symbol() + step("late", "b") + "c"; } catch (error) { report(error.name); }
try { step("base", null)[noisy("key", 1)] += 1; } catch (error) { report(error.name); }
report(step("object", null)?.[step("key", 0)].x(step("argument", 0)));
const holder = { get value() { return step("get", 0); }, set value(v) { step("set", v); } };
report((holder.value ??= step("unused", 1)));
report((holder.value ||= step("used", 2)));
let n = 1;
report(n + (n = 5) + n++ + n);
