// The test plays the broker, packet by packet.
import { type ClientOptions, connect, type Message } from "kiln:mqtt";
import { type Connection, listen } from "kiln:net";
import { assert, assertEqual, assertRejects, assertThrows, test } from "kiln:test";
import { assertCode, host, sleep, textOf, until } from "./support";

type Part = number | string;
const bytesOf = (parts: Part[]) => parts.flatMap((part) => (typeof part === "number" ? [part] : [...new TextEncoder().encode(part)]));
const field = (text: string): Part[] => [0, bytesOf([text]).length, text];

function packet(first: number, ...parts: Part[]): number[] {
  const body = bytesOf(parts);
  return [first, ...(body.length > 127 ? [body.length | 128, body.length >> 7] : [body.length]), ...body].map((byte) => byte & 255);
}

const listener = listen({ port: 0 });
let peer: Connection;
let errors: string[];

const send = (...packets: number[][]) => peer.write(Uint8Array.from(packets.flat()));

async function readBytes(count: number): Promise<number[]> {
  const bytes: number[] = [];
  while (bytes.length < count) bytes.push(...(await peer.read(count - bytes.length))!);
  return bytes;
}

async function expect(...packets: number[][]): Promise<void> {
  assertEqual(await readBytes(packets.flat().length), packets.flat());
}

/** Takes the next connection, and answers its CONNECT. */
async function welcome(sessionPresent = 0, code = 0): Promise<void> {
  peer?.close();
  peer = (await listener.accept())!;
  await readBytes((await readBytes(2))[1]);
  await send(packet(0x20, sessionPresent, code));
}

function start(options?: Partial<ClientOptions>) {
  const seen: string[] = (errors = []);
  return connect({ host, port: listener.port, retryDelay: 1, onError: (error) => seen.push(error.code), ...options });
}

function testClient(name: string, options: Partial<ClientOptions>, body: (client: ReturnType<typeof start>) => Promise<void>): void {
  test(name, async () => {
    const client = start(options);
    try {
      await welcome();
      await client.ready();
      await body(client);
    } finally {
      await client.close({ timeout: 1 });
    }
  });
}

async function subscribe(client: ReturnType<typeof start>, id: number, filter: string, handler: (message: Message) => unknown): Promise<void> {
  const answer = client.subscribe(filter, handler, { qos: 1 });
  await expect(packet(0x82, 0, id, ...field(filter), 1));
  await send(packet(0x90, 0, id, 1));
  await answer;
}

test("CONNECT has the credentials and the will, and closing sends the queue and then DISCONNECT", async () => {
  const will = { topic: "w", data: "gone", qos: 1, retain: true } as const;
  const client = start({ clientId: "é", username: "u", password: Uint8Array.of(0), clean: false, keepAliveSeconds: 300, will });
  const sent = [client.publish("t", "a", { retain: true }), client.publish("t", "b".repeat(200), { qos: 1 }), client.close()];
  await assertCode(client.publish("t", "late"), "ECLOSED");
  peer = (await listener.accept())!;
  await expect(packet(0x10, ...field("MQTT"), 4, 0xec, 1, 44, ...["é", "w", "gone", "u", "\0"].flatMap(field)));
  await send(packet(0x20, 0, 0));
  await expect(packet(0x31, ...field("t"), "a"), packet(0x32, ...field("t"), 0, 1, "b".repeat(200)));
  await send(packet(0x40, 0, 1));
  await expect(packet(0xe0));
  peer.close();
  await Promise.all(sent);
  assertEqual([client.connected, client.queued, errors], [false, 0, []]);
});

