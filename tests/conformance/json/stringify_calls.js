// toJSON, getters, proxies and replacers run once each, in order.
function attempt(action) {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
}

const calls = [];
const value = {
  first: 1,
  get getter() { calls.push("get"); return [new Number(2), new String("s"), new Boolean(false)]; },
  own: { toJSON(key) { calls.push("toJSON " + key); return undefined; } },
  list: [{ toJSON: (key) => typeof key + key }, new Date(0)],
  proxy: new Proxy([1], { get(target, key) { calls.push(String(key)); return target[key]; } }),
};
console.log(JSON.stringify(value));
console.log(calls.join());
console.log(JSON.stringify({ a: 1, b: { a: 2, c: 3 }, 1: 4 }, ["b", "a", 1, "b", {}]));
console.log(JSON.stringify({ a: 1, b: [2, 3] }, (key, item) => (item === 2 || key === "a" ? undefined : item)));
console.log(attempt(() => JSON.stringify([1n])));
const stamped = Object.assign(new Date(0), { toISOString: () => "own" });
console.log(JSON.stringify([new Date(0), new Date(NaN)]), JSON.stringify(stamped));
Date.prototype.toISOString = () => "inherited";
console.log(JSON.stringify([new Date(0)]));
Array.prototype.toJSON = () => "patched";
console.log(JSON.stringify({ a: [] }));
