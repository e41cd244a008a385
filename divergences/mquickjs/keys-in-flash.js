// Reason: A string in an image can become a property key, and a store to flash is a fault.
const table = {};
for (const key of ["a key in flash", "another"]) table[key] = key.length;
table["a key " + Object.keys(table)[0].slice(6)];
