const pending = import("./lib/lazy.js");
console.log("asked");
const lazy = await pending;
console.log(lazy.answer, lazy.default.name, lazy === (await import("./lib/lazy.js")));

const failures = [];
for (let attempt = 0; attempt < 2; attempt++) {
  await import("./lib/broken.js").catch((error) => failures.push(error));
}
console.log(failures[0].message, failures[0] === failures[1]);
