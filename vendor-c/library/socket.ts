// Sockets, for the library's protocols.
//
// A function whose name starts with "try" never waits. If it gives WOULD_WAIT, `await socketSignal()`
// and call it again. Every waiter looks again at every signal, so any number may wait on one socket.
// Only waiting keeps an app alive; an open socket does not.
//
// A failure closes the socket, and it and each later call throw the same error, which has a `code`.
import { requireCallable } from "./abstract";
import { toUtf8, writeUtf8 } from "./bytes";
import { cancelTimeout, nextSignal, startTimeout } from "./loop";

export const WOULD_WAIT = -1;
export const CONNECT_TIMEOUT = 30000;
const MAX_HOST_LENGTH = 253;
/** How much of a text is encoded at a time. */
const TEXT_PIECE_BYTES = 1024;

export interface Socket {
  /** -1 once it is closed. */
  index: number;
  /** What errors call it. */
  name: string;
  /** Why it is closed, if there is more to say than that. */
  error: Value;
  timer: number | undefined;
}

/** PEM, and the name that the certificate must have if that is not the host. */
export interface TlsOptions {
  serverName?: string;
  ca?: string;
  cert?: string;
  key?: string;
}

// ---- Errors and arguments ----

export function networkError(code: string, subject: string, cause: string): Error {
  const error = new Error(`${subject}: ${cause}`);
  $define(error, "code", code);
  return error;
}

/** The error for a KilnNetError. */
export function platformError(result: number, subject: string, detail?: string): Error {
  const lines = [
    "EIO the network failed",
    "ENOTFOUND the name was not found",
    "ECONNREFUSED the connection was refused",
    "ECONNRESET the connection was broken",
    "ETIMEDOUT timed out",
    "ENETUNREACH the network is unreachable",
    "EADDRINUSE the port is in use",
    "EACCES access is denied",
    `EMFILE no socket or memory is left: an app may have ${KILN_APP_SOCKETS} sockets, and the device ${KILN_DEVICE_SOCKETS}`,
    "EMSGSIZE the datagram is too long",
    "EINVAL an address, a certificate or a key is not valid here",
    "ECERT the certificate was refused",
    "ETLS TLS failed",
    "ENONET the network is not in range",
    "EAUTH the password was refused",
  ];
  const line = lines[KILN_NET_FAILED - result] ?? lines[0];
  const space = $call(textIndexOf, line, " ");
  return networkError($call(textSlice, line, 0, space), subject, $call(textSlice, line, space + 1) + (detail ? ` (${detail})` : ""));
}

export function requireWhole(value: Value, what: string, least: number, most: number): number {
  if (typeof value !== "number" || !(value >= least && value <= most) || value % 1 !== 0) {
    throwAbout(JS_CLASS_RANGE_ERROR, `${what} is a whole number from ${least} to ${most}, not %`, value);
  }
  // Never -0, which natives would not take for an integer.
  return value + 0;
}

/** The message leaves out the value, which may be a URL with a password. */
export function requireOptionsLike(options: Value, example: string): Value {
  if (typeof options !== "object" || options === null) throw new TypeError(`give the options as an object, as in ${example}`);
  return options;
}

/** The message leaves out the text itself, which may be a secret. */
export function requireText(value: Value, what: string): string {
  if (typeof value !== "string") throw new TypeError(`${what} must be a string, not ${value === null ? "null" : typeof value}`);
  if ($call(textIncludes, value, "\0")) throw new TypeError(`${what} must have no NUL`);
  return value;
}

export function requireDelay(value: Value, what: string): number {
  return requireWhole(value, what + ", in milliseconds,", 1, 0x7fffffff);
}

export function optionalListener(listener: Value): Value {
  return listener === undefined ? undefined : requireCallable(listener);
}

export function requireHost(host: Value): string {
  if (requireText(host, "the host") === "" || host.length > MAX_HOST_LENGTH) throwAbout(JS_CLASS_TYPE_ERROR, "% is not a host", host);
  return host;
}

/** The texts in UTF-8, each with a NUL, as the platform takes them. */
export function packTexts(texts: string[]): Uint8Array {
  let size = 0;
  for (let i = 0; i < texts.length; i++) size += writeUtf8(texts[i], undefined, 0).written + 1;
  const bytes = new Uint8Array(size);
  size = 0;
  for (let i = 0; i < texts.length; i++) size += writeUtf8(texts[i], bytes, size).written + 1;
  return bytes;
}

/** A copy with every member, or undefined for no TLS. */
export function checkTlsOptions(tls: Value): TlsOptions | undefined {
  if (tls === undefined || tls === false) return undefined;
  if (tls !== true && !$isObject(tls)) throwAbout(JS_CLASS_TYPE_ERROR, "tls is a boolean or an object, not %", tls);
  const { serverName = "", ca = "", cert = "", key = "" } = tls;
  return {
    serverName: requireText(serverName, "tls.serverName"),
    ca: requireText(ca, "tls.ca"),
    cert: requireText(cert, "tls.cert"),
    key: requireText(key, "tls.key"),
  };
}

// ---- Opening and closing ----

function newSocket(name: string): Socket {
  return { index: -1, name, error: undefined, timer: undefined };
}

/** `kind` is a KilnSocketKind. */
export function openSocket(kind: number, host: string, port: number, tls?: TlsOptions): Socket {
  const socket = newSocket(kind === KILN_SOCKET_LOOKUP ? host : host === "" ? `port ${port}` : `${host}:${port}`);
  const index = platformOpen(kind, port, packTexts([host, tls?.serverName ?? "", tls?.ca ?? "", tls?.cert ?? "", tls?.key ?? ""]));
  if (index < 0) throw platformError(index, socket.name);
  socket.index = index;
  return socket;
}

