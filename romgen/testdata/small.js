for (const use of [
  () => new Proxy({}, {}),
  () => Proxy.revocable({}, {}),
  () => 1n,
  () => new BigInt64Array(1)[0],
  () => "\u1e9b\u0323".normalize(),
]) {
  try {
    console.log("gave", use());
  } catch (error) {
    console.log(error.message.match(/KILN_NO_\w+/)[0]);
  }
}
console.log(Reflect.ownKeys({ a: 1 }).join(), "straße".toUpperCase(), "plain".normalize());
