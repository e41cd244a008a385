// A buffer is detached in the middle of a hot loop, and by a value on its way in.
function total(bytes, doubles, when) {
  let seen = "";
  for (let i = 0; i < 4; i++) {
    if (i === when) bytes.buffer.transfer();
    bytes[i] = i + 1;
    doubles[1] = i / 2;
    seen += ` ${bytes[i]}:${doubles[1] * 2}:${bytes.length}`;
  }
  return seen;
}
for (const when of [9, 9, 2, 0]) {
  const buffer = new ArrayBuffer(16);
  console.log(total(new Uint8Array(buffer), new Float64Array(buffer), when).trim());
}

for (let i = 0; i < 3; i++) {
  const words = new Int32Array(2);
  words[1] = i < 2 ? i : { valueOf: () => (words.buffer.transfer(), 5) };
  console.log(words[1]);
}
