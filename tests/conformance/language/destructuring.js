// Patterns read in the standard's order, and close the iterators that they leave unfinished.
const trace = [];
function* source(...items) {
  try { yield* items; } finally { trace.push("closed"); }
}
const [a, , b = 7, ...rest] = source(1, 2, undefined, 4, 5);
const [first] = source("x", "y");
console.log(a, b, rest.join(), first, trace.splice(0).join());

const key = { toString() { trace.push("key"); return "k"; } };
const { [key]: k, n: { deep = "default" } = {}, ...others } = { k: 1, z: 2, 0: 3 };
console.log(k, deep, JSON.stringify(others), trace.splice(0).join());

let x = 1, y = 2;
const target = {};
[x, y, target.p] = [y, x, x + y];
console.log(x, y, target.p);

try { [target.none.p] = source(1); } catch (error) { console.log(error.name, trace.length); }
try { const [p = missing()] = source(undefined); } catch (error) { console.log(error.name, trace.join()); }
try { (({}) => 0)(null); } catch (error) { console.log(error.name); }
const { f = () => {}, g = class {} } = {};
console.log(f.name, g.name);
