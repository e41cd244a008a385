// Log lines parsed with named groups, then grouped, sorted and summarised.
const LINE = /^(?<time>\d\d:\d\d) \[(?<level>\w+)\] (?<unit>[a-z]+): (?<message>.*)$/u;
const UNITS = ["wifi", "pump", "flash", "mqtt", "sensor"];
const lines = Array.from({ length: 400 }, (_, i) => {
  const time = [(i / 60) | 0, i % 60].map((n) => String(n).padStart(2, "0")).join(":");
  return `${time} [${i % 11 ? "info" : "warn"}] ${UNITS[(i * 3) % 5]}: step=${i} took=${(i * 37) % 250}ms retries=${i % 4}`;
});

const groupBy = (items, keyOf) =>
  items.reduce((groups, item) => ((groups[keyOf(item)] ??= []).push(item), groups), {});

function report() {
  const entries = lines.flatMap((line) => {
    const { message, ...fields } = LINE.exec(line)?.groups ?? {};
    const pairs = [...message.matchAll(/(\w+)=(\d+)/g)].map(([, key, value]) => [key, Number(value)]);
    return { ...fields, ...Object.fromEntries(pairs) };
  });
  return Object.entries(groupBy(entries, ({ unit, level }) => `${unit}/${level}`))
    .map(([name, group]) => {
      const times = group.map(({ took }) => took).sort((a, b) => a - b);
      return { name, count: group.length, median: times[times.length >> 1], retried: group.findLast((e) => e.retries > 0)?.time };
    })
    .sort((a, b) => b.median - a.median || (a.name < b.name ? -1 : 1));
}

let text;
for (let round = 0; round < 60; round++) text = JSON.stringify(report().slice(0, 2));
console.log(text);
