// One HTTP connection, of either side, and the time that its peer may take.
//
// The peer falls behind while the link waits for it, and each byte that moves earns some of that time
// back. So a trickle cannot hold a connection, and time that the program takes does not count.
import type { Source } from "./body";
import { cancelTimeout, cancelWeakTimer, startTimeout, startWeakTimer, type Timer } from "./loop";
import { resolvePromise } from "./promise";
import { closeSocket, networkError, type Socket, socketSignal } from "./socket";

/** The longest time between two looks at a link. */
export const CHECK_PERIOD = 1000;

export const enum Waiting {
  ToRead = 1,
  ToWrite = 2,
}

export interface Link {
  socket: Socket;
  /** What has come and has not been parsed, from the parser's position on. */
  input: Uint8Array | undefined;
  parser: Int32Array;
  /** The most that one read or write moves. */
  pieceSize: number;
  /** The part of a head that has come. */
  head: string;
  /** The bytes of the body that have yet to come: CHUNKED, or Infinity for all until the peer closes. */
  remaining: number;
  /** The body that is being sent, if it comes in pieces. */
  outgoing: Source | undefined;
  /** Whether a piece has yet to be written whole. */
  writing: boolean;
  timeout: number;
  /** The milliseconds that a byte earns. */
  credit: number;
  /** How far behind the peer was at the time `since`, when bytes last moved or a wait began. */
  debt: number;
  since: number;
  waiting: Waiting | 0;
  /** Undefined once it is closed. */
  timer: Timer | undefined;
  /** Called now and then while the link waits for the program, with how long it has. */
  onQuiet(milliseconds: number): void;
  onClose(reason: Value): void;
  /** For its side's use. */
  owner: Value;
  task: Value;
}

/** A share of the heap, within bounds. Sizes and limits follow the heap, so that defaults suit any app. */
export function heapShare(perKibibyte: number, least: number, most: number): number {
  const share = heapKibibytes() * perKibibyte;
  return share < least ? least : share > most ? most : share | 0;
}

/** Waits for a time, or until something else resolves the promise. */
export async function pause(milliseconds: number, promise: Value): Promise<void> {
  const timer = startTimeout(resolvePromise, milliseconds < 0x3fffffff ? milliseconds : 0x3fffffff, promise);
  await promise;
  cancelTimeout(timer);
}

export function removeItem(list: Value[], item: Value): void {
  let kept = 0;
  for (let i = 0; i < list.length; i++) if (list[i] !== item) list[kept++] = list[i];
  list.length = kept;
}

export function openLink(socket: Socket, timeout: number, owner: Value, onQuiet: Link["onQuiet"], onClose: Link["onClose"]): Link {
  try {
    const link: Link = {
      socket, input: undefined, parser: new Int32Array(KN_HTTP_PARSER_LENGTH), pieceSize: heapShare(64, 512, 65536), head: "",
      remaining: 0, outgoing: undefined, writing: false, timeout, credit: 0, debt: 0, since: loopClock(false), waiting: 0, timer: undefined,
      onQuiet, onClose, owner, task: undefined,
    };
    scheduleCheck(link);
    return link;
  } catch (error) {
    closeSocket(socket);
    throw error;
  }
}

/** Whatever waits for the link throws the reason. A socket that has failed keeps its own. */
export function closeLink(link: Link, reason?: Value): void {
  if (link.timer === undefined) return;
  cancelWeakTimer(link.timer);
  link.timer = link.input = undefined;
  link.head = "";
  closeSocket(link.socket, reason);
  try {
    link.outgoing?.cancel(link.socket.error);
  } catch {
    // The heap is full. The source is garbage now, and the link must still give up its place.
  }
  link.onClose(link.socket.error);
}

export function timeBehind(link: Link): number {
  return link.waiting === 0 ? 0 : link.debt + loopClock(false) - link.since;
}

export function scheduleCheck(link: Link): void {
  const left = link.timeout - timeBehind(link);
  const timer = startWeakTimer(checkLink, loopClock(true) + (left < CHECK_PERIOD ? left | 0 : CHECK_PERIOD), link);
  cancelWeakTimer(link.timer);
  link.timer = timer;
}

function checkLink(link: Link): void {
  try {
    if (timeBehind(link) >= link.timeout) throw networkError("ETIMEDOUT", link.socket.name, `timed out after ${link.timeout} ms`);
    if (link.waiting === 0) link.onQuiet(loopClock(false) - link.since);
    if (link.timer !== undefined) scheduleCheck(link);
  } catch (error) {
    closeLink(link, error);
  }
}

export function beginWait(link: Link, waiting: Waiting): void {
  if (link.waiting === 0) link.since = loopClock(false);
  link.waiting |= waiting;
}

export function waitForPeer(link: Link, waiting: Waiting): Promise<void> {
  beginWait(link, waiting);
  return socketSignal();
}

/** Ends a wait, if there was one, because `count` bytes have moved. */
export function noteProgress(link: Link, waiting: Waiting, count: number): void {
  const now = loopClock(false);
  const debt = link.debt + (link.waiting === 0 ? 0 : now - link.since) - count * link.credit;
  link.debt = debt > 0 ? debt : 0;
  link.since = now;
  link.waiting &= ~waiting;
}
