// An MQTT client's conversation with its broker, over one connection after another.
//
// Packets go out in the order of their requests. One that needs an answer is kept until that comes,
// and is sent again on the next connection. A message is acknowledged when its handlers are done.
import { type BackOff, waitToRetry } from "./back_off";
import { copyBytes, fromUtf8, sliceBytes } from "./bytes";
import { queueCallback } from "./jobs";
import { cancelTimeout, queueCall, startInterval, startTimeout } from "./loop";
import {
  answerTo, dropPacket, filterPacket, newPacketReader, Packet, type PacketReader, PublishFlag, putShort, Reading, readPacket,
  setPacketId, shortAt, topicMatches,
} from "./mqtt_packet";
import { react, rejectPromise, resolvePromise } from "./promise";
import {
  closeSocket, connectSocket, networkError, platformError, setSocketDeadline, type Socket, socketSignal, type TlsOptions, tryTake,
  tryWrite, WOULD_WAIT,
} from "./socket";

/** What a packet or a message in a queue costs beside its bytes. */
const ENTRY_COST = 72;
/** How much is read at a time, and how much of small packets is gathered for one write. */
const BATCH_BYTES = 1024;
const MAX_UNANSWERED = 256;
/** Requests take the ids up to this one, and renewed subscriptions those above. */
const LAST_REQUEST_ID = 60000;
/** How long the messages that the broker has kept wait for the program to subscribe. */
const CLAIM_TIME = 5000;

interface Queue<Entry> {
  first: Entry | undefined;
  last: Entry | undefined;
}

interface Request {
  next: Request | undefined;
  packet: Uint8Array;
  /** 0 until it is first sent, and if it needs no answer. */
  id: number;
  /** Undefined for a subscription that is being renewed. */
  promise: Value;
  subscription: Subscription | undefined;
}

export const enum Standing {
  Requested,
  Active,
  /** The broker has forgotten it. */
  Lapsed,
}

export interface Subscription {
  filter: string;
  pattern: string;
  qos: number;
  handler: Value;
  standing: Standing;
}

interface Delivery {
  next: Delivery | undefined;
  message: Value;
  /** To acknowledge it with, if this is not 0. */
  id: number;
  cost: number;
}

/** What lasts for one connection. */
interface Link {
  socket: Socket;
  reader: PacketReader;
  accepted: boolean;
  /** Nothing can be read before the next signal. */
  isDry: boolean;
  /** What is being written, and the requests that are done when it has been. */
  output: Uint8Array | undefined;
  written: number;
  finishing: Queue<Request>;
  /** The ids of messages that are yet to be acknowledged. */
  handled: number[];
  /** A message found no room. It and all after it are left for the broker to send on the next connection. */
  hasSkipped: boolean;
  /** Halves of the keep-alive since anything was sent, and since anything came. */
  idle: number;
  silent: number;
  wantsPing: boolean;
  saidGoodbye: boolean;
  timer: number | undefined;
}

export interface Session {
  host: string;
  port: number;
  tls: TlsOptions | undefined;
  greeting: Uint8Array;
  clean: boolean;
  keepAlive: number;
  timeout: number;
  maxPacketSize: number;
  queueSize: number;
  backOff: BackOff;
  onConnect: Value;
  onError: Value;
  onMessage: Value;

  link: Link | undefined;
  hasConnected: boolean;
  /** Whether the log has said that the broker is away. */
  hasWarned: boolean;
  /** The promises of ready() and of close(), and the timer of the second. */
  ready: Value;
  closing: Value;
  closeTimer: number | undefined;
  /** Why it has ended, once it has. */
  ended: Value;

  unsent: Queue<Request>;
  unanswered: Queue<Request>;
  unansweredCount: number;
  /** The cost of every request that is not done. */
  queued: number;
  lastId: number;
  willAdvance: boolean;
  /** The last topic that was published to, checked and encoded. Most programs repeat it. */
  topic: string | undefined;
  topicBytes: Uint8Array | undefined;

  /** Replaced on each change, so that a handler may make one. */
  subscriptions: Subscription[];
  inbox: Queue<Delivery>;
  inboxCost: number;
  /** How many handlers of the inbox's first message have yet to finish. */
  handling: number;
  /** While it runs, a message with no handler is kept. */
  claimTimer: number | undefined;
}

export function newQueue<Entry>(): Queue<Entry> {
  return { first: undefined, last: undefined };
}

function pushEntry<Entry extends { next: Entry | undefined }>(queue: Queue<Entry>, entry: Entry): void {
  entry.next = undefined;
  if (queue.last === undefined) queue.first = entry;
  else queue.last.next = entry;
  queue.last = entry;
}

