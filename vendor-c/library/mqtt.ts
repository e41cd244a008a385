// kiln:mqtt: what programs see of the client. mqtt_session.ts does the work.
import { requireCallable } from "./abstract";
import { newBackOff } from "./back_off";
import { newBranded, stateOf } from "./branded";
import { toUtf8 } from "./bytes";
import { queueCall, startTimeout } from "./loop";
import {
  connectPacket, filterPacket, MAX_BODY_BYTES, patternOfFilter, publishPacket, PublishFlag, requireFilter, requireQos, requireTopic,
} from "./mqtt_packet";
import {
  addRequest, advanceSoon, endClosedSession, newQueue, removeSubscription, runSession, type Session, sessionError, Standing,
} from "./mqtt_session";
import { rejectPromise } from "./promise";
import { checkTlsOptions, CONNECT_TIMEOUT, optionalListener, requireDelay, requireHost, requireOptionsLike, requireText, requireWhole } from "./socket";

const MAX_SUBSCRIPTIONS = 256;
/** The default for queueSize and maxPacketSize is a quarter of the heap, up to this. */
const MOST_DEFAULT_BYTES = 256 * 1024;
const CLOSE_TIMEOUT = 5000;

export function constructMqttClient(): Value {
  throw new TypeError(new.target ? "a Client comes from connect()" : "Client is a class");
}

function randomClientId(): string {
  let id = "kiln";
  while (id.length < 20) id += "0123456789abcdef"[(originalRandom() * 16) | 0];
  return id;
}

export function mqttConnect(options: Value): Value {
  const { host, port, clientId, clean = true, keepAliveSeconds = 60, timeout = CONNECT_TIMEOUT, maxPacketSize, queueSize } =
    requireOptionsLike(options, "connect({ host })");
  if (!clean && !clientId) throw new TypeError("a session that is not clean needs a clientId");
  const tls = checkTlsOptions(options.tls);
  const keepAlive = requireWhole(keepAliveSeconds, "keepAliveSeconds", 0, 0xffff);
  const share = heapKibibytes() < MOST_DEFAULT_BYTES / 256 ? heapKibibytes() * 256 : MOST_DEFAULT_BYTES;
  const session: Session = {
    host: requireHost(host),
    port: requireWhole(port ?? (tls ? 8883 : 1883), "the port", 1, 65535),
    tls,
    greeting: connectPacket(options, requireText(clientId ?? randomClientId(), "the clientId"), keepAlive),
    clean: !!clean,
    keepAlive,
    timeout: requireDelay(timeout, "the timeout"),
    maxPacketSize: requireWhole(maxPacketSize ?? share, "maxPacketSize", 16, MAX_BODY_BYTES),
    queueSize: requireWhole(queueSize ?? share, "queueSize", 16, MAX_BODY_BYTES),
    backOff: newBackOff(options),
    onConnect: optionalListener(options.onConnect),
    onError: optionalListener(options.onError),
    onMessage: optionalListener(options.onMessage),
    link: undefined, hasConnected: false, hasWarned: false, ready: undefined, closing: undefined, closeTimer: undefined, ended: undefined,
    unsent: newQueue(), unanswered: newQueue(), unansweredCount: 0, queued: 0, lastId: 0, willAdvance: false,
    topic: undefined, topicBytes: undefined, subscriptions: [], inbox: newQueue(), inboxCost: 0, handling: 0, claimTimer: undefined,
  };
  queueCall(runSession, session);
  return newBranded(constructMqttClient, constructMqttClient, session);
}

function sessionOf(client: Value): Session {
  return stateOf(client, constructMqttClient);
}

function openSessionOf(client: Value): Session {
  const session = sessionOf(client);
  if (session.ended !== undefined) throw session.ended;
  if (session.closing !== undefined) throw sessionError(session, "ECLOSED", "the client is closing");
  return session;
}

export function mqttConnected(this: Value): boolean {
  const link = sessionOf(this).link;
  return link !== undefined && link.accepted && link.socket.index >= 0;
}

export function mqttQueued(this: Value): number {
  return sessionOf(this).queued;
}

export async function mqttReady(this: Value): Promise<void> {
  const session = openSessionOf(this);
  if (!$call(mqttConnected, this)) await (session.ready ??= newPromise());
}

/** It is not async, so that a message that waits costs no frame. */
export function mqttPublish(this: Value, topic: Value, data: Value, options?: Value): Promise<void> {
  try {
    const flags = (requireQos(options?.qos) ? PublishFlag.Acknowledged : 0) | (options?.retain ? PublishFlag.Retain : 0);
    const session = openSessionOf(this);
    if (topic !== session.topic || topic === undefined) {
      session.topicBytes = toUtf8(requireTopic(topic));
      session.topic = topic;
    }
    return addRequest(session, publishPacket(session.topicBytes!, data, flags, session.maxPacketSize));
  } catch (error) {
    const promise = newPromise();
    rejectPromise(promise, error);
    return promise;
  }
}

export async function mqttSubscribe(this: Value, filter: Value, handler: Value, options?: Value): Promise<void> {
  const qos = requireQos(options?.qos);
  const subscription = { filter, pattern: patternOfFilter(requireFilter(filter)), qos, handler: requireCallable(handler), standing: Standing.Requested };
  const session = openSessionOf(this);
  if (session.subscriptions.length === MAX_SUBSCRIPTIONS) throw new RangeError(`a client has at most ${MAX_SUBSCRIPTIONS} subscriptions`);
  const answer = addRequest(session, filterPacket(filter, qos, session.maxPacketSize), subscription);
  $append(removeSubscription(session, filter), subscription);
  await answer;
}

export async function mqttUnsubscribe(this: Value, filter: Value): Promise<void> {
  const session = openSessionOf(this);
  const answer = addRequest(session, filterPacket(requireFilter(filter), undefined, session.maxPacketSize));
  removeSubscription(session, filter);
  await answer;
}

export async function mqttClose(this: Value, options?: Value): Promise<void> {
  const timeout = requireDelay(options?.timeout ?? CLOSE_TIMEOUT, "the timeout");
  const session = sessionOf(this);
  if (session.ended !== undefined) return;
  if (session.closing === undefined) {
    session.closing = newPromise();
    session.closeTimer = startTimeout(endClosedSession, timeout, session);
    if (session.queued === 0 && !$call(mqttConnected, this)) endClosedSession(session);
    else advanceSoon(session);
  }
  await session.closing;
}
