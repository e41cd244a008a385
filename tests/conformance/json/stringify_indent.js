// Indentation is the same with and without a replacer.
const value = { a: [1, [], {}, { skipped: undefined }, [2]], b: { c: null } };
for (const space of [2, "\t", 20, "abcdefghijklm", 0, "", new Number(1), new String("-"), true]) {
  const text = JSON.stringify(value, null, space);
  console.log(JSON.stringify(text), String(text === JSON.stringify(value, (key, item) => item, space)));
}
