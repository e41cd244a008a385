// A stream of samples through a chain of generators.
function* samples(count) {
  for (let i = 0, seed = 1; i < count; i++) {
    seed = (seed * 75 + 74) % 65537;
    yield { time: i, channel: i % 3, value: seed % 1000 };
  }
}
function* filter(source, keep) {
  for (const item of source) if (keep(item)) yield item;
}
function* map(source, change) {
  for (const item of source) yield change(item);
}
function* windows(source, size) {
  let window = [];
  for (const item of source) {
    window = [...window.slice(1 - size), item];
    if (window.length === size) yield window;
  }
}
function* chain(...sources) {
  for (const source of sources) yield* source;
}

const channel = (wanted) => map(filter(samples(60000), ({ channel }) => channel === wanted), ({ value }) => value);
let peaks = 0;
let sum = 0;
for (const [before, value, ...after] of windows(chain(channel(0), channel(1), channel(2)), 4)) {
  if (value > before && after.every((later) => value > later)) peaks++;
  sum += value;
}
console.log(peaks, sum);
