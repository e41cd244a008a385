// Constructing from parts, reading them and setting them. Parts carry over into each other.
const parts = (d) => [d.getFullYear(), d.getMonth(), d.getDate(), d.getDay(), d.getHours(), d.getMinutes(), d.getSeconds(),
  d.getMilliseconds(), d.getTimezoneOffset(), d.getTime()].join(" ");
for (const list of [[2024, 1, 29], [2100, 1, 29], [99, -1], [1969, 11, 31, 23, 59, 59, 999], [2027, 0, 0, 48, -1], [-1, 0], [2027, NaN], [1e9, 0]]) {
  console.log(parts(new Date(...list)));
}
console.log([Date.UTC(2027), Date.UTC(), new Date(new Date(5)).getTime(), new Date(1.9).getTime(), 1 / new Date(-0.5)].join(" "));
const date = new Date(2027, 0, 31);
console.log([date.setMonth(1), date.setUTCHours(1, 2, 3, 4, 5), date.setDate(-1), date.setSeconds(), date.setMinutes(1), date.setFullYear(2000, 5)].join(" "));
class Stamp extends Date {}
console.log(String(new Stamp(7) instanceof Stamp), String(+new Stamp(7)));
