import { connect } from "kiln:net";
import { assert, assertEqual, assertRejects, test } from "kiln:test";
import * as wifi from "kiln:wifi";
import { assertCode, host, pair, sleep, until } from "./support";

const home = { ssid: "Café", password: "correct horse", rssi: -70 };

test("any network is in range until some are simulated", async () => {
  assertEqual(wifi.status(), { connected: false });
  assertEqual(await wifi.connect({ ssid: "any" }), { connected: true, ssid: "any", address: host, rssi: -50, channel: 1 });
  wifi.disconnect();
  assertEqual(wifi.status(), { connected: false });
});

test("a scan gives the strongest first", async () => {
  wifi.simulate([home, { ssid: "open", rssi: -40 }]);
  assertEqual(await wifi.scan(), [
    { ssid: "open", rssi: -40, channel: 1, secure: false },
    { ssid: "Café", rssi: -70, channel: 1, secure: true },
  ]);
});

test("the first join can fail or be cancelled", async () => {
  const error = await assertCode(wifi.connect({ ssid: home.ssid, password: "wrong horse" }), "EAUTH");
  assertEqual(error.message, 'Wi-Fi "Café": the password was refused');
  await assertCode(wifi.connect({ ssid: "absent" }), "ENONET");
  const joining = wifi.connect({ ssid: "absent", timeout: Infinity });
  await sleep(3_600_000);
  wifi.disconnect();
  await assertCode(joining, "ECLOSED");
  for (const options of [{ ssid: "" }, { ssid: "é".repeat(17) }, { ssid: "a", password: "short" }]) {
    assert((await assertRejects(wifi.connect(options))) instanceof RangeError);
  }
});

test("a loss breaks connections, and the station comes back after a wait that grows", async () => {
  const changes: boolean[] = [];
  await wifi.connect({ ...home, onChange: (status) => changes.push(status.connected) });
  const [near, far] = await pair();
  const reading = near.read();
  wifi.simulate([]);
  await assertCode(reading, "ECONNRESET");
  await assertCode(connect({ host, port: near.port }), "ENETUNREACH");
  far.close();

  // These are times of the simulated clock.
  async function timeToReturn(outage: number): Promise<number> {
    wifi.simulate([]);
    await sleep(outage);
    wifi.simulate([home]);
    const start = performance.now();
    await until(() => wifi.status().connected);
    return performance.now() - start;
  }
  await timeToReturn(1);
  assert((await timeToReturn(1)) <= 1001);
  const waits = [];
  for (let i = 0; i < 20; i++) waits.push(await timeToReturn(600_000));
  assert(Math.max(...waits) > 2000 && Math.max(...waits) <= 30_001);
  assertEqual(changes, Array.from({ length: 45 }, (_, i) => i % 2 === 0));
  wifi.disconnect();
});

test("an access point starts and stops", () => {
  assertEqual(wifi.startAccessPoint({ ssid: "setup", password: "12345678" }), host);
  wifi.stopAccessPoint();
});
