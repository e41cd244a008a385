// Each value is the only reference to the next key, in either order of insertion.
for (const backwards of [false, true]) {
  const links = new WeakMap();
  let keys = Array.from({ length: 100 }, () => ({}));
  for (let i = 1; i < keys.length; i++) {
    const at = backwards ? keys.length - i : i;
    links.set(keys[at - 1], keys[at]);
  }
  let key = keys[0];
  keys = null;
  for (let i = 0; i < 100; i++) new Uint8Array(1000);
  let length = 0;
  for (; key !== undefined; key = links.get(key)) length++;
  console.log(length);
}
