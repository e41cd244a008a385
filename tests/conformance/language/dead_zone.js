// A let, a const or a class cannot be used before its declaration has run.
function attempt(f) {
  try { console.log(f()); } catch (error) { console.log(error.name); }
}
attempt(() => early);
attempt(() => typeof early);
attempt(() => (early = 1));
let early = "set";
attempt(() => early);

attempt(() => { const a = read(); const b = 2; function read() { return b; } return a; });
attempt(() => { class A extends A {} });
attempt(() => { class A { static name2 = A.name; } return A.name2; });
attempt(() => { class A { [A.name]() {} } });
attempt(() => ((a = b, b = 1) => a)());
attempt(() => { for (const x of [x]); });
for (const choice of [0, 1]) {
  attempt(() => { switch (choice) { case 0: let v = "zero"; case 1: return v; } });
}
attempt(() => { for (let i = 0; i < 2; i++) { const get = () => v; if (i) return get(); let v = i; } });
