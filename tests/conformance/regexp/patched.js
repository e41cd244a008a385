// A change to an instance or to the prototype is seen by every method.
const own = /a/;
own.exec = () => ({ 0: "b", length: 1, index: 1 });
console.log(own.test("xyz"), "xbz".replace(own, "[$&]"), "xyz".search(own));

let calls = 0;
const original = RegExp.prototype.exec;
RegExp.prototype.exec = function (text) {
  calls++;
  return original.call(this, text);
};
console.log(/a/.test("a"), "aXa".replace(/a/g, "b"), "aXa".match(/a/g).length, "aXa".split(/X/).length, calls);
Object.defineProperty(RegExp.prototype, "global", { get: () => false });
console.log("aXa".replace(/a/g, "b"));
