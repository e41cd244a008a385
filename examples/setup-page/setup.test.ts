import * as kv from "kiln:kv";
import { assert, assertEqual, assertRejects, test } from "kiln:test";
import * as wifi from "kiln:wifi";
import { goOnline } from "./setup";

const home = { ssid: "Café & home", password: "correct horse" };

/** Starts the device, and gives the page's address once it is offered. */
function boot() {
  wifi.disconnect();
  let online!: Promise<wifi.Connected>;
  const offered = new Promise<string>((resolve) => (online = goOnline({ port: 0, onOffer: ({ url }) => resolve(url) })));
  return { online, offered };
}

function submit(url: string, fields: Record<string, string>, headers = {}): Promise<Response> {
  return fetch(url, { method: "POST", body: new URLSearchParams(fields), headers });
}

test("a new device offers the page, and saves only credentials that work", async () => {
  kv.clear();
  wifi.simulate([home, { ssid: "<script>alert(1)</script>" }]);
  const { online, offered } = boot();
  const url = await offered;

  const page = await (await fetch(url)).text();
  assert(page.includes('value="Café &amp; home"'));
  assert(page.includes("&lt;script&gt;") && !page.includes("<script>"));

  assert((await (await submit(url, {})).text()).includes("Choose a network"));
  assert((await (await submit(url, { ...home, password: "short" })).text()).includes("the password has 5 bytes"));
  assertEqual((await submit(url, home, { origin: "http://elsewhere.test" })).status, 403);
  assertEqual(kv.has("wifi"), false);

  assert((await (await submit(url, home)).text()).includes("Joined Café &amp; home"));
  assertEqual((await online).ssid, home.ssid);
  assertEqual(kv.get("wifi"), home);
  await assertRejects(fetch(url));
});

test("after a restart it joins the saved network with no page", async () => {
  const { online, offered } = boot();
  assertEqual(await Promise.race([offered, online.then(({ ssid }) => ssid)]), home.ssid);
});

test("it offers the page when the password has changed, and keeps the old one until a new one works", async () => {
  const changed = { ...home, password: "battery staple" };
  wifi.simulate([changed]);
  const { online, offered } = boot();
  const url = await offered;
  const refused = await submit(url, { other: home.ssid, password: "a wrong guess" });
  assertEqual(refused.status, 422);
  assert((await refused.text()).includes("the password was refused"));
  assertEqual(kv.get("wifi"), home);

  assert((await submit(url, changed)).ok);
  await online;
  assertEqual(kv.get("wifi"), changed);
});