testClient("a new connection renews subscriptions, and then resends in order", {}, async (client) => {
  await subscribe(client, 1, "a/#", () => {});
  const sent = ["x", "y", "z"].map((data) => client.publish("t", data, { qos: 1 }));
  await expect(...["x", "y", "z"].map((data, i) => packet(0x32, ...field("t"), 0, 2 + i, data)));
  await send(packet(0x40, 0, 3));
  await sent[1];
  const resent = [packet(0x3a, ...field("t"), 0, 2, "x"), packet(0x3a, ...field("t"), 0, 4, "z")];
  await welcome(1);
  await expect(...resent);
  // The renewal is not answered, so it is made again even though the session is then present.
  for (const sessionPresent of [0, 1]) {
    await welcome(sessionPresent);
    await expect(packet(0x82, 0xea, 0x61, ...field("a/#"), 1), ...resent);
  }
  await send(packet(0x40, 0, 2), packet(0x40, 0, 2), packet(0x40, 0, 4));
  await Promise.all(sent);
  assertEqual(errors, ["ECONNRESET", "ECONNRESET", "ECONNRESET"]);
});

const unmatched: string[] = [];
testClient("wildcards match whole levels", { onMessage: ({ topic }) => unmatched.push(topic) }, async (client) => {
  const topics = ["a", "a/", "a/b", "a/b/c", "ab", "/b", "$SYS/b"];
  const wanted = {
    "#": "a a/ a/b a/b/c ab /b", "+": "a ab", "a/#": "a a/ a/b a/b/c", "a/+": "a/ a/b", "+/b": "a/b /b", "+/+/#": "a/ a/b a/b/c /b",
    "a/+/c": "a/b/c", "$share/group/ab": "ab", "b": "",
  };
  const seen: Record<string, string[]> = {};
  for (const [i, filter] of Object.keys(wanted).entries()) {
    seen[filter] = [];
    await subscribe(client, i + 1, filter, ({ topic }) => seen[filter].push(topic));
  }
  // A byte at a time, so that every packet is cut everywhere.
  for (const byte of topics.flatMap((topic) => packet(0x30, ...field(topic), "data"))) await send([byte]).then(() => sleep(1));
  await until(() => unmatched.length > 0);
  assertEqual(Object.values(seen).map((list) => list.join(" ")), Object.values(wanted));
  assertEqual(unmatched, ["$SYS/b"]);
});

testClient("a subscription can be refused or withdrawn", {}, async (client) => {
  const refused = client.subscribe("secret", () => assert(false));
  await expect(packet(0x82, 0, 1, ...field("secret"), 0));
  await send(packet(0x90, 0, 1, 0x80));
  await assertCode(refused, "EACCES");
  await subscribe(client, 2, "a", () => assert(false));
  const withdrawn = client.unsubscribe("a");
  await expect(packet(0xa2, 0, 3, ...field("a")));
  await send(packet(0x30, ...field("a")), packet(0x30, ...field("secret")), packet(0xb0, 0, 3));
  await withdrawn;
});

testClient("a handler can await a publication, and its message is acknowledged afterwards", { queueSize: 400 }, async (client) => {
  await subscribe(client, 1, "in", (message) => client.publish("out", message.data, { qos: 1 }));
  // The inbox is full after three, and the answer that the first handler needs comes behind them.
  await send(...[1, 2, 3, 4].map((id) => packet(0x32, ...field("in"), 0, id, id)), packet(0x30, ...field("in")));
  for (const id of [1, 2, 3, 4]) {
    await expect(packet(0x32, ...field("out"), 0, id + 1, id));
    await send(packet(0x40, 0, id + 1));
    await expect(packet(0x40, 0, id));
  }
});

test("a kept message that nothing subscribes to is reported, and lets the next one through", async () => {
  const client = start({ clientId: "a", clean: false });
  await welcome(1);
  const seen: number[] = [];
  await client.ready();
  await subscribe(client, 1, "new", ({ data }) => seen.push(data[0]));
  await send(packet(0x32, ...field("old"), 0, 1, 1), packet(0x32, ...field("new"), 0, 2, 2));
  await expect(packet(0x40, 0, 1), packet(0x40, 0, 2));
  assertEqual([seen, errors], [[2], ["ENOENT"]]);
  await client.close({ timeout: 1 });
});

