// Data that needs none of the program's code.
const hidden = Object.defineProperty({ a: 1, gone: 2, [Symbol()]: 3 }, "b", { value: 2 });
delete hidden.gone;
const values = [undefined, () => {}, Symbol(), null, -0, NaN, 1e21, "", "a/\x7f\x1f\"é\\", "\ud83d\ude00\ud83d \ude00", hidden,
  [undefined, , () => {}, Symbol(), Infinity], { a: undefined, b() {}, c: [] }, { z: 1, 7: 2, 3: 3 }, new Map([[1, 2]]),
  new Uint8Array([4, 5]), Object.assign(new Error("x"), { code: 1 }), Object.create({ inherited: 1 }), Math, { "€": "x", y: 1.5 }];
for (const value of values) console.log(String(JSON.stringify(value)));
