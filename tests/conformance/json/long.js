// Containers with many members or levels, in text long enough to be preempted.
const object = {};
for (let i = 0; i < 70; i++) object[i % 9 ? "key" + i : i] = i % 4 ? i / 8 : ["x€"[i >> 6], { i }];
let deep = [];
for (let i = 0; i < 200; i++) deep = i % 2 ? [deep, i] : { deep };
for (const value of [object, deep, ...[31, 32, 33, 64, 300].map((length) => Array.from({ length }, (_, i) => i * 1001))]) {
  const text = JSON.stringify(value);
  const copy = JSON.parse(text);
  console.log(String(text.length), String(JSON.stringify(copy) === text));
}
const grown = JSON.parse("[" + "0,".repeat(40) + "0]");
grown.push(1);
console.log(grown.slice(-3).join(), String(grown.length));
