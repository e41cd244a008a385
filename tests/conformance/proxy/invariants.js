// A trap cannot contradict what its target has promised, and a revoked proxy does nothing.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
};
const frozen = Object.freeze({ a: 1 });
const lies = [
  ["get", 2, "a"],
  ["set", true, "a", 2],
  ["has", false, "a"],
  ["deleteProperty", true, "a"],
  ["defineProperty", true, "b", {}],
  ["getOwnPropertyDescriptor", undefined, "a"],
  ["getOwnPropertyDescriptor", { value: 2, enumerable: true }, "a"],
  ["ownKeys", []],
  ["ownKeys", ["a", "b"]],
  ["ownKeys", ["a", "a"]],
  ["getPrototypeOf", null],
  ["setPrototypeOf", true, null],
  ["isExtensible", true],
];
for (const [trap, answer, ...args] of lies) {
  const liar = () => new Proxy(frozen, { [trap]: () => answer });
  console.log(
    trap,
    attempt(() => Reflect[trap](liar(), ...args)),
  );
}
console.log(new Proxy(frozen, { get: () => 1 }).a);
const { proxy, revoke } = Proxy.revocable(() => 1, {});
revoke();
console.log(
  typeof proxy,
  attempt(() => proxy()),
  attempt(() => proxy.a),
  attempt(() => Array.isArray(proxy)),
);
