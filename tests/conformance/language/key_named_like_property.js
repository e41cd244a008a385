// A computed key is the variable's value, whatever the variable is called, even if it must be checked
// for initialisation.
const row = Object.assign([1, 2, 3], { width: 80, call: () => "own call" });
globalThis.read = () => [row[length], row[call]].join();
const length = "width";
const call = 1;
console.log(globalThis.read());
