const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16)).join(" ");
const points = (text) => Array.from(text, (c) => c.codePointAt(0).toString(16)).join(" ");
const attempt = (action) => {
  try {
    return action();
  } catch (error) {
    return error.name;
  }
};
const encoder = new TextEncoder();
console.log(encoder.encoding, hex(encoder.encode("aé€😀\ud800z")), encoder.encode().length);
const small = new Uint8Array(8);
console.log(JSON.stringify(encoder.encodeInto("a€😀", small.subarray(2))), hex(small));

const decoder = new TextDecoder();
for (const bytes of [[0xef, 0xbb, 0xbf, 65], [0xc0, 0x80], [0xe2, 0x82], [0xed, 0xa0, 0x80], [0xf4, 0x90, 65], [0xef, 0xbf, 0xbd]]) {
  const data = Uint8Array.from(bytes);
  console.log(points(decoder.decode(data)), "|", attempt(() => points(new TextDecoder("UTF8", { fatal: true }).decode(data))));
}
console.log(points(new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.of(0xef, 0xbb, 0xbf))));
const { buffer } = encoder.encode("abcdef");
console.log(decoder.decode(buffer), decoder.decode(new DataView(buffer, 1, 2)), decoder.decode(new Uint16Array(buffer, 2, 1)));

const pieces = Array.from(encoder.encode("\ufeffé😀\ufeff"), (byte) => points(decoder.decode(Uint8Array.of(byte), { stream: true })));
console.log(pieces.join(), points(decoder.decode(Uint8Array.of(0xf0, 0x9f), { stream: true })), points(decoder.decode()));
console.log(points(decoder.decode(Uint8Array.of(0xe0, 0x80), { stream: true })), decoder.decode());

// Long enough to be converted in several steps, with a character across each seam.
for (const start of ["", "a", "ab", "abc"]) {
  const long = start + "😀€".repeat(300);
  console.log(encoder.encode(long).length, decoder.decode(encoder.encode(long)) === long);
}
console.log(attempt(() => new TextDecoder("klingon")), attempt(() => decoder.decode("text")), attempt(() => TextDecoder()));

for (const text of ["", "f", "fo", "foo", "foob", "\xff\xfe\0", "€"]) console.log(attempt(() => btoa(text) + " " + (atob(btoa(text)) === text)));
for (const text of ["Zg", " Z m\n8= ", "Z", "Zg=", "Zm9v=", "Zg==Zg==", "Z-==", "===="]) console.log(attempt(() => atob(text)));
