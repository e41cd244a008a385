// A tag gets the same frozen array each time that its template is evaluated.
const tag = (strings) => strings;
const make = () => tag`a\n${1}\u`;
const strings = make();
console.log(strings === make(), Object.isFrozen(strings), Object.isFrozen(strings.raw));
console.log(strings[0].length, strings[1], strings.raw.join("|"), Object.keys(strings).join());
