// As in ES2025, a primitive pattern's prototype is not asked for Symbol.split and its like.
Number.prototype[Symbol.split] = () => ["patched"];
console.log("a1b".split(1).join());
