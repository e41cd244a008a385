// There is one locale, and local time is UTC.
const date = new Date(2024, 6, 1, 12);
console.log(date.getTimezoneOffset(), date.toISOString(), String(date));
console.log(date.toLocaleString("de"), (1234.5).toLocaleString("de"), 1234n.toLocaleString("de"));
console.log(
  "I".toLocaleLowerCase("tr"),
  ["z", "ä", "B", "a", "b"].sort((a, b) => a.localeCompare(b, "sv")).join(""),
);
