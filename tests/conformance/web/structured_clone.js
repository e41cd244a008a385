const buffer = Uint8Array.of(1, 2, 3, 4).buffer;
const sparse = [1];
sparse[3] = 4;
sparse.length = 6;
sparse.note = "kept";
const original = {
  date: new Date(5), pattern: /a/gi, big: 1n << 70n, boxed: Object("s"), sparse,
  words: new Uint16Array(buffer, 2, 1), view: new DataView(buffer, 1, 2),
  error: new RangeError("far", { cause: { code: 3 } }),
  instance: new (class { own = 1; get inherited() { return 2; } })(),
  get computed() { return "read"; },
};
original.map = new Map([[original, new Set([original.date])]]);
const copy = structuredClone(original);
console.log(copy.date !== original.date, +copy.date, String(copy.pattern), String(copy.big), typeof copy.boxed, copy.computed);
console.log(Object.keys(copy.sparse).join(), copy.sparse.length, copy.instance.own, copy.instance.inherited);
console.log(copy.words.buffer === copy.view.buffer, copy.words.buffer !== buffer, copy.words[0], copy.view.getUint8(1), copy.view.byteLength);
console.log(copy.error instanceof RangeError, copy.error.message, copy.error.stack === original.error.stack, copy.error.cause.code);
console.log(copy.map.get(copy).has(copy.date), Object.keys(structuredClone(JSON.parse('{"__proto__":1}'))).join());

const moved = structuredClone({ buffer }, { transfer: [buffer] });
console.log(buffer.byteLength, new Uint8Array(moved.buffer).join());
for (const value of [() => {}, Symbol("s"), { deep: [new WeakMap()] }, Promise.resolve(), new Proxy({}, {})]) {
  try {
    structuredClone(value);
  } catch (error) {
    console.log(error.name);
  }
}
