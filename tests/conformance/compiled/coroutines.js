// Generators and async functions resume in machine code, with values of other kinds than they left with.
function* accumulate(start) {
  let whole = start, part = start / 4, bits = start | 0;
  for (let i = 0; i < 4; i++) {
    for (const step of [1, 2]) {
      const sent = yield [whole, part, bits].join("/");
      whole += sent;
      part = part * 0.5 + step;
      bits = (bits << 9) ^ (bits >>> 3) ^ step;
    }
  }
  return whole;
}
for (const sent of [1, 2 ** 29, 0.5, "s"]) {
  const running = accumulate(3);
  let step;
  do step = running.next(sent); while (!step.done && !step.value.includes("sssss"));
  console.log(step.value);
}

function* guarded() {
  let level = 0.5;
  for (;;) {
    try { level *= 3; yield level; } catch (error) { level += error; } finally { if (level > 50) yield "last " + level; }
  }
}
function* relay() { return yield* guarded(); }
for (const make of [guarded, relay]) {
  const g = make();
  console.log([g.next(), g.throw(2), g.next(), g.next(), g.return(7), g.next(), g.next()].map((step) => step.value).join());
}
const reentered = (function* () { for (;;) try { yield reentered.next(); } catch (error) { yield error.name; } })();
console.log(reentered.next().value, reentered.next().value);

async function* ticks(count) { for (let i = 0; i < count; i++) yield (await i) * 1.5; }
async function worker(name, log) {
  let total = 0;
  for await (const tick of ticks(4)) {
    try { total += await (tick === 3 ? Promise.reject(tick) : tick); } catch (reason) { total -= reason / 8; }
    log.push(name + total);
  }
  return total;
}
const log = [];
console.log((await Promise.all([worker("a", log), worker("b", log)])).join(), log.join());
