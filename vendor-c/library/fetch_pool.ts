// The connections of fetch: which to use again, how many to have, and what becomes of a body that
// nobody reads.
import { abortReason, unwatchSignal, watchSignal } from "./abort";
import type { Source } from "./body";
import { closeLink, heapShare, type Link, openLink, pause, removeItem, scheduleCheck, waitForPeer, Waiting } from "./http_link";
import { isSending, tryBody, tryInput } from "./http_wire";
import { promiseState } from "./jobs";
import type { RequestState } from "./message";
import { resolvePromise } from "./promise";
import { connectSocket, networkError, type TlsOptions, WOULD_WAIT } from "./socket";
import { defaultPort, originOf, type Url } from "./url_parse";
import { cut } from "./web_text";

const MAX_LINKS = 8;
/** Servers commonly close an idle connection after five seconds. */
const IDLE_TIME = 3000;
const UNREAD_TIME = 30000;
/** How long a program gets to start on a body before that makes way for another request. */
const UNREAD_GRACE = 10;

export const enum Stage {
  Asking,
  /** The head has come, and the program has not asked for the body. */
  Untouched,
  Reading,
}

/** One request and its response. It is its link's task, and the source of the response's body. */
export interface Exchange extends Source {
  /** Undefined once the response has ended or failed. */
  link: Link | undefined;
  stage: Stage;
  reused: boolean;
  /** Whether the link is fit for another request, once the response has ended. */
  reusable: boolean;
  /** Pieces that were read before the program asked. */
  held: Uint8Array[];
  error: Value;
  signal: Value;
  watcher: Value;
}

interface Pool {
  /** Oldest first. One that is idle has no task. */
  links: Link[];
  /** The promises of the requests that wait for a link. */
  queue: Value[];
}

/** What a program gets for a failure: its own reason for aborting, or a TypeError that names the cause. */
export function fetchError(cause: Value, signal: Value): Value {
  const reason = abortReason(signal);
  if (reason !== undefined) return reason;
  if ($classOf(cause) === JS_CLASS_INTERNAL_ERROR) return cause;
  const error = new TypeError(`fetch failed: ${$isObject(cause) ? cause.message : $toString(cause)}`, { cause });
  if (typeof cause?.code === "string") $define(error, "code", cause.code);
  return error;
}

/** Lets the next request that waits for a link try again. */
export function admitNext(): void {
  const queue: Value[] = fetchState.pool?.queue ?? [];
  while (queue.length > 0) {
    const promise = $call(originalShift, queue);
    if (promiseState(promise) === JS_PROMISE_PENDING) return resolvePromise(promise, undefined);
  }
}

function detach(link: Link): void {
  const exchange: Exchange | undefined = link.task;
  if (exchange?.signal) unwatchSignal(exchange.signal, exchange.watcher);
  if (exchange) exchange.link = exchange.watcher = link.task = undefined;
  admitNext();
}

function forgetLink(this: Link, reason: Value): void {
  removeItem(fetchState.pool.links, this);
  if (this.task) this.task.error = reason;
  detach(this);
}

function checkQuietLink(this: Link, milliseconds: number): void {
  const exchange: Exchange | undefined = this.task;
  if (exchange === undefined) {
    if (milliseconds >= IDLE_TIME || tryInput(this) !== WOULD_WAIT) closeLink(this);
  } else if (!isSending(this) && milliseconds >= UNREAD_TIME && milliseconds >= this.timeout) {
    giveUpOn(exchange, `for ${(milliseconds / 1000) | 0} s`);
  }
}

/** Keeps the rest of a body if it has come and is small, and otherwise fails it. Either way the link is free. */
function giveUpOn(exchange: Exchange, when: string): void {
  const link = exchange.link!;
  try {
    for (let room = heapShare(32, 0, 1 << 20), piece; room > 0 && (piece = tryPiece(exchange)) !== WOULD_WAIT && piece; room -= validateTyped(piece)) {
      $append(exchange.held, piece);
    }
    if (exchange.link === undefined) return;
    exchange.held.length = 0;
    throw networkError("ECANCELED", link.socket.name, `the body was dropped, because nothing read it ${when}`);
  } catch (error) {
    if (exchange.link) closeLink(link, error);
  }
}

/** The links that are idle, or whose exchanges are at a stage. */
function linksAt(stage: Stage | undefined): Link[] {
  const links: Link[] = fetchState.pool.links;
  const found: Link[] = [];
  for (let i = 0; i < links.length; i++) if (links[i].task?.stage === stage) $append(found, links[i]);
  return found;
}

function linkLimit(): number {
  return heapShare(1 / 8, 4, MAX_LINKS);
}

/** On a device, each connection with TLS holds tens of kilobytes beside the heap. */
function idleLimit(): number {
  return heapShare(1 / 64, 1, MAX_LINKS);
}

/** Gives a piece of the body as tryBody does, and frees the link as soon as the last has come. */
function tryPiece(exchange: Exchange): Uint8Array | undefined | typeof WOULD_WAIT {
  const link = exchange.link;
  if (link === undefined) return undefined;
  const piece = tryBody(link);
  if (link.remaining !== 0) return piece;
  if (exchange.reusable && !isSending(link) && link.input === undefined && linksAt(undefined).length < idleLimit()) {
    link.waiting = 0;
    detach(link);
  } else {
    closeLink(link);
  }
  return piece;
}

