// for...of makes no iterator for these, unless a program could tell.
const iterables = [new Set([1, 2]), new Map([[1, 2]]), new Int8Array([1, 2]), "a😀\ud800"];
const describe = (item) => (typeof item === "string" ? item.length : item);
for (const iterable of iterables) {
  const [first, , , fourth] = iterable;
  console.log([...iterable].map(describe).join(";"), String(describe(first)), fourth);
}

// A loop over an iterator takes up where the last one stopped.
for (const iterator of [[1, 2, 3].values(), new Set([1, 2, 3]).keys()]) {
  for (const item of iterator) if (item === 1) break;
  console.log(iterator.next().value, [...iterator].join());
}
const closing = new Set([1]).values();
closing.return = () => (console.log("closed"), {});
for (const item of closing) break;

for (const iterable of iterables) {
  Object.getPrototypeOf(iterable[Symbol.iterator]()).next = () => ({ done: true });
  if (Array.from(iterable).length + [...iterable].length === 0) console.log("patched");
}
