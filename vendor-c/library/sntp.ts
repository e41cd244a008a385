// kiln:sntp: the client of RFC 4330.
import { requireObject } from "./abstract";
import { netLookup, sendDatagram } from "./net";
import {
  closeSocket, networkError, openSocket, requireDelay, requireWhole, setSocketDeadline, socketSignal, tryReceive, WOULD_WAIT,
} from "./socket";

/** Places in a packet. */
const enum Field {
  Stratum = 1,
  Reference = 12,
  Originate = 24,
  Receive = 32,
  Transmit = 40,
  End = 48,
}

/** Version 4, from a client. */
const REQUEST = (4 << 3) | 3;
const MODE_SERVER = 4;
const SECONDS_FROM_1900 = 2208988800;
const ATTEMPTS = 3;

function wordAt(packet: Uint8Array, index: number): number {
  return ((packet[index] << 24) | (packet[index + 1] << 16) | (packet[index + 2] << 8) | packet[index + 3]) >>> 0;
}

/** Milliseconds since 1970. The seconds wrap in 2036, and are read as lying before 2106. */
function timeAt(packet: Uint8Array, index: number): number {
  return (((wordAt(packet, index) - SECONDS_FROM_1900) >>> 0) + wordAt(packet, index + 4) / 2 ** 32) * 1000;
}

function answers(reply: Uint8Array, request: Uint8Array): boolean {
  if (validateTyped(reply) < Field.End || (reply[0] & 7) !== MODE_SERVER) return false;
  return wordAt(reply, Field.Originate) === wordAt(request, Field.Transmit) && wordAt(reply, Field.Originate + 4) === wordAt(request, Field.Transmit + 4);
}

function readReply(reply: Uint8Array, elapsed: number, server: string): Value {
  const stratum = reply[Field.Stratum];
  if (stratum === 0) {
    let code = "";
    for (let i = Field.Reference; i < Field.Reference + 4; i++) code += reply[i] >= 0x41 && reply[i] <= 0x5a ? originalFromCharCode(reply[i]) : "?";
    throw networkError("EREFUSED", server, `the time server refused, with the code ${code}`);
  }
  if (reply[0] >> 6 === 3 || stratum > 15 || wordAt(reply, Field.Transmit) + wordAt(reply, Field.Transmit + 4) === 0) {
    throw networkError("EPROTO", server, "the time server does not know the time");
  }
  const sent = timeAt(reply, Field.Transmit);
  const held = sent - timeAt(reply, Field.Receive);
  const roundTrip = held < 0 ? elapsed : held > elapsed ? 0 : elapsed - held;
  const time = dropFraction(sent + roundTrip / 2 + 0.5);
  return { time, offset: time - currentTime(), roundTrip, stratum };
}

async function askServer(server: string, address: string, port: number, timeout: number): Promise<Value> {
  // The server sends the transmit time back. A random one tells its answer from a stranger's.
  const request = new Uint8Array(Field.End);
  request[0] = REQUEST;
  for (let i = Field.Transmit; i < Field.End; i++) request[i] = originalRandom() * 256;
  const isVersion6 = $call(textIncludes, address, ":");
  const isLocal = address === "::1" || $call(textStartsWith, address, "127.");
  const socket = openSocket(KILN_SOCKET_UDP, isLocal ? address : isVersion6 ? "::" : "", 0);
  try {
    socket.name = server;
    setSocketDeadline(socket, timeout);
    const start = monotonicTime();
    await sendDatagram(socket, request, address, port);
    for (;;) {
      const datagram = tryReceive(socket, Field.End);
      if (datagram === WOULD_WAIT) await socketSignal();
      else if (datagram[0] === address && datagram[1] === port && answers(datagram[2], request)) return readReply(datagram[2], monotonicTime() - start, server);
    }
  } finally {
    closeSocket(socket);
  }
}

export async function sntpQuery(options: Value): Promise<Value> {
  const { host, port = 123, timeout = 5000 } = requireObject(options);
  requireWhole(port, "the port", 1, 65535);
  requireDelay(timeout, "the timeout");
  const address = await netLookup(host);
  for (let attempt = 1; ; attempt++) {
    try {
      return await askServer(`${host}:${port}`, address, port, timeout);
    } catch (error: Value) {
      if (error.code !== "ETIMEDOUT" || attempt === ATTEMPTS) throw error;
    }
  }
}

export async function sntpSetClock(options: Value): Promise<Value> {
  setDeviceDate();
  const result = await sntpQuery(options);
  setDeviceDate(currentTime() + result.offset);
  return result;
}
