const order = [];
const logged = (name, value) => ({ valueOf: () => (order.push(name), value) });
const newTarget = new Proxy(function () {}, {
  get: (target, key) => (order.push(key), target[key]),
});
Reflect.construct(Uint8Array, [new ArrayBuffer(1), logged("offset", 0)], newTarget);
console.log(order.splice(0).join());

const bytes = new Uint8Array(1);
try {
  bytes.fill({ valueOf: () => (bytes.buffer.transfer(), 1) }, logged("start", 0));
} catch (error) {
  console.log(error.name, order.length, bytes.buffer.detached);
}
