// Each kind of use of what start-up built, 20,000 times. The environment's USE chooses one.
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
class Point {
  constructor(x) {
    this.x = x;
  }
  twice() {
    return this.x * 2;
  }
}
const list = range(256, (i) => i);
const bytes = Uint8Array.from(list);
const words = Uint32Array.from(list);
const records = range(256, (i) => new Point(i));
const names = range(256, (i) => `name${i}`);
const dictionary = Object.fromEntries(names.map((name, i) => [name, i]));
const map = new Map(Object.entries(dictionary));
const state = { count: 0, history: [] };
const buffer = new Uint8Array(256);
const point = new Point(1);
const next = ((count) => () => ++count)(0);

const COUNT = 20_000;
const uses = {
  nothing(sum) { for (let i = 0; i < COUNT; i++) sum += i & 255; return sum; },
  method(sum) { for (let i = 0; i < COUNT; i++) sum += point.twice(); return sum; },
  array(sum) { for (let i = 0; i < COUNT; i++) sum += list[i & 255]; return sum; },
  bytes(sum) { for (let i = 0; i < COUNT; i++) sum += bytes[i & 255]; return sum; },
  words(sum) { for (let i = 0; i < COUNT; i++) sum += words[i & 255]; return sum; },
  loop(sum) { for (let i = 0; i < COUNT / 256; i++) for (const item of list) sum += item; return sum; },
  forEach(sum) { for (let i = 0; i < COUNT / 256; i++) list.forEach((item) => (sum += item)); return sum; },
  records(sum) { for (let i = 0; i < COUNT; i++) sum += records[i & 255].x; return sum; },
  dictionary(sum) { for (let i = 0; i < COUNT; i++) sum += dictionary[names[i & 255]]; return sum; },
  map(sum) { for (let i = 0; i < COUNT; i++) sum += map.get(names[i & 255]); return sum; },
  construct(sum) { for (let i = 0; i < COUNT; i++) sum += new Point(i & 255).twice(); return sum; },
  writeState() { for (let i = 0; i < COUNT; i++) state.history[i & 7] = ++state.count; return state.count; },
  writeBytes() { for (let i = 0; i < COUNT; i++) buffer[i & 255]++; return buffer[1]; },
  writeClosure(sum) { for (let i = 0; i < COUNT; i++) sum = next(); return sum; },
  writeRecords() { for (let i = 0; i < COUNT; i++) records[i & 255].x++; return records[1].x; },
};

export function main() {
  console.log(uses[import.meta.env.USE]?.(0));
}
