// The expected output is that of Node 20.
const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));

async function main() {
  const heard = AbortSignal.timeout(1);
  const unheard = AbortSignal.timeout(1);
  const controller = new AbortController();
  const follower = AbortSignal.any([controller.signal, AbortSignal.any([unheard])]);
  const heardFollower = AbortSignal.any([controller.signal, heard]);
  heard.onabort = () => console.log("timeout", heard.reason.name);
  heardFollower.addEventListener("abort", () => console.log("follower", heardFollower.reason === heard.reason));
  await pause(5);
  controller.abort("later");
  console.log(follower.reason.name, follower.reason === unheard.reason);

  const [first, second] = [new AbortController(), new AbortController()];
  const either = AbortSignal.any([first.signal, second.signal]);
  second.abort("second");
  first.abort("first");
  either.onabort = () => console.log("too late to hear");
  console.log(either.reason);

  // These fit a small heap, and keep nothing waiting.
  const lasting = new AbortController();
  const listener = () => console.log("never");
  for (let i = 0; i < 500; i++) {
    const signal = AbortSignal.any([lasting.signal, AbortSignal.timeout(3_600_000)]);
    signal.addEventListener("abort", listener);
    signal.removeEventListener("abort", listener);
  }
  AbortSignal.timeout(3_600_000).onabort = listener;
}
main();
