// Number, parseFloat and parseInt each accept their own grammar.
const texts = ["", " \n", "12", "-0", "+1.5e3", ".5", "5.", ".", "1e", "1e+", "1_0", "0x1F", "-0x1F", "0x", "0b101", "0o17",
  "Infinity", "-Infinityx", "infinity", "\ufeff\u2028 7 \u3000", "\u180e7", "1.2.3", "1e400", "1e-400", "007", "12345678901234567890"];
const show = (n) => (Object.is(n, -0) ? "-0" : String(n));
texts.forEach((text, i) => console.log(i + ": " + [Number(text), parseFloat(text), parseInt(text)].map(show).join(" ")));
console.log([parseInt("ff", 16), parseInt("0xff", 16), parseInt("0xff", 10), parseInt("z", 36), parseInt("2", 2)].join(" "));
console.log([parseInt("1", 1), parseInt("1", 37), parseInt("11", 4294967298), parseInt("20000000000001", 16), parseInt("9".repeat(400))].join(" "));
console.log(String(Number.parseInt === parseInt && Number.parseFloat === parseFloat));
