// split, replace and replaceAll with a string to look for.
const show = (parts) => console.log(JSON.stringify(parts));
show(["a,b,,c,".split(","), "abc".split(""), "abc".split(), "".split(""), "".split(","), "a--b".split("--")]);
show(["a,b,c".split(",", 2), "abc".split("", 2), "abc".split(undefined, 0), "a€b".split("€"), "a1b".split(1, -1)]);
console.log("x,".repeat(50).split(",").length, "x,".repeat(50).split(",", 32).length, "y".repeat(40).split("").length);
console.log("a.b.c".replace(".", "[$&|$`|$'|$$|$1|$<n>|$]"), "a.b.c".replaceAll(".", "€"), "abc".replaceAll("", "-"));
console.log("aXbX".replaceAll("X", (match, index, whole) => match + index + whole.length), "ab".replaceAll("", (m, i) => i));
console.log("abc".replace("z", "y"), "aaa".replace("a", ""), "a".replace("a", undefined));
const custom = { [Symbol.split]: (text, limit) => text + limit, [Symbol.replace]: (text, by) => by + text };
console.log("a".split(custom, 2), "a".replace(custom, "b"));
