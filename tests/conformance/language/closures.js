// What a closure sees of variables that change, of loops, and of functions declared later.
function counter(start) {
  return { next: () => start++, peek: () => start };
}
const c = counter(5);
c.next();
console.log(c.next(), c.peek(), counter(1).peek());

const each = [];
for (let i = 0; i < 3; i++) each.push(() => i);
for (var j = 0; j < 2; j++) each.push(() => j);
for (let k = 0, first = () => k; k < 2; k++) each.push(first);
for (let m = 0; m < 4; m++) each.push(() => m), m++;
console.log(each.map((f) => f()).join());

function parity(n, names) {
  const answer = even(n);
  function even(k) { return k === 0 ? names[0] : odd(k - 1); }
  function odd(k) { return k === 0 ? names[1] : even(k - 1); }
  return answer;
}
console.log(parity(7, ["even", "odd"]));

function late() {
  const before = read();
  var value = 3;
  function read() { return value; }
  return before + " " + read();
}
console.log(late());

const make = () => function () {};
console.log(make() === make(), make === make);
const named = function self(n) { return n ? self(n - 1) : self; };
console.log(named(3) === named, named.name);