function shiftEntry<Entry extends { next: Entry | undefined }>(queue: Queue<Entry>): Entry | undefined {
  const entry = queue.first;
  if (entry !== undefined && (queue.first = entry.next) === undefined) queue.last = undefined;
  return entry;
}

/** Moves all of `front` to the start of `queue`. */
function prependEntries(queue: Queue<Request>, front: Queue<Request>): void {
  if (front.last === undefined) return;
  front.last.next = queue.first;
  queue.first = front.first;
  queue.last ??= front.last;
  front.first = front.last = undefined;
}

export function sessionError(session: Session, code: string, cause: string): Error {
  return networkError(code, `${session.host}:${session.port}`, cause);
}

function failProtocol(session: Session, what: string): never {
  throw sessionError(session, "EPROTO", `the broker sent ${what}`);
}

function reportError(session: Session, error: Error): void {
  if (session.onError) queueCall(session.onError, error);
  else writeErrorLine(`mqtt: ${error.message}`);
}

// ---- Sending ----

export function addRequest(session: Session, packet: Uint8Array, subscription?: Subscription): Promise<void> {
  const cost = validateTyped(packet) + ENTRY_COST;
  if (session.queued > 0 && session.queued + cost > session.queueSize) {
    throw sessionError(session, "ENOBUFS", `the queue is full, with ${session.queued} bytes: await earlier messages, or raise queueSize`);
  }
  const promise = newPromise();
  pushEntry(session.unsent, { next: undefined, packet, id: 0, promise, subscription });
  session.queued += cost;
  advanceSoon(session);
  return promise;
}

function finishRequest(session: Session, request: Request, error?: Error): void {
  if (request.promise === undefined) return error && reportError(session, error);
  session.queued -= validateTyped(request.packet) + ENTRY_COST;
  if (error) rejectPromise(request.promise, error);
  else resolvePromise(request.promise, undefined);
}

/** Takes the next request if it may be sent now and has at most `room` bytes. */
function takeRequest(session: Session, link: Link, room: number): Uint8Array | undefined {
  const request = session.unsent.first;
  if (request === undefined || validateTyped(request.packet) > room) return undefined;
  const needsAnswer = answerTo(request.packet) !== 0;
  if (needsAnswer) {
    // Ids start again only when none is in use.
    const wraps = request.id === 0 && session.lastId === LAST_REQUEST_ID;
    if (session.unansweredCount >= (wraps ? 1 : MAX_UNANSWERED)) return undefined;
    if (request.id === 0) request.id = session.lastId = wraps ? 1 : session.lastId + 1;
    setPacketId(request.packet, request.id);
    session.unansweredCount++;
  }
  pushEntry(needsAnswer ? session.unanswered : link.finishing, shiftEntry(session.unsent)!);
  return request.packet;
}

/** Gathers what there is to send. */
function nextOutput(session: Session, link: Link): Uint8Array | undefined {
  const handled = link.handled;
  if (handled.length > 0) {
    const output = new Uint8Array(handled.length * 4);
    for (let i = 0; i < handled.length; i++) putShort(output, putShort(output, i * 4, (Packet.PublishAck << 8) | 2), handled[i]);
    handled.length = 0;
    return output;
  }
  link.saidGoodbye = session.closing !== undefined && session.queued === 0;
  if (link.saidGoodbye || link.wantsPing) {
    const output = new Uint8Array(2);
    output[0] = link.saidGoodbye ? Packet.Disconnect : Packet.Ping;
    link.wantsPing = false;
    return output;
  }
  const first = takeRequest(session, link, Infinity);
  if (first === undefined || session.unsent.first === undefined) return first;
  const packets = [first];
  let size = validateTyped(first);
  for (let packet; (packet = takeRequest(session, link, BATCH_BYTES - size)) !== undefined; size += validateTyped(packet)) $append(packets, packet);
  if (packets.length === 1) return first;
  const output = new Uint8Array(size);
  for (let i = 0, place = 0; i < packets.length; place += validateTyped(packets[i++])) copyBytes(output, place, packets[i], 0, size);
  return output;
}

function sendPackets(session: Session, link: Link): void {
  for (;;) {
    const output = (link.output ??= link.accepted && !link.saidGoodbye ? nextOutput(session, link) : undefined);
    if (output === undefined) return;
    const count = tryWrite(link.socket, output, link.written, validateTyped(output));
    if (count === WOULD_WAIT) return;
    link.idle = 0;
    if ((link.written += count) < validateTyped(output)) continue;
    link.output = undefined;
    link.written = 0;
    for (let request; (request = shiftEntry(link.finishing)) !== undefined; ) finishRequest(session, request);
  }
}

