// Loops see changes to the built-in iterators.
const arrayIterator = Object.getPrototypeOf([].values());
arrayIterator.return = () => (console.log("array iterator closed"), {});
for (const item of [1, 2]) break;
delete arrayIterator.return;
console.log([0, ...[1, , 3], ..."a\u{1f600}"].map((item) => String(item).length).join());
for (const make of [
  () => [1].values(),
  () => new Set([1]).values(),
  () => "a"[Symbol.iterator](),
  function* () {
    yield 1;
  },
]) {
  const iterator = make();
  let calls = 0;
  iterator.next = () => ({ value: "patched", done: calls++ > 0 });
  for (const item of iterator) console.log(item);
}
