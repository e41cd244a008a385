// Strings that grow in place from a shared start or end must not disturb each other.
const base = "x".repeat(70) + "|";
const grown = base + "a";
const left = grown + "left";
const right = grown + "right";
const wide = left + "\u20ac";
const front = "<" + left;
const otherFront = ">" + left;
console.log([grown, left, right, wide, front, otherFront].map((s) => s[0] + s.slice(69)).join(" "));

let text = "";
for (let i = 0; i < 200; i++) text = i % 2 ? `${text}${i},` : `(${i})${text}`;
console.log(text.length, text.slice(0, 12), text.slice(-12), (text + text).indexOf("199,(198)"));

const keyed = { [left]: 1, [wide]: 2 };
console.log(keyed[base + "aleft"], keyed[base + "aleft\u20ac"], keyed[wide.slice(0, -1)], keyed[right]);
const short = ["le", "ngth"].join("");
console.log("abc"[short], short + short, short.toUpperCase(), short === "length");
