// kiln:net: TCP, TLS, UDP and name look-ups for programs.
import { iteratorResult, requireClass, requireObject } from "./abstract";
import { newBranded, stateOf } from "./branded";
import { toUtf8 } from "./bytes";
import { signalThrowIfAborted } from "./abort";
import { targetAddListener, targetRemoveListener } from "./events";
import {
  closeSocket, CONNECT_TIMEOUT, connectSocket, endSocket, indexOfSocket, listenSocket, openSocket, packTexts, platformError,
  requireDelay, requireHost, requireWhole, setSocketDeadline, type Socket, socketAddress, socketReady, socketSignal, tryAccept,
  tryRead, tryReceive, tryTake, WOULD_WAIT, writeSocket,
} from "./socket";

const READ_BYTES = 2048;
/** What one Ethernet frame holds. */
const DATAGRAM_BYTES = 1472;

/** The state of an instance of any of the three classes. */
interface Endpoint {
  socket: Socket;
  /** The peer's for a connection, and otherwise its own. */
  address: string;
  port: number;
  /** The last write, while any is under way. */
  writing: Promise<void> | undefined;
}

export function bytesOfData(data: Value): Uint8Array {
  return typeof data === "string" ? toUtf8(data) : bytesOf(data);
}

function newEndpoint(brand: Value, socket: Socket, isOutgoing?: boolean): Value {
  const place = socketAddress(socket, brand === constructConnection);
  // Only now is a free port or an accepted peer known.
  if (!isOutgoing) socket.name = `${place[0]}:${place[1]}`;
  const endpoint: Endpoint = { socket, address: place[0], port: place[1], writing: undefined };
  return newBranded(brand, brand, endpoint);
}

function endpointOf(instance: Value): Endpoint {
  const brand = $classOf(instance) === JS_CLASS_BRANDED && $field(instance, 0);
  return stateOf(instance, brand === constructListener || brand === constructUdpSocket ? brand : constructConnection);
}

export function endpointAddress(this: Value): string {
  return endpointOf(this).address;
}

export function endpointPort(this: Value): number {
  return endpointOf(this).port;
}

export function endpointClose(this: Value): void {
  closeSocket(endpointOf(this).socket);
}

/** Whether the program closed it, which ends what is being read without an error. */
function wasClosed(socket: Socket): boolean {
  return socket.index < 0 && socket.error === undefined;
}

/** An iterator over what a method gives, until that is null. Leaving the loop closes the socket. */
function iterateEndpoint(instance: Value, method: Value): Value {
  return {
    next: async () => {
      const value = await $call(method, instance);
      return iteratorResult(value ?? undefined, value === null);
    },
    return: async () => iteratorResult($call(endpointClose, instance), true),
  };
}

// ---- Connections ----

export function constructConnection(): Value {
  throw new TypeError(new.target ? "a Connection comes from connect() or a Listener" : "Connection is a class");
}

export async function netConnect(options: Value): Promise<Value> {
  const { host, port, tls, signal, timeout = CONNECT_TIMEOUT } = requireObject(options);
  requireDelay(timeout, "the timeout");
  if (signal !== undefined) $call(signalThrowIfAborted, signal);
  const socket = connectSocket(host, port, tls);
  const abort = () => closeSocket(socket, signal.reason);
  try {
    setSocketDeadline(socket, timeout);
    if (signal !== undefined) $call(targetAddListener, signal, "abort", abort);
    await socketReady(socket);
    setSocketDeadline(socket, 0);
    return newEndpoint(constructConnection, socket, true);
  } catch (error) {
    closeSocket(socket);
    throw error;
  } finally {
    if (signal !== undefined) $call(targetRemoveListener, signal, "abort", abort);
  }
}

export async function connectionRead(this: Value, most: Value = READ_BYTES): Promise<Uint8Array | null> {
  const { socket } = stateOf(this, constructConnection);
  requireWhole(most, "the size", 1, 1 << 20);
  while (!wasClosed(socket)) {
    const bytes = tryTake(socket, most);
    if (bytes !== WOULD_WAIT) return bytes || null;
    await socketSignal();
  }
  return null;
}

export async function connectionReadInto(this: Value, buffer: Value): Promise<number> {
  const { socket } = stateOf(this, constructConnection);
  const size = validateTyped(requireClass(buffer, JS_CLASS_UINT8_ARRAY, "Uint8Array"));
  if (size === 0) throw new RangeError("the buffer is empty");
  while (!wasClosed(socket)) {
    const count = tryRead(socket, buffer, 0, size);
    if (count !== WOULD_WAIT) return count;
    await socketSignal();
  }
  return 0;
}