// ---- Delivering ----

function finishDelivery(session: Session): void {
  const delivery = shiftEntry(session.inbox)!;
  session.inboxCost -= delivery.cost;
  if (delivery.id !== 0) $append(session.link!.handled, delivery.id);
}

/** A handler that fails leaves its message unacknowledged, and its error uncaught. */
function callHandler(session: Session, handler: Value, message: Value): void {
  session.handling++;
  let result;
  try {
    result = handler(message);
  } catch (error) {
    return queueCallback(() => {
      throw error;
    });
  }
  if ($classOf(result) !== JS_CLASS_PROMISE) return void session.handling--;
  const done = () => {
    if (--session.handling > 0) return;
    finishDelivery(session);
    advanceSoon(session);
  };
  react(result, done, undefined, newPromise());
}

function deliverMessages(session: Session): void {
  while (session.handling === 0 && session.inbox.first !== undefined && session.closing === undefined) {
    const { message } = session.inbox.first;
    const { topic } = message;
    const subscriptions = session.subscriptions;
    let matched = false;
    for (let i = 0; i < subscriptions.length; i++) {
      if (!topicMatches(subscriptions[i].pattern, topic)) continue;
      matched = true;
      callHandler(session, subscriptions[i].handler, message);
    }
    if (!matched && session.onMessage) callHandler(session, session.onMessage, message);
    else if (!matched && message.qos === 1 && session.claimTimer !== undefined) return;
    if (session.handling === 0) finishDelivery(session);
  }
}

function endClaims(session: Session): void {
  const unclaimed = session.handling === 0 && session.closing === undefined && session.inbox.first?.message;
  session.claimTimer = undefined;
  if (unclaimed) reportError(session, sessionError(session, "ENOENT", `a kept message for ${unclaimed.topic} was dropped: nothing subscribed to it`));
  advanceSoon(session);
}

function isInboxFull(session: Session): boolean {
  return session.inboxCost > session.queueSize >> 1;
}

/** A handler may be waiting for an answer, so a full inbox stops reading only while none is due. */
function isHoldingBack(session: Session, link: Link): boolean {
  return link.accepted && isInboxFull(session) && session.unansweredCount === 0 && session.closing === undefined;
}

// ---- Receiving ----

function receivePublish(session: Session, link: Link): void {
  const { first, start, end, size } = link.reader;
  const body = link.reader.body!;
  const qos = (first >> 1) & 3;
  const topicEnd = start + 2 + shortAt(body, start);
  const dataStart = topicEnd + qos * 2;
  const topic = qos < 2 && dataStart <= end && fromUtf8(body, start + 2, topicEnd, true);
  const id = qos === 0 ? 0 : shortAt(body, topicEnd);
  if (!topic || (qos === 1 && id === 0)) failProtocol(session, "a malformed message, or one whose topic passes maxPacketSize");
  if (session.closing !== undefined || (qos === 1 && link.hasSkipped)) return;
  if (end - start < size) {
    // Breaking the connection would only bring it again.
    if (id !== 0) $append(link.handled, id);
    return reportError(session, sessionError(session, "EMSGSIZE", `a message for ${topic} was dropped: it has ${size} bytes, and maxPacketSize is ${session.maxPacketSize}`));
  }
  if (qos === 0 ? isInboxFull(session) : session.inboxCost > session.queueSize) {
    // The connection must last, since a handler may await an answer that lies behind this message.
    if (qos === 1 && !session.clean) return void (link.hasSkipped = true);
    if (id !== 0) $append(link.handled, id);
    return reportError(session, sessionError(session, "ENOBUFS", `the handlers are too far behind to take a message for ${topic}`));
  }
  const message = { topic, data: sliceBytes(body, dataStart, end), qos, retain: (first & PublishFlag.Retain) !== 0 };
  pushEntry(session.inbox, { next: undefined, message, id, cost: size + ENTRY_COST });
  session.inboxCost += size + ENTRY_COST;
}

export function removeSubscription(session: Session, filter: string): Subscription[] {
  const others: Subscription[] = [];
  const all = session.subscriptions;
  for (let i = 0; i < all.length; i++) if (all[i].filter !== filter) $append(others, all[i]);
  return (session.subscriptions = others);
}

