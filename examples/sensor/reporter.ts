import { type ClientOptions, connect } from "kiln:mqtt";
import { Sht3x, sleep } from "./sht3x";

/** These pins are free on the ESP32, S3, C3 and C6. */
const PINS = { data: 4, clock: 5 };
/** The room for readings that the broker has yet to acknowledge: about 30 of them. */
const QUEUE_BYTES = 6 * 1024;
const ROOM_FOR_ONE = 512;

export interface Settings {
  broker: ClientOptions;
  topic: string;
  /** Milliseconds between readings. */
  period: number;
  /** Where readings are also posted, and the authority to trust there. */
  url?: string;
  ca?: string;
}

/** Publishes every reading with QoS 1 until the signal aborts, and posts the latest. */
export async function report({ broker, topic, period, url, ca }: Settings, signal?: AbortSignal): Promise<void> {
  const sensor = new Sht3x(PINS);
  const status = (data: string) => ({ topic: `${topic}/status`, data, qos: 1, retain: true }) as const;
  const announce = (message: ReturnType<typeof status>) => client.publish(message.topic, message.data, message);
  const client = connect({
    ...broker,
    queueSize: QUEUE_BYTES,
    will: status("offline"),
    onConnect: () => void announce(status("online")).catch(console.error),
  });

  let posting = false;
  async function post(target: string, body: string): Promise<void> {
    posting = true;
    try {
      const response = await fetch(target, { method: "POST", headers: { "content-type": "application/json" }, body, tls: { ca } });
      await response.body?.cancel();
      if (!response.ok) console.error(`post: the status is ${response.status}`);
    } catch (error) {
      console.error(`post: ${(error as Error).message}`);
    }
    posting = false;
  }

  for (let sequence = 0; !signal?.aborted; await sleep(period)) {
    let reading;
    try {
      reading = await sensor.read();
    } catch (error) {
      console.error(`sensor: ${(error as Error).message}`);
      continue;
    }
    const body = JSON.stringify({ sequence: ++sequence, time: Date.now(), ...reading });
    // It is rejected only if the broker refuses this client, which ends the app.
    const acknowledged = client.publish(topic, body, { qos: 1 });
    if (url && !posting) void post(url, body);
    // With the queue nearly full, measuring pauses, so that no reading is made and then lost.
    if (client.queued > QUEUE_BYTES - ROOM_FOR_ONE) await acknowledged;
  }
  sensor.close();
  await announce(status("offline"));
  await client.close();
}
