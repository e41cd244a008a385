// The expected output is that of Node 20.
const settle = (promise) => promise.then((value) => JSON.stringify(value), (error) => `rejected: ${error.name ?? error}`);
const pause = () => new Promise((resolve) => setTimeout(resolve));
const counter = (log, strategy) => {
  let count = 0;
  return new ReadableStream({
    pull(controller) {
      log.push(`pull ${controller.desiredSize}`);
      controller.enqueue(count++);
    },
    cancel: (reason) => log.push(`cancel ${reason}`),
  }, strategy);
};

async function main() {
  for (const highWaterMark of [0, 1, 3]) {
    const log = [];
    const stream = counter(log, { highWaterMark });
    await pause();
    const reader = stream.getReader();
    log.push(await settle(reader.read()));
    await pause();
    log.push(await settle(stream.cancel()), await settle(reader.cancel("why")), await settle(reader.read()), await settle(reader.closed));
    console.log(log.join(", "));
  }

  let controller;
  const pushed = new ReadableStream({ start: (given) => void (controller = given) }, { highWaterMark: 10, size: (text) => text.length });
  let reader = pushed.getReader();
  const released = [settle(reader.read()), settle(reader.closed)];
  reader.releaseLock();
  console.log(await Promise.all(released), pushed.locked, await settle(reader.read()));
  controller.enqueue("abc");
  controller.enqueue("defg");
  controller.close();
  console.log(controller.desiredSize, await settle((async () => controller.enqueue("late"))()));
  for await (const chunk of pushed) console.log(chunk, pushed.locked);
  console.log(pushed.locked);

  reader = new ReadableStream({ pull: () => Promise.reject(new RangeError()) }).getReader();
  console.log(await settle(reader.read()), await settle(reader.closed), await settle(reader.cancel()));

  const log = [];
  const numbers = counter(log, { highWaterMark: 0 });
  for await (const number of numbers.values({ preventCancel: true })) if (number === 1) break;
  for await (const number of numbers) if (number === 3) break;
  console.log(log.join(", "));

  const letters = ReadableStream.from((async function* () {
    try {
      yield* "abcdef";
    } finally {
      console.log("the generator ended");
    }
  })());
  const [left, right] = letters.tee().map((branch) => branch.getReader());
  console.log((await Promise.all([left.read(), left.read(), right.read()].map(settle))).join());
  await Promise.all([left.cancel(), right.cancel()]);
  for await (const item of ReadableStream.from([1, Promise.resolve(2)])) console.log(item);
}
main();
