import { setClock } from "kiln:sntp";
import { deviceId } from "kiln:sys";
import * as wifi from "kiln:wifi";
import { report } from "./reporter";

const env = import.meta.env;
const portOf = (text: string | undefined) => (text ? Number(text) : undefined);
if (!env.WIFI_SSID || !env.MQTT_HOST) throw new Error("set WIFI_SSID and MQTT_HOST: see README.md");

await wifi.connect({ ssid: env.WIFI_SSID, password: env.WIFI_PASSWORD, timeout: Infinity });
if (env.NTP_HOST) {
  await setClock({ host: env.NTP_HOST, port: portOf(env.NTP_PORT) }).catch((error: Error) => console.error(`clock: ${error.message}`));
}

await report({
  broker: {
    host: env.MQTT_HOST,
    port: portOf(env.MQTT_PORT),
    tls: env.MQTT_TLS === "off" ? false : { ca: env.CA },
    clientId: `sensor${deviceId}`,
    username: env.MQTT_USERNAME,
    password: env.MQTT_PASSWORD,
  },
  topic: env.TOPIC ?? `sensors/${deviceId}`,
  period: Number(env.PERIOD ?? 10_000),
  url: env.REPORT_URL,
  ca: env.CA,
});
