import { bind, connect, listen, lookup } from "kiln:net";
import { assert, assertEqual, assertRejects, assertThrows, test } from "kiln:test";
import { assertCode, host, pair, readAll, sleep, textOf } from "./support";

test("writes that overlap arrive whole and in order, and each side ends by itself", async () => {
  const [near, far] = await pair();
  const long = "é😀x".repeat(700);
  const writes = [near.write("a"), near.write(long), near.write(""), near.write(Uint16Array.of(0x6362)), near.end()];
  assertEqual(await readAll(far), "a" + long + "bc");
  await Promise.all(writes);
  await far.write("reply");
  far.close();
  assertEqual(await readAll(near), "reply");
  assertEqual([near.address, far.address], [host, host]);
  near.close();
});

test("a writer waits for a reader that is behind", async () => {
  const [near, far] = await pair();
  const buffer = new Uint8Array(8192);
  let written = 0;
  let goesOn = true;
  const writing = (async () => {
    for (; goesOn; written += buffer.length) await near.write(buffer);
    near.close();
  })();
  for (let before = -1; before !== written; await sleep(20)) before = written;
  goesOn = false;
  let read = 0;
  for (let count; (count = await far.readInto(buffer)) > 0; ) read += count;
  await writing;
  assertEqual(read, written);
  far.close();
});

test("timers run while a socket never has to wait", async () => {
  const socket = bind({ host });
  let fired = false;
  setTimeout(() => (fired = true), 2);
  while (!fired) await socket.send("x", socket);
  socket.close();
});

test("closing ends what waits, and refuses what follows", async () => {
  const [near, far] = await pair();
  const listener = listen({ port: 0 });
  const socket = bind({ host });
  const waiting = [near.read(), listener.accept(), socket.receive()];
  for (const each of [near, far, listener, socket, near]) each.close();
  assertEqual(await Promise.all(waiting), [null, null, null]);
  await assertCode(near.write("x"), "ECLOSED");
});

test("a listener is on loopback unless it is told otherwise, and a port has one listener", () => {
  const listener = listen({ port: 0 });
  assertEqual(listener.address, host);
  assertEqual((assertThrows(() => listen({ port: listener.port })) as { code: string }).code, "EADDRINUSE");
  const other = listen({ port: listener.port, host: "127.0.0.2" });
  assertEqual(other.address, "127.0.0.2");
  other.close();
  listener.close();
});

test("a connection can be refused, time out or be aborted", async () => {
  const listener = listen({ port: 0 });
  const { port } = listener;
  // Nothing answers the handshake.
  await assertCode(connect({ host, port, tls: true, timeout: 20 }), "ETIMEDOUT");
  assertEqual(((await assertRejects(connect({ host, port, tls: true, signal: AbortSignal.timeout(5) }))) as Error).name, "TimeoutError");
  assertEqual(await assertRejects(connect({ host, port, signal: AbortSignal.abort("no") })), "no");
  listener.close();
  const error = await assertCode(connect({ host, port }), "ECONNREFUSED");
  assertEqual(error.message, `${host}:${port}: the connection was refused`);
});

test("at the limit, opening fails and accepting waits", async () => {
  const listener = listen({ port: 0 });
  const client = await connect({ host, port: listener.port });
  const others = Array.from({ length: 14 }, () => bind({ host }));
  await assertCode(connect({ host, port: listener.port }), "EMFILE");
  const accepting = listener.accept();
  assertEqual(await Promise.race([accepting, sleep(10)]), undefined);
  others.pop()!.close();
  for (const each of [(await accepting)!, client, listener, ...others]) each.close();
});

test("datagrams keep their bounds and name their sender", async () => {
  const first = bind({ host });
  const second = bind({ host });
  for (const text of ["", "one", "x".repeat(1472)]) {
    await first.send(text, second);
    const datagram = (await second.receive())!;
    assertEqual([textOf(datagram.data), datagram.address, datagram.port], [text, host, first.port]);
  }
  await assertCode(first.send(new Uint8Array(1473), second), "EMSGSIZE");
  await assertCode(first.send("x", { address: "a name", port: second.port }), "EINVAL");
  await first.send("still open", second);
  for await (const { data } of second) {
    assertEqual(textOf(data), "still open");
    break;
  }
  assertEqual(await second.receive(), null);
  first.close();
});

test("arguments are checked", async () => {
  assertEqual(await lookup(host), host);
  for (const options of [{ host: "", port: 1 }, { host: "a\0b", port: 1 }, { host, port: 1, tls: "yes" as never }, { host, port: 1, tls: { ca: 1 as never } }]) {
    assert((await assertRejects(connect(options))) instanceof TypeError);
  }
  for (const port of [0, 65536, 1.5, "80" as never]) assert((await assertRejects(connect({ host, port }))) instanceof RangeError);
});
