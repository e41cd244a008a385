// A reviver sees members before their container, and may replace or delete them.
const seen = [];
const result = JSON.parse('{"a":[1,{"b":2}],"c":3,"d":4}', function (key, value) {
  seen.push(typeof key + ":" + key);
  if (key === "a") this.d = { added: 5 };
  if (key === "c") return undefined;
  return typeof value === "number" ? value * 10 : value;
});
console.log(seen.join(" "));
console.log(JSON.stringify(result));
console.log(JSON.stringify(JSON.parse("[1]", {})));
