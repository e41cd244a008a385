// Matches that outlast a budget and outgrow the matcher's own memory.
console.log(/^(?:a+)+b/.test("a".repeat(13)), /^(a|aa)*$/.test("a".repeat(17) + "b"));
const text = "ab".repeat(150);
console.log(/^(?:(a)|(b)|ab)*\w$/.exec(text).slice(1).join(), /^(.)*?$/.exec(text)[1]);
console.log(text.replace(/(a)(b)/g, "$2$1") === "ba".repeat(150), text.match(/a/g).length, text.split(/b/).length);
const many = new RegExp("(a)?".repeat(300) + "(b)\\301");
console.log(many.exec("aabb").filter(Boolean).join());
console.log(new RegExp("(?:".repeat(200) + "a" + ")+".repeat(200)).exec("ba").index);
