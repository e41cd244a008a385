// Node 20 has no transfer, and detaches through structuredClone.
const transfer = (buffer) => buffer.transfer?.() ?? structuredClone(buffer, { transfer: [buffer] });
const bytes = new Uint8Array([1, 2, 3, 4]);
const tail = bytes.subarray(2);
const view = new DataView(bytes.buffer);
const other = new Uint8Array(4);
const moved = transfer(bytes.buffer);
console.log(new Uint8Array(moved).join(), bytes.buffer.byteLength, other.length);
console.log(bytes.length, bytes[0], tail.length, tail.byteOffset);
for (const use of [() => bytes.fill(0), () => view.getInt8(0), () => [...tail]]) {
  try {
    use();
  } catch (error) {
    console.log(error.name);
  }
}
