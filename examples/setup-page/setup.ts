import { serve } from "kiln:http";
import * as kv from "kiln:kv";
import { deviceId } from "kiln:sys";
import * as wifi from "kiln:wifi";
import { formPage, joinedPage } from "./page";

const JOIN_TIMEOUT = 15_000;
const RETRY_PERIOD = 120_000;
const MOST_NETWORKS = 10;

interface Credentials {
  ssid: string;
  password: string;
}

export interface SetupOptions {
  port: number;
  /** The access point's. By default it is random. */
  password?: string;
  onOffer(offer: { name: string; password: string; url: string }): void;
}

function join(credentials: Credentials): Promise<wifi.Connected> {
  return wifi.connect({ ...credentials, timeout: JOIN_TIMEOUT });
}

async function joinSaved(): Promise<wifi.Connected | undefined> {
  const saved = kv.get<Credentials>("wifi");
  return saved && join(saved).catch(() => undefined);
}

/** The strongest networks, each once. The form still works if the radio cannot scan. */
async function nearbyNetworks() {
  const found = await wifi.scan().catch(() => []);
  return found.filter(({ ssid }, index) => ssid && found.findIndex((other) => other.ssid === ssid) === index).slice(0, MOST_NETWORKS);
}

async function answer(request: Request, onJoin: (status: wifi.Connected) => void): Promise<Response> {
  const url = new URL(request.url);
  if (url.pathname !== "/") return new Response("Not found\n", { status: 404 });
  if (request.method !== "POST") return formPage(await nearbyNetworks());
  // Another site's page must not post this form from the user's browser.
  if ((request.headers.get("origin") ?? url.origin) !== url.origin) return new Response("Forbidden\n", { status: 403 });
  try {
    const form = await request.formData();
    const credentials = { ssid: form.get("other") || form.get("ssid") || "", password: form.get("password") ?? "" };
    if (credentials.ssid === "") throw new Error("Choose a network.");
    const status = await join(credentials);
    kv.set("wifi", credentials);
    onJoin(status);
    return joinedPage(status.ssid, status.address);
  } catch (error) {
    return formPage(await nearbyNetworks(), (error as Error).message);
  }
}

function randomPassword(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(10)), (byte) => "abcdefghjkmnpqrstuvwxyz023456789"[byte % 32]).join("");
}

/** Joins the saved network, or else offers the setup page until a network has been joined. */
export async function goOnline({ port, password = randomPassword(), onOffer }: SetupOptions): Promise<wifi.Connected> {
  const known = await joinSaved();
  if (known) return known;

  const name = `Kiln-${deviceId ?? "setup"}`;
  const address = wifi.startAccessPoint({ ssid: name, password });
  let onJoin!: (status: wifi.Connected) => void;
  const joined = new Promise<wifi.Connected>((resolve) => (onJoin = resolve));
  let lastVisit = -Infinity;
  const server = serve({ port }, (request) => {
    lastVisit = performance.now();
    return answer(request, onJoin);
  });
  // After a power cut, the router may only be slower to start than the device.
  const retries = setInterval(async () => {
    const status = performance.now() - lastVisit > RETRY_PERIOD && (await joinSaved());
    if (status) onJoin(status);
  }, RETRY_PERIOD);
  onOffer({ name, password, url: `http://${address}:${server.port}/` });

  const status = await joined;
  clearInterval(retries);
  await server.close();
  // The last page must leave the radio before the access point goes.
  await new Promise((resolve) => setTimeout(resolve, 1000));
  wifi.stopAccessPoint();
  return status;
}
