// The compiler spells out the property escapes of a literal.
console.log("Größe: 12 €, λ٣!".match(/\p{L}+|\p{Nd}+|[\p{Sc}]/gu).join(" "));
console.log(/^\p{Script=Greek}\P{Lu}$/u.test("λa"), /^[^\p{P}\s]$/u.test("«"), /^\p{Lu}$/iu.test("é"), /^\p{So}$/u.test("😀"));
