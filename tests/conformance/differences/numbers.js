// Where the standard leaves the result open, and Node's is another.
console.log(["Jan 2", "due Jan 2 2027"].map((text) => Date.parse(text)).join(" "));
console.log([Math.sinh(2), Math.atanh(0.5)].join(" "));
console.log((1e21).toString(7));
