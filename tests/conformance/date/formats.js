// Each printed form, and that Date.parse reads it back.
function attempt(action) {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
}

for (const time of [0, -1, 951782400000, 1798884000000, -62198755200000, 8.64e15, -8.64e15]) {
  const date = new Date(time);
  console.log([date.toISOString(), date.toUTCString(), date.toString()].join(" | "));
  console.log(String(Date.parse(date.toISOString()) === time));
}
const date = new Date(1798927509000);
console.log([date.toDateString(), date.toTimeString(), date.toLocaleDateString(), date.toLocaleTimeString().replace(/\s/, " ")].join(" | "));
console.log(String(Date.parse(date.toString())), String(Date.parse(date.toUTCString())));
const invalid = new Date(8.64e15 + 1);
console.log(String(invalid), String(invalid.toJSON()), attempt(() => invalid.toISOString()), typeof Date());
console.log(typeof (date + 1), String(date - 1), attempt(() => Date.prototype.getTime()));
