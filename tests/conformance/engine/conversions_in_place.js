// Every instruction and native that meets an object converts it once, in order.
let log = "";
const spy = (name, value) => ({
  [Symbol.toPrimitive](hint) {
    log += name + hint[0] + " ";
    return value;
  },
});
const show = (result) => {
  console.log(log + result);
  log = "";
};
show(spy("a", 1) + spy("b", "2"));
show(spy("a", 7) * 0.5 + spy("b", 2) * 0.25);
show(spy("a", 1) > spy("b", 2) ? "yes" : "no");
show(!(spy("a", NaN) <= spy("b", 2)));
show(spy("a", 3) == 3);
show((spy("a", 2 ** 31) << 1) | (spy("b", 5) ^ 1));
show({ k: 1 }[spy("a", "k")]);
show(spy("a", "k") in { k: 1 });
show(`${spy("a", 1)}${spy("b", undefined)}`);
show("abcdef".slice(spy("a", 1), spy("b", undefined)));
show(Math.max(spy("a", 1), spy("b", 3), spy("c", 2), 0, spy("d", 1)));
const bytes = new Uint8Array(1);
bytes[0] = spy("a", 300);
show(bytes[0]);
const list = [1, 2, 3];
list.length = spy("a", 1);
show(list.join());