function receiveAnswer(session: Session, first: number, id: number, isRefusal: boolean): void {
  const queue = session.unanswered;
  let previous: Request | undefined;
  let request = queue.first;
  for (; request !== undefined && request.id !== id; request = request.next) previous = request;
  // A message that was sent twice may be acknowledged twice.
  if (request === undefined) return;
  if (answerTo(request.packet) !== first) failProtocol(session, "the wrong kind of answer");
  if (previous === undefined) queue.first = request.next;
  else previous.next = request.next;
  if (queue.last === request) queue.last = previous;
  session.unansweredCount--;
  const subscription = request.subscription;
  if (subscription !== undefined) subscription.standing = Standing.Active;
  if (!isRefusal) return finishRequest(session, request);
  const all = session.subscriptions;
  for (let i = 0; i < all.length; i++) if (all[i] === subscription) removeSubscription(session, all[i].filter);
  finishRequest(session, request, sessionError(session, "EACCES", `the broker refused the subscription to ${subscription!.filter}`));
}

function renewSubscriptions(session: Session, sessionPresent: boolean): void {
  const renewals = newQueue<Request>();
  const all = session.subscriptions;
  for (let i = 0; i < all.length; i++) {
    const subscription = all[i];
    if (subscription.standing === Standing.Active && !sessionPresent) subscription.standing = Standing.Lapsed;
    if (subscription.standing !== Standing.Lapsed) continue;
    const packet = filterPacket(subscription.filter, subscription.qos, session.maxPacketSize);
    pushEntry(renewals, { next: undefined, packet, id: LAST_REQUEST_ID + 1 + i, promise: undefined, subscription });
  }
  prependEntries(session.unsent, renewals);
}

function checkPulse(session: Session, link: Link): void {
  if (isHoldingBack(session, link)) link.silent = 0;
  if (++link.silent > 2) return closeSocket(link.socket, sessionError(session, "ETIMEDOUT", "the broker does not answer"));
  link.wantsPing ||= ++link.idle >= 2 || link.silent === 2;
  advanceSoon(session);
}

function receiveWelcome(session: Session, link: Link, sessionPresent: boolean, refusal: number): void {
  if (refusal !== 0) {
    const causes = ["it does not speak MQTT 3.1.1", "the client id is not valid", "it is unavailable", "the username or password is wrong", "the client is not authorised"];
    const cause = refusal <= causes.length ? causes[refusal - 1] : `its code is ${refusal}`;
    throw sessionError(session, refusal === 3 ? "ECONNREFUSED" : "EAUTH", `the broker refused the connection: ${cause}`);
  }
  if (sessionPresent && !session.hasConnected) session.claimTimer = startTimeout(endClaims, CLAIM_TIME, session);
  link.accepted = session.hasConnected = true;
  session.hasWarned = false;
  session.backOff.next = session.backOff.first;
  setSocketDeadline(link.socket, 0);
  if (session.keepAlive > 0) link.timer = startInterval(checkPulse, session.keepAlive * 500, session, link);
  renewSubscriptions(session, sessionPresent);
  if (session.onConnect) queueCall(session.onConnect, { sessionPresent });
  if (session.ready) resolvePromise(session.ready, undefined);
  session.ready = undefined;
}

function receivePacket(session: Session, link: Link): void {
  const { first, start, size } = link.reader;
  const body = link.reader.body!;
  if (!link.accepted) {
    if (first !== Packet.ConnectAck || size !== 2) failProtocol(session, "something that is not MQTT");
    receiveWelcome(session, link, (body[start] & 1) !== 0, body[start + 1]);
  } else if ((first & 0xf0) === Packet.Publish) {
    receivePublish(session, link);
  } else if (first === Packet.SubscribeAck ? size === 3 : size === 2 && (first === Packet.PublishAck || first === Packet.UnsubscribeAck)) {
    receiveAnswer(session, first, shortAt(body, start), size === 3 && body[start + 2] > 2);
  } else if (first !== Packet.Pong || size !== 0) {
    failProtocol(session, `an unexpected packet of type ${first >> 4}`);
  }
}

// ---- Connections ----

