// Suspension keeps a frame's values and handlers, and a return closes what is open.
const trace = [];
function* inner() { try { yield 1; yield 2; } finally { trace.push("inner closed"); } }
function* outer(total) {
  try {
    for (const value of inner()) total += value * (yield total);
  } finally { yield "cleanup " + total; }
}
const it = outer(10);
console.log(it.next().value, it.next(3).value, it.return("early").value, it.next().value, trace.join());

async function* ticks() { try { for (let i = 0; ; i++) yield Promise.resolve(i); } finally { console.log("ticks closed"); } }
async function total(limit = missing()) {
  let sum = 0;
  for await (const tick of ticks()) {
    if (tick === limit) break;
    sum += await tick;
  }
  return sum;
}
total(4).then(console.log).then(() => total()).catch((error) => console.log(error.name));
console.log("first");
