// A tagged template's site has one frozen object for as long as the program runs.
const tag = (strings, ...values) => ({ strings, values });
const use = (n) => tag`a${n}\n${n + 1}\unknown`;
const first = use(1), second = use(2);
console.log(first.strings === second.strings, first.strings === tag`a${1}\n${2}\unknown`.strings);
console.log(Object.isFrozen(first.strings), first.strings.raw.join("|"), first.strings[2], second.values.join());
const object = { name: "receiver", tag() { return this.name; } };
console.log(object.tag``, `${1}${"two"}${null}${[3, 4]}${-0}${5n}`);
