// Names from outside ES2023 that Kiln has.
console.log(global === globalThis, new Date(0).toGMTString(), "sensor".substr(-3, 2));
console.log("\ud800".isWellFormed(), "\ud800".toWellFormed() === "\ufffd", unescape(escape("é")));
