// The compiler spells out the property escapes of a literal.
console.log("Größe: 12 €, λ٣!".match(/\p{L}+|\p{Nd}+|[\p{Sc}]/gu).join(" "));
console.log(/^\p{Script=Greek}\P{Lu}$/u.test("λa"), /^[^\p{P}\s]$/u.test("«"), /^\p{Lu}$/iu.test("é"), /^\p{So}$/u.test("😀"));
console.log("1é_a·2 ⸯ".match(/\p{ID_Start}\p{ID_Continue}*/u)[0], /[\p{IDS}]/u.test("ⸯ"), /\P{IDC}/u.test("·"));
