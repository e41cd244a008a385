// The library's own state: promises that something waits for, and classes that it implements.
import { readText } from "kiln:fs";
import * as sys from "kiln:sys";

const early = await Promise.resolve("awaited at start-up");
let open, fail;
const gate = new Promise((resolve) => (open = resolve));
const broken = new Promise((_, reject) => (fail = reject));
const log = [];
const chain = gate.then((value) => value + 1).finally(() => log.push("finally"));
const both = Promise.all([gate, 5, chain]);
const settled = Promise.allSettled([broken, gate]);
const handled = Promise.reject(new Error("handled"));
handled.catch(() => log.push("caught at start-up"));
const waiter = (async () => [1, await gate, 2.5 * (await chain)])();
async function* ticks() {
  for await (const tick of [gate, 2]) yield tick;
}
const stream = ticks();
const firstTick = stream.next();
function* overRecord() {
  yield* { [Symbol.iterator]: () => ({ next: () => ({ value: "custom", done: false }) }) };
}
const custom = overRecord();
custom.next();
const matches = "a1b2".matchAll(/\d/g);
matches.next();

const decoder = new TextDecoder();
decoder.decode(Uint8Array.of(0xe2, 0x82), { stream: true });
const target = new EventTarget();
target.addEventListener("ping", (event) => log.push(event.type));
const controller = new AbortController();
controller.signal.addEventListener("abort", () => log.push("aborted"));
const { proxy, revoke } = Proxy.revocable({ a: 1 }, {});
const holder = { proxy, list: [decoder], byName: new Map([["target", target]]) };

export async function main() {
  console.log(early, typeof readText, typeof sys.info);
  open(1);
  fail("no");
  console.log(await both, await settled, await waiter, await handled.catch((error) => error.message));
  console.log(await firstTick, await stream.next(), await stream.next(), custom.next(), matches.next().value[0]);
  console.log(holder.list[0].decode(Uint8Array.of(0xac)), holder.list[0] === decoder);
  target.addEventListener("ping", () => log.push("added in main"));
  holder.byName.get("target").dispatchEvent(new Event("ping"));
  controller.abort();
  console.log(holder.proxy.a, log);
  revoke();
  console.log(holder.proxy);
}
