const words = new Uint16Array([1, 2, 3, 4, 5, 6]);
const middle = words.subarray(1, -1);
const inner = middle.subarray(1);
inner[0] = 0x0a0b;
console.log(words.join(), inner.byteOffset, inner.length, inner.buffer === words.buffer);
console.log(new Uint8Array(words.buffer, 4, 2).join(), words.buffer.slice(2, 6).byteLength);
const copy = words.slice(1, 3);
copy[0] = 99;
console.log(words[1], copy.buffer.byteLength, ArrayBuffer.isView(copy), ArrayBuffer.isView(copy.buffer));

words.set(words.subarray(0, 3), 1);
console.log(words.join());
words.set(new Uint8Array(words.buffer, 0, 5), 1);
console.log(words.join());

class Packet extends Uint8Array {}
const packet = new Packet(4);
console.log(packet.subarray(1) instanceof Packet, packet.slice() instanceof Packet);
Object.defineProperty(Uint16Array, Symbol.species, { value: Int32Array });
console.log(words.slice(0, 2) instanceof Int32Array);
