// The server of kiln:http: its listener and its limits. http_serving.ts answers a connection's requests.
import { requireCallable } from "./abstract";
import { closeLink, heapShare, type Link, pause, removeItem, timeBehind } from "./http_link";
import { serveClient } from "./http_serving";
import { inspect } from "./inspect";
import { promiseState } from "./jobs";
import { limitOption } from "./message";
import { resolvePromise } from "./promise";
import { closeSocket, listenSocket, requireOptionsLike, requireWhole, type Socket, socketAddress, socketSignal, tryAccept, WOULD_WAIT } from "./socket";

const DEFAULT_TIMEOUT = 5000;
/** While a client waits for a place, one that is this far behind loses its own: between requests, and within one. */
const CROWDED_IDLE_TIME = 250;
const CROWDED_BUSY_TIME = 2000;
const CROWDED_CHECK_PERIOD = 50;
const RETRY_TIME = 1000;
/** A request that has filled the heap gives it back within this many jobs. */
export const UNWINDING_JOBS = 32;
/** About what a connection takes before it has read anything. */
export const CONNECTION_BYTES = 1024;

export interface Server {
  listener: Socket;
  handler: Value;
  onError: Value;
  timeout: number;
  maxConnections: number;
  maxHeaderBytes: number;
  maxBodyBytes: number;
  /** A link's task is its request, while it has one. */
  links: Link[];
  /** Whether a client waits for a place. No connection is kept alive meanwhile. */
  crowded: boolean;
  closing: Promise<void> | undefined;
  /** Resolved when a link closes. */
  vacancy: Value;
  /** The last valid Host, in its normal form. */
  knownHost: string | undefined;
}

/** What clients may not take, so that the rest of the app can go on. */
function spareBytes(): number {
  return heapShare(64, 1024, 65536);
}

/** Call it before the server waits with more of a client's data than it had. */
export function requireSpareHeap(): void {
  if (!hasHeapRoom(spareBytes())) throwAbout(JS_CLASS_INTERNAL_ERROR, "the heap is too full for this request", undefined);
}

function isFull({ links, maxConnections }: Server): boolean {
  return links.length >= maxConnections || (links.length > 0 && !hasHeapRoom(spareBytes() + CONNECTION_BYTES));
}

export function reportError({ onError }: Server, error: Value): void {
  try {
    if (onError === undefined) writeErrorLine("kiln:http: " + inspect(error));
    else onError(error);
  } catch {
    // No request may end the app, even when the heap is too full to describe its error.
  }
}

export function forgetClient(server: Server, link: Link): void {
  removeItem(server.links, link);
  if (server.vacancy && promiseState(server.vacancy) === JS_PROMISE_PENDING) resolvePromise(server.vacancy, undefined);
}

function closeSlowest({ links }: Server): boolean {
  let slowest: Link | undefined;
  let most = 0;
  for (let i = 0; i < links.length; i++) {
    const excess = timeBehind(links[i]) - (links[i].task === undefined ? CROWDED_IDLE_TIME : CROWDED_BUSY_TIME);
    if (excess > most) {
      most = excess;
      slowest = links[i];
    }
  }
  if (slowest) closeLink(slowest);
  return slowest !== undefined;
}

async function acceptClients(server: Server, host: Value, port: number): Promise<void> {
  while (server.closing === undefined) {
    let socket: Socket | typeof WOULD_WAIT = WOULD_WAIT;
    try {
      if (server.listener.index < 0) server.listener = listenSocket(host, port);
      while ((socket = tryAccept(server.listener)) === WOULD_WAIT) await socketSignal();
      while (server.closing === undefined && isFull(server) && !closeSlowest(server)) {
        server.crowded = true;
        await pause(CROWDED_CHECK_PERIOD, (server.vacancy = newPromise()));
      }
      server.crowded = false;
      if (server.closing === undefined) serveClient(server, socket);
      else closeSocket(socket);
    } catch (error) {
      if (socket !== WOULD_WAIT) closeSocket(socket);
      if (server.closing !== undefined) return;
      for (let i = 0; i < UNWINDING_JOBS && !hasHeapRoom(CONNECTION_BYTES); i++) await undefined;
      reportError(server, error);
      await pause($classOf(error) === JS_CLASS_INTERNAL_ERROR ? CROWDED_CHECK_PERIOD : RETRY_TIME, newPromise());
    }
  }
}

async function closeServer(server: Server): Promise<void> {
  const { links } = server;
  const due = loopClock(false) + server.timeout;
  closeSocket(server.listener);
  for (;;) {
    const left = due - loopClock(false);
    for (let i = links.length - 1; i >= 0; i--) if (links[i].task === undefined || left <= 0) closeLink(links[i]);
    if (links.length === 0) return;
    await pause(left, (server.vacancy = newPromise()));
  }
}

export function httpServe(options: Value, handler: Value): Value {
  const { host, port: wanted = 80, timeout, maxConnections, maxHeaderBytes, maxBodyBytes, onError } =
    requireOptionsLike(options, "serve({ port }, handler)");
  const server: Server = {
    handler: requireCallable(handler),
    onError: onError === undefined ? undefined : requireCallable(onError),
    timeout: limitOption(timeout, "timeout", DEFAULT_TIMEOUT),
    // The listener and the client that waits take a socket each.
    maxConnections: requireWhole(maxConnections ?? heapShare(1 / 8, 2, 6), "maxConnections", 1, KILN_APP_SOCKETS - 2),
    maxHeaderBytes: limitOption(maxHeaderBytes, "maxHeaderBytes", heapShare(64, 2048, 16384)),
    maxBodyBytes: limitOption(maxBodyBytes, "maxBodyBytes", heapShare(128, 2048, 1 << 20)),
    links: [],
    crowded: false,
    closing: undefined,
    vacancy: undefined,
    knownHost: undefined,
    listener: listenSocket(host, wanted),
  };
  const port = socketAddress(server.listener, false)[1];
  acceptClients(server, host, port);
  return { port, close: () => (server.closing ??= closeServer(server)) };
}