/** After the head. A body that came with it needs the link no longer, whether or not it is read. */
export function startBody(exchange: Exchange): void {
  const link = exchange.link!;
  exchange.stage = Stage.Untouched;
  const piece = (link.input !== undefined || link.remaining === 0) && tryPiece(exchange);
  if (typeof piece === "object") $append(exchange.held, piece);
  if (exchange.link) admitNext();
}

async function readDownload(this: Exchange): Promise<Uint8Array | undefined> {
  this.stage = Stage.Reading;
  try {
    for (;;) {
      const reason = abortReason(this.signal);
      if (reason !== undefined) throw reason;
      if (this.held.length > 0) return $call(originalShift, this.held);
      if (this.error !== undefined) throw this.error;
      const piece = tryPiece(this);
      if (piece !== WOULD_WAIT) return piece;
      await waitForPeer(this.link!, Waiting.ToRead);
    }
  } catch (error) {
    this.cancel(error);
    throw fetchError(error, this.signal);
  }
}

function cancelDownload(this: Exchange, reason: Value): void {
  if (this.link) closeLink(this.link, reason);
}

function isSound(link: Link): boolean {
  try {
    return tryInput(link) === WOULD_WAIT;
  } catch {
    return false;
  }
}

function isSameTls(first: TlsOptions | undefined, second: TlsOptions | undefined): boolean {
  return first?.ca === second?.ca && first?.serverName === second?.serverName && first?.cert === second?.cert && first?.key === second?.key;
}

/** An idle link to the origin or a new one, or undefined if there is no room. */
function findLink(url: Url, { tls, timeout }: RequestState, mayReuse: boolean): Link | undefined {
  const links: Link[] = fetchState.pool.links;
  const origin = originOf(url);
  for (let i = links.length - 1; mayReuse && i >= 0; i--) {
    const link = links[i];
    if (link.task !== undefined || link.owner.origin !== origin || !isSameTls(link.owner.tls, tls)) continue;
    if (isSound(link)) return link;
    closeLink(link);
  }
  const idle = linksAt(undefined);
  if (idle.length >= idleLimit() || (idle.length > 0 && links.length >= linkLimit())) closeLink(idle[0]);
  if (links.length >= linkLimit()) return undefined;
  const owner = { origin, tls, used: false };
  const host = url.host![0] === "[" ? cut(url.host!, 1, -1) : url.host;
  const socket = connectSocket(host, url.port === "" ? defaultPort(url.scheme) : +url.port, url.scheme === "https" && (tls ?? true));
  const link = openLink(socket, timeout, owner, checkQuietLink, forgetLink);
  $append(links, link);
  return link;
}

/** The oldest body that nobody has asked for, if there are too many or it stands in the way. */
function obstacle(): Exchange | undefined {
  const untouched = linksAt(Stage.Untouched);
  const full = fetchState.pool.links.length >= linkLimit() && linksAt(undefined).length === 0;
  return untouched.length >= (full ? 1 : heapShare(1 / 8, 2, MAX_LINKS)) ? untouched[0].task : undefined;
}

/** Undefined if the request must call awaitRoom, and try again. */
export function tryExchange(url: Url, request: RequestState, mayReuse: boolean): Exchange | undefined {
  const { signal, timeout } = request;
  const reason = abortReason(signal);
  if (reason !== undefined) throw reason;
  fetchState.pool ??= { links: [], queue: [] } as Pool;
  const link = obstacle() ? undefined : findLink(url, request, mayReuse);
  if (link === undefined) return undefined;
  const exchange: Exchange = {
    link, stage: Stage.Asking, reused: link.owner.used, reusable: false, held: [], error: undefined, signal,
    watcher: signal && ((abortion: Value) => closeLink(link, abortion)), read: readDownload, cancel: cancelDownload,
  };
  link.task = exchange;
  link.owner.used = true;
  if (link.timeout !== timeout) {
    link.timeout = timeout;
    scheduleCheck(link);
  }
  if (signal) watchSignal(signal, exchange.watcher);
  return exchange;
}

export async function awaitRoom({ signal, timeout }: RequestState): Promise<void> {
  if (obstacle()) {
    await pause(UNREAD_GRACE, newPromise());
    const exchange = obstacle();
    if (exchange) giveUpOn(exchange, "before later requests needed its place");
    return;
  }
  const promise = newPromise();
  const watcher = () => promiseState(promise) === JS_PROMISE_PENDING && resolvePromise(promise, undefined);
  const due = loopClock(false) + timeout;
  $append(fetchState.pool.queue, promise);
  if (signal) watchSignal(signal, watcher);
  await pause(timeout, promise);
  if (signal) unwatchSignal(signal, watcher);
  if (loopClock(false) >= due) throw networkError("ETIMEDOUT", `after ${timeout} ms`, `all ${linkLimit()} connections were still in use`);
}
