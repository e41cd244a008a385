// A loop's variables stop being small integers, or numbers, after it has become hot.
const held = { start: 0, step: 1 };
const show = (value) => (Object.is(value, -0) ? "-0" : typeof value === "bigint" ? value + "n" : JSON.stringify(value) ?? "undefined");

const loops = {
  up() { let n = held.start; for (let i = 0; i < 6; i++) n++; return n; },
  down() { let n = held.start; for (let i = 0; i < 6; i++) n -= 100; return n; },
  bound() { let turns = 0; for (let i = held.start; i < held.start + 5 && turns < 9; i++) turns++; return turns; },
  product() { let n = held.start; for (let i = 0; i < 6; i++) n = n * -held.step; return n; },
  halving() { let n = held.start; for (let i = 0; i < 6; i++) n = i & 1 ? n / 2 : n + held.step; return n; },
  masked() { let n = held.start; for (let i = 0; i < 6; i++) n = (n * 31 + i) & 0xffff; return n; },
  hash() { let n = held.start; for (let i = 0; i < 6; i++) { n ^= n << 13; n ^= n >>> 17; } return n >>> 0; },
  swap() { let a = held.start, b = 0.5; for (let i = 0; i < 5; i++) { const t = a; a = b * 3; b = t; } return [a, b].map(show).join(); },
  never() { let n = held.start; for (let i = 0; i < held.step - 1; i++) n = (n + 1) & 7; return n; },
  nested() {
    let n = held.start;
    outer: for (let i = 0; i < 3; i++) for (let j = 0; ; j++) { if (j > i) continue outer; n = j === 2 ? [n].length + n : n - 1; }
    return n;
  },
};
const starts = [0, 1, -0, 1073741820, -1073741500, 2 ** 31 - 2, 2 ** 53 - 2, 0.25, "7", null, undefined, 3n, { valueOf: () => 9 }];
for (const [name, loop] of Object.entries(loops)) {
  const results = starts.map((start) => {
    Reflect.set(held, "start", start);
    try { return show(loop()); } catch (error) { return error.name; }
  });
  console.log(name, results.join(" "));
}

// Numbers that have no box yet outlive collections, calls and exceptions.
function orbit(turns, disturb) {
  let x = 1.5, y = 0.25, z = -3.125;
  for (let i = 0; i < turns; i++) {
    const next = x * 0.75 + y, kept = [next, { z }];
    y = y - z / 8 + disturb(i);
    z = kept[1].z + 0.5;
    x = kept[0];
  }
  return [x, y, z].join();
}
console.log(orbit(900, () => 0), orbit(9, (i) => (i === 5 ? "1" : new Array(500).length / 1000)));
