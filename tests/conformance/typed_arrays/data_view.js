const bytes = new Uint8Array(12);
const view = new DataView(bytes.buffer, 1, 10);
console.log(view.byteOffset, view.byteLength, view.buffer === bytes.buffer);
view.setUint32(0, 0xfffefdfc);
view.setInt16(5, -2, true);
console.log(bytes.join(), view.getUint32(0), view.getInt32(0, true), view.getUint16(5), view.getInt8(0));
view.setFloat64(1, Math.PI);
console.log(view.getFloat64(1), view.getFloat32(1), String(view.getBigUint64(1, true)));
view.setBigInt64("2", -2n, 1);
console.log(String(view.getBigInt64(2, true)), view.getUint8(9.9));
for (const use of [() => view.getUint16(9), () => view.getInt8(-1), () => new DataView(bytes)]) {
  try {
    use();
  } catch (error) {
    console.log(error.name);
  }
}
