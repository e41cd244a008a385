// Damaged data is refused with a SyntaxError, or gives a value whose encoding is stable.
// Raise ROUNDS to fuzz for longer.
import { decode, encode, Tagged } from "kiln:cbor";

const ROUNDS = 150;
const samples = [{ a: [1, -300, 1.5, 1e300], é: "水" }, new Map([[1n << 70n, Uint8Array.of(1, 2)]]), new Tagged(99, [null, 2 ** 40, new Date(1500)])].map((value) => encode(value));
samples.push(Uint8Array.of(0xbf, 0x7f, 0x61, 0x61, 0xff, 0x9f, 0x5f, 0x41, 0x00, 0xff, 0xff, 0xff));
let seed = 1;
const below = (limit) => ((seed = (Math.imul(seed, 1664525) + 1013904223) | 0) >>> 8) % limit;

let accepted = 0;
for (let round = 0; round < ROUNDS; round++) {
  const data = samples[below(samples.length)].slice(0, below(8) ? undefined : below(12));
  for (let edits = 1 + below(3); edits > 0; edits--) data[below(data.length)] = below(256);
  let value;
  try {
    value = decode(data);
  } catch (error) {
    if (!(error instanceof SyntaxError)) console.log(data.join(), error.message);
    continue;
  }
  accepted++;
  const plain = encode(decode(encode(value)));
  if (encode(decode(plain)).join() !== plain.join()) console.log(data.join(), "is unstable");
}
console.log(accepted > 0, accepted < ROUNDS);
