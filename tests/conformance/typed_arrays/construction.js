const values = [-129, -1.5, 0.5, 255.5, 2 ** 32 + 5, NaN];
const types = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array];
for (const Type of types.concat(Uint32Array, Float32Array, Float64Array)) {
  const array = new Type(values);
  console.log(array[Symbol.toStringTag], Type.BYTES_PER_ELEMENT, array.byteLength, array.join());
}
console.log(new BigInt64Array([2n ** 63n]).join(), BigUint64Array.of(-1n).join());
console.log(new Int8Array(new Set([1, 2])).join(), new Int8Array({ length: 2, 0: "7" }).join());
console.log(Int16Array.from("123", (digit, i) => digit * 10 + i).join());
console.log(new Float32Array(new Int8Array([-1, 2])).join());

const buffer = new ArrayBuffer(10);
console.log(new Int16Array(buffer, 2).length, new Int32Array(buffer, 4, 1).byteOffset);
for (const make of [
  () => new Int32Array(buffer),
  () => new Int32Array(buffer, 2, 1),
  () => new Int32Array(buffer, 4, 2),
  () => new Int8Array(-1),
  () => new ArrayBuffer(2 ** 53),
  () => new BigInt64Array(new Int8Array(1)),
  () => Int8Array(1),
]) {
  try {
    make();
  } catch (error) {
    console.log(error.name);
  }
}
