// for await takes either kind of iterator, and waits for it to close.
async function* ticks() {
  try {
    for (let i = 0; ; i++) yield i;
  } finally {
    await null;
    console.log("closed");
  }
}
async function* relay() {
  yield* ticks();
}
async function main() {
  for await (const tick of relay()) if (tick === 2) break;
  console.log("after the loop");
  try {
    for await (const value of [1, Promise.resolve(2), { then: (_, reject) => reject(3) }])
      console.log(value);
  } catch (error) {
    console.log("caught", error);
  }
}
main();
