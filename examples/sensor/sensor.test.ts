import { reset } from "kiln:board";
import { serve } from "kiln:http";
import { type Connection, listen } from "kiln:net";
import { assertEqual, assertRejects, test } from "kiln:test";
import * as wifi from "kiln:wifi";
import { report } from "./reporter";
import { checksum, Sht3x, sleep } from "./sht3x";
import { attachSensor } from "./simulated_sensor";

async function until(condition: () => boolean): Promise<void> {
  while (!condition()) await sleep(5);
}

/** Just enough of a broker. It acknowledges a message if `take` returns true. */
async function actAsBroker(connection: Connection, take: (topic: string, text: string) => boolean): Promise<void> {
  const readByte = async () => (await connection.read(1))?.[0] ?? 0;
  for (let type; (type = (await readByte()) >> 4) !== 0 && type !== 14; ) {
    let size = await readByte();
    if (size > 127) size += ((await readByte()) - 1) << 7;
    const body = new Uint8Array(size);
    for (let i = 0; i < size; i++) body[i] = await readByte();
    const id = 2 + body[1];
    const text = (start: number, end?: number) => new TextDecoder().decode(body.subarray(start, end));
    if (type === 1) await connection.write(Uint8Array.of(0x20, 2, 0, 0));
    if (type === 3 && take(text(2, id), text(id + 2))) await connection.write(Uint8Array.of(0x40, 2, body[id], body[id + 1]));
  }
}

test("the checksum is the data sheet's", () => assertEqual(checksum(0xbeef), 0x92));

test("the driver converts a reading, and refuses a damaged one", async () => {
  const readings = [{ temperature: -12.3, humidity: 56.7 }];
  attachSensor(() => readings.pop());
  const sensor = new Sht3x({ data: 4, clock: 5 });
  assertEqual(await sensor.read(), { temperature: -12.3, humidity: 56.7 });
  assertEqual(((await assertRejects(sensor.read())) as Error).message, "the sensor's checksum is wrong");
  sensor.close();
});

test("no reading is lost when Wi-Fi is", async () => {
  reset();
  attachSensor(() => ({ temperature: 21.5, humidity: 40 }));
  const home = { ssid: "home", password: "correct horse" };
  wifi.simulate([home]);
  await wifi.connect({ ...home, retryDelay: 5, maxRetryDelay: 20 });

  const sequences = new Set<number>();
  const statuses: string[] = [];
  let swallowed = 0;
  const broker = listen({ port: 0 });
  const take = (topic: string, text: string) => {
    if (topic === "room/status") return statuses.push(text) > 0;
    // The third reading and the two after it vanish, and then so does the network.
    if (sequences.size !== 2 || swallowed === 3) return sequences.add(JSON.parse(text).sequence).size > 0;
    if (++swallowed === 3) wifi.simulate([]);
    return false;
  };
  void (async () => {
    for await (const connection of broker) void actAsBroker(connection, take).catch(() => {}).finally(() => connection.close());
  })();
  let posted: { temperature: number } | undefined;
  const server = serve({ port: 0 }, async (request) => {
    posted = (await request.json()) as typeof posted;
    return new Response(null, { status: 204 });
  });

  const stop = new AbortController();
  const reporting = report(
    {
      broker: { host: "127.0.0.1", port: broker.port, retryDelay: 5, maxRetryDelay: 20, onError() {} },
      topic: "room",
      period: 1,
      url: `http://127.0.0.1:${server.port}/`,
    },
    stop.signal,
  );
  await until(() => swallowed === 3);
  wifi.simulate([home]);
  await until(() => sequences.size >= 8 && posted !== undefined);
  stop.abort();
  await reporting;
  assertEqual([...sequences].slice(0, 8), [1, 2, 3, 4, 5, 6, 7, 8]);
  assertEqual(statuses, ["online", "online", "offline"]);
  assertEqual(posted?.temperature, 21.5);
  broker.close();
  await server.close();
});