/**
 * Starts to connect, with TLS if `tls` is true or a program's TlsOptions. An IPv6 address has no
 * brackets. Reads and writes wait until it is ready.
 */
export function connectSocket(host: Value, port: Value, tls?: Value): Socket {
  const options = checkTlsOptions(tls);
  return openSocket(options ? KILN_SOCKET_TLS : KILN_SOCKET_TCP, requireHost(host), requireWhole(port, "the port", 1, 65535), options);
}

/** With no host it listens on every interface of a device, and on a computer's loopback. */
export function listenSocket(host: Value, port: Value): Socket {
  return openSocket(KILN_SOCKET_LISTENER, host === undefined ? "" : requireHost(host), requireWhole(port, "the port", 0, 65535));
}

/** What has been written is still delivered. Waiters wake, and their next try throws `reason`. */
export function closeSocket(socket: Socket, reason?: Value): void {
  const index = socket.index;
  if (index < 0) return;
  socket.index = -1;
  socket.error = reason;
  platformClose(index);
  setSocketDeadline(socket, 0);
}

function expireSocket(socket: Socket): void {
  closeSocket(socket, platformError(KILN_NET_TIMED_OUT, socket.name));
}

/** Fails the socket with ETIMEDOUT after a time, in place of any earlier deadline. 0 is for none. */
export function setSocketDeadline(socket: Socket, milliseconds: number): void {
  if (socket.timer !== undefined) cancelTimeout(socket.timer);
  socket.timer = milliseconds > 0 && socket.index >= 0 ? startTimeout(expireSocket, milliseconds, socket) : undefined;
}

/** The index for a native. Throws if the socket is closed. */
export function indexOfSocket(socket: Socket): number {
  if (socket.index < 0) throw socket.error ?? networkError("ECLOSED", socket.name, "the socket is closed");
  return socket.index;
}

function checkResult(socket: Socket, result: Value): Value {
  if (typeof result !== "number" || result >= WOULD_WAIT) return result;
  const error = platformError(result, socket.name, platformExplain(socket.index));
  closeSocket(socket, error);
  throw error;
}

// ---- Without waiting ----

/** Fulfilled when any socket may have changed. */
export function socketSignal(): Promise<void> {
  return nextSignal(KN_AWAITS_INPUT);
}

export function tryAccept(listener: Socket): Socket | typeof WOULD_WAIT {
  const socket = newSocket(listener.name);
  const index = checkResult(listener, platformAccept(indexOfSocket(listener)));
  if (index === WOULD_WAIT) return WOULD_WAIT;
  socket.index = index;
  return socket;
}

/** Gives the count, or 0 at the end of the stream. The range is within `bytes`, and not empty. */
export function tryRead(socket: Socket, bytes: Uint8Array, start: number, end: number): number {
  return checkResult(socket, platformRead(indexOfSocket(socket), bytes, start, end));
}

/** Gives up to `most` bytes in an array of just their size, or 0 at the end of the stream. */
export function tryTake(socket: Socket, most: number): Uint8Array | 0 | typeof WOULD_WAIT {
  return checkResult(socket, platformTake(indexOfSocket(socket), most, false));
}

/** Gives a datagram, cut to `most` bytes. */
export function tryReceive(socket: Socket, most: number): [address: string, port: number, data: Uint8Array] | typeof WOULD_WAIT {
  return checkResult(socket, platformTake(indexOfSocket(socket), most, true));
}

/**
 * Gives how many bytes were taken. The range is within `bytes`, and not empty. After WOULD_WAIT the
 * next write must have the same bytes, since TLS may have sent a part of them.
 */
export function tryWrite(socket: Socket, bytes: Uint8Array, start: number, end: number): number {
  return checkResult(socket, platformWrite(indexOfSocket(socket), bytes, start, end));
}

/** The peer's numeric address or the socket's own, once it is ready. */
export function socketAddress(socket: Socket, remote: boolean): [address: string, port: number] {
  return checkResult(socket, platformAddress(indexOfSocket(socket), remote));
}

// ---- Waiting ----

/** Waits for the look-up, the connection and the handshake. */
export async function socketReady(socket: Socket): Promise<void> {
  while (checkResult(socket, platformReady(indexOfSocket(socket))) === WOULD_WAIT) await socketSignal();
}

/** Writes all of a text, or of a Uint8Array or a range of it. One write at a time may be under way. */
export async function writeSocket(socket: Socket, data: string | Uint8Array, start = 0, end?: number): Promise<void> {
  let text = "";
  if (typeof data === "string") {
    text = data;
    data = text.length > TEXT_PIECE_BYTES ? new Uint8Array(TEXT_PIECE_BYTES) : toUtf8(text);
    if (text.length > TEXT_PIECE_BYTES) end = 0;
    else text = "";
  }
  end ??= validateTyped(data);
  for (let read = 0; ; ) {
    while (start < end) {
      const count = tryWrite(socket, data, start, end);
      if (count === WOULD_WAIT) await socketSignal();
      else start += count;
    }
    if (read === text.length) return;
    start = end = 0;
    for (let step; (step = encodeUtf8Step(text, read, data, end)) !== 0; end += step & 0xffff) read += step >> 16;
  }
}

/** Tells the peer that nothing more will be written. Reading goes on. */
export async function endSocket(socket: Socket): Promise<void> {
  while (checkResult(socket, platformEnd(indexOfSocket(socket))) === WOULD_WAIT) await socketSignal();
}