/** Does all that can be done without waiting. */
function advance(session: Session, link: Link): void {
  const reader = link.reader;
  for (;;) {
    deliverMessages(session);
    if (reader.chunk === undefined || link.handled.length >= MAX_UNANSWERED || isHoldingBack(session, link)) {
      sendPackets(session, link);
      if (link.handled.length >= MAX_UNANSWERED || isHoldingBack(session, link)) return;
    }
    if (reader.chunk === undefined) {
      const chunk = link.isDry ? WOULD_WAIT : tryTake(link.socket, BATCH_BYTES);
      if (chunk === WOULD_WAIT && link.hasSkipped && session.inbox.first === undefined && link.output === undefined) {
        throw sessionError(session, "ENOBUFS", "the handlers fell behind, so the broker must send messages again");
      }
      if (chunk === WOULD_WAIT) return void (link.isDry = true);
      if (chunk === 0) throw platformError(KILN_NET_RESET, link.socket.name, "the broker closed it");
      reader.chunk = chunk;
      reader.offset = link.silent = 0;
    }
    const reading = readPacket(reader, session.maxPacketSize);
    if (reading === Reading.Malformed) failProtocol(session, "a malformed length");
    if (reading === Reading.NeedsMore) continue;
    receivePacket(session, link);
    dropPacket(reader);
  }
}

function advanceNow(session: Session): void {
  const link = session.link;
  session.willAdvance = false;
  try {
    if (link === undefined) deliverMessages(session);
    else if (link.socket.index >= 0) advance(session, link);
  } catch (error) {
    // runSession wakes, and takes it from there.
    if (link === undefined) throw error;
    closeSocket(link.socket, error);
  }
}

/** The requests of one turn go out together. */
export function advanceSoon(session: Session): void {
  if (session.willAdvance) return;
  queueCall(advanceNow, session);
  session.willAdvance = true;
}

/** Puts back what the connection had not finished. */
function dropLink(session: Session): void {
  const link = session.link;
  if (link === undefined) return;
  session.link = undefined;
  closeSocket(link.socket);
  cancelTimeout(link.timer);
  // These may have been sent, and must not be sent twice.
  for (let request; (request = shiftEntry(link.finishing)) !== undefined; ) finishRequest(session, request);
  const again = newQueue<Request>();
  for (let request; (request = shiftEntry(session.unanswered)) !== undefined; ) {
    if (answerTo(request.packet) === Packet.PublishAck) request.packet[0] |= PublishFlag.Duplicate;
    if (request.promise !== undefined) pushEntry(again, request);
  }
  session.unansweredCount = 0;
  // The next connection makes its own renewals.
  while (session.unsent.first !== undefined && session.unsent.first.promise === undefined) shiftEntry(session.unsent);
  prependEntries(session.unsent, again);
  // An id means nothing on another connection.
  for (let delivery = session.inbox.first; delivery !== undefined; delivery = delivery.next) delivery.id = 0;
}

/** Ends the session for good. Returns whether anything was waiting, and so has the error now. */
export function endSession(session: Session, error: Value): boolean {
  const wasAwaited = session.ready !== undefined || session.queued > 0;
  session.ended = error;
  dropLink(session);
  cancelTimeout(session.backOff.timer);
  cancelTimeout(session.closeTimer);
  cancelTimeout(session.claimTimer);
  for (let request; (request = shiftEntry(session.unsent)) !== undefined; ) finishRequest(session, request, error);
  if (session.ready) rejectPromise(session.ready, error);
  if (session.closing) resolvePromise(session.closing, undefined);
  session.ready = undefined;
  return wasAwaited;
}

export function endClosedSession(session: Session): void {
  endSession(session, sessionError(session, "ECLOSED", "the client was closed"));
}

export async function runSession(session: Session): Promise<void> {
  for (; session.ended === undefined; await waitToRetry(session.backOff)) {
    try {
      const socket = connectSocket(session.host, session.port, session.tls);
      const link: Link = (session.link = {
        socket, reader: newPacketReader(), accepted: false, isDry: false, output: session.greeting, written: 0, finishing: newQueue(),
        handled: [], hasSkipped: false, idle: 0, silent: 0, wantsPing: false, saidGoodbye: false, timer: undefined,
      });
      setSocketDeadline(socket, session.timeout);
      for (; socket.index >= 0; await socketSignal()) {
        link.isDry = false;
        advance(session, link);
      }
      throw socket.error;
    } catch (error: Value) {
      if (session.ended !== undefined) return;
      dropLink(session);
      if (session.closing !== undefined && session.queued === 0) return endClosedSession(session);
      const code = error.code;
      // It is no failure of the network's: the heap is full, say.
      if (code === undefined) throw error;
      // Once it has worked, a refusal may be a passing fault, and messages are at stake.
      if (!session.hasConnected && (code === "EAUTH" || code === "ECERT" || code === "EINVAL")) {
        if (!endSession(session, error) || session.onError) reportError(session, error);
        return;
      }
      if (session.onError || !session.hasWarned) reportError(session, error);
      session.hasWarned = true;
    }
  }
}
