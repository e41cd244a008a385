// Objects and functions in flash can be changed like any other, and keep their identity.
const tag = (f) => f.tag;
const first = () => 1;
const second = () => 2;
console.log(tag(first), tag(second), tag(Math.max));
const all = [first, second, Math.max];
all[0].tag = "first";
all[2].tag = "max";
console.log(all.map(tag).join(), tag(Math.min), all[2] === Math.max, all[2](1, 2));
Object.setPrototypeOf(all[1], { tag: "inherited" });
console.log(all.map(tag).join());

const floor = (x) => Math.floor(x);
const original = Math.floor;
console.log(floor(1.5), floor(2.5));
Math.floor = () => "patched";
console.log(floor(1.5));
Math.floor = original;
console.log(floor(1.5));

const shout = (s) => s.shout?.();
console.log(shout("a"), shout("a"));
String.prototype.shout = function () {
  return this + "!";
};
console.log(shout("a"), shout("b"));
delete String.prototype.shout;
console.log(shout("a"));

const holey = [1, , 3];
console.log(holey[1], [...holey].join());
Array.prototype[1] = "shared";
console.log(holey[1], [...holey].join(), Array.prototype.length);
Array.prototype.length = 0;
console.log(holey[1]);
