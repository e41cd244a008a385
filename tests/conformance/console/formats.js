// A first string's directives take the following arguments.
console.log("%s is %d, %i or %f", "level", "4.5", 4.9, "4.25x");
console.log("%s %s %s", { a: { b: 1 } }, 5n, { toString: () => "custom" });
console.log("%j %O%c", { a: [1] }, "quoted", "color: red", "extra");
console.log("100%% %s %s", "only");
console.log("100%%");
console.log("%x 5%", 1);