testClient("slow handlers hold the broker back, and lose nothing", { queueSize: 400 }, async (client) => {
  const seen: number[] = [];
  await subscribe(client, 1, "in", ({ data }) => sleep(1).then(() => seen.push(data[0])));
  const all = Array.from({ length: 60 }, (_, i) => i);
  await send(...all.map((i) => packet(0x30, ...field("in"), i)));
  await until(() => seen.length === all.length);
  assertEqual([seen, errors], [all, []]);
});

testClient("sizes are limited both ways", { maxPacketSize: 64, queueSize: 200 }, async (client) => {
  const seen: string[] = [];
  await subscribe(client, 1, "t", ({ data }) => seen.push(textOf(data)));
  await send(packet(0x32, ...field("t"), 0, 7, "x".repeat(3000)), packet(0x30, ...field("t"), "y".repeat(60)), packet(0x30, ...field("t"), "z".repeat(59)));
  await expect(packet(0x40, 0, 7));
  await until(() => seen.length > 0 && errors.length === 2);
  assertEqual([seen, errors], [["z".repeat(59)], ["EMSGSIZE", "EMSGSIZE"]]);

  assert((await assertRejects(client.publish("t", "y".repeat(60)))) instanceof RangeError);
  const sent = [1, 2].map(() => assertCode(client.publish("t", "", { qos: 1 }), "ECLOSED"));
  await assertCode(client.publish("t", ""), "ENOBUFS");
  await client.close({ timeout: 1 });
  await Promise.all(sent);
});

testClient("a silent broker is pinged, and then left", { keepAliveSeconds: 1 }, async () => {
  await expect(packet(0xc0));
  assertEqual(await peer.read(), null);
  await welcome();
  assertEqual(errors, ["ETIMEDOUT"]);
});

testClient("a broker that breaks the protocol is left", {}, async () => {
  const faults = [
    [0x30, 128, 128, 128, 128], packet(0x34, ...field("t"), 0, 1), packet(0x32, ...field("t"), 0, 0), packet(0x30, 0, 9, "t"),
    packet(0x30, 0, 1, 0xff), packet(0x30), packet(0x20, 0, 0), packet(0x40, 0), packet(0xf0),
  ];
  for (const fault of faults) {
    await send(fault);
    assertEqual(await peer.read(), null);
    await welcome();
  }
  assertEqual(errors, faults.map(() => "EPROTO"));
});

test("a refusal ends a client that has never connected, but an outage does not", async () => {
  const client = start();
  const sent = assertCode(client.publish("t", ""), "EAUTH");
  await welcome(0, 3);
  await until(() => errors.length > 0);
  await welcome(0, 4);
  assert((await sent).message.endsWith("the username or password is wrong"));
  await assertCode(client.ready(), "EAUTH");
  assertEqual(errors, ["ECONNREFUSED", "EAUTH"]);
});

testClient("arguments are checked", {}, async (client) => {
  for (const topic of ["", "a/+", "#", "a\0"]) assert((await assertRejects(client.publish(topic, ""))) instanceof TypeError);
  for (const filter of ["", "a#", "#/a", "a/b+"]) assert((await assertRejects(client.subscribe(filter, () => {}))) instanceof TypeError);
  assert((await assertRejects(client.publish("t", "", { qos: 2 as never }))) instanceof RangeError);
  assertEqual(assertThrows(() => connect("mqtt://user:secret@host" as never)).message, "give the options as an object, as in connect({ host })");
  assertEqual(assertThrows(() => connect({ host: undefined as never })).message, "the host must be a string, not undefined");
  for (const options of [{ clean: false }, { password: "p" }]) assert(assertThrows(() => connect({ host, port: listener.port, ...options })) instanceof TypeError);
});