/** Writes the data, or without any ends the stream, after the writes that were asked for earlier. */
function queueWrite(instance: Value, data: string | Uint8Array | undefined): Promise<void> {
  const endpoint: Endpoint = stateOf(instance, constructConnection);
  const earlier = endpoint.writing;
  const write = async () => {
    if (earlier) await earlier;
    await (data === undefined ? endSocket(endpoint.socket) : writeSocket(endpoint.socket, data));
    if (endpoint.writing === promise) endpoint.writing = undefined;
  };
  const promise = write();
  return (endpoint.writing = promise);
}

export function connectionWrite(this: Value, data: Value): Promise<void> {
  return queueWrite(this, typeof data === "string" ? data : bytesOf(data));
}

export function connectionEnd(this: Value): Promise<void> {
  return queueWrite(this, undefined);
}

export function iterateConnection(this: Value): Value {
  return iterateEndpoint(this, connectionRead);
}

// ---- Listeners ----

export function constructListener(): Value {
  throw new TypeError(new.target ? "a Listener comes from listen()" : "Listener is a class");
}

export function netListen(options: Value): Value {
  const { host, port } = requireObject(options);
  return newEndpoint(constructListener, listenSocket(host, port));
}

export async function listenerAccept(this: Value): Promise<Value> {
  const listener = stateOf(this, constructListener).socket;
  while (!wasClosed(listener)) {
    const socket = tryAccept(listener);
    if (socket !== WOULD_WAIT) return newEndpoint(constructConnection, socket);
    await socketSignal();
  }
  return null;
}

export function iterateListener(this: Value): Value {
  return iterateEndpoint(this, listenerAccept);
}

// ---- Names and datagrams ----

export async function netLookup(host: Value, options?: Value): Promise<string> {
  const timeout = requireDelay(options?.timeout ?? CONNECT_TIMEOUT, "the timeout");
  const socket = openSocket(KILN_SOCKET_LOOKUP, requireHost(host), 0);
  try {
    setSocketDeadline(socket, timeout);
    await socketReady(socket);
    return socketAddress(socket, true)[0];
  } finally {
    closeSocket(socket);
  }
}

/** Sends to a numeric address. A failure leaves the socket open, since it concerns one receiver. */
export async function sendDatagram(socket: Socket, bytes: Uint8Array, address: string, port: number): Promise<void> {
  let result = validateTyped(bytes) > DATAGRAM_BYTES ? KILN_NET_TOO_LONG : WOULD_WAIT;
  const text = packTexts([address]);
  while (result === WOULD_WAIT && (result = platformSend(indexOfSocket(socket), bytes, text, port)) === WOULD_WAIT) await socketSignal();
  if (result < 0) throw platformError(result, `${address}:${port}`);
}

export function constructUdpSocket(): Value {
  throw new TypeError(new.target ? "a UdpSocket comes from bind()" : "UdpSocket is a class");
}

export function netBind(options?: Value): Value {
  const host = options?.host;
  const port = requireWhole(options?.port ?? 0, "the port", 0, 65535);
  return newEndpoint(constructUdpSocket, openSocket(KILN_SOCKET_UDP, host === undefined ? "" : requireHost(host), port));
}

export async function udpSend(this: Value, data: Value, receiver: Value): Promise<void> {
  const { address, port } = requireObject(receiver);
  await sendDatagram(stateOf(this, constructUdpSocket).socket, bytesOfData(data), requireHost(address), requireWhole(port, "the port", 1, 65535));
}

export async function udpReceive(this: Value): Promise<Value> {
  const { socket } = stateOf(this, constructUdpSocket);
  while (!wasClosed(socket)) {
    // One byte more shows a datagram that was cut, which is dropped.
    const datagram = tryReceive(socket, DATAGRAM_BYTES + 1);
    if (datagram === WOULD_WAIT) await socketSignal();
    else if (validateTyped(datagram[2]) <= DATAGRAM_BYTES) return { data: datagram[2], address: datagram[0], port: datagram[1] };
  }
  return null;
}

export function iterateUdpSocket(this: Value): Value {
  return iterateEndpoint(this, udpReceive);
}
