// The packets and topics of MQTT 3.1.1.
import { copyBytes, writeUtf8 } from "./bytes";
import { bytesOfData } from "./net";
import { requireText, requireWhole } from "./socket";

/** First bytes. A PUBLISH adds its flags. */
export const enum Packet {
  Connect = 0x10,
  ConnectAck = 0x20,
  Publish = 0x30,
  PublishAck = 0x40,
  Subscribe = 0x82,
  SubscribeAck = 0x90,
  Unsubscribe = 0xa2,
  UnsubscribeAck = 0xb0,
  Ping = 0xc0,
  Pong = 0xd0,
  Disconnect = 0xe0,
}

export const enum PublishFlag {
  Retain = 1,
  Acknowledged = 2,
  Duplicate = 8,
}

const enum ConnectFlag {
  Clean = 2,
  Will = 4,
  WillAcknowledged = 8,
  WillRetain = 32,
  Password = 64,
  Username = 128,
}

const enum Unit {
  Hash = 0x23,
  Dollar = 0x24,
  Plus = 0x2b,
  Slash = 0x2f,
}

export const MAX_BODY_BYTES = 0xfffffff;
const MAX_FIELD_BYTES = 0xffff;

// ---- Topics ----

export function requireQos(qos: Value = 0): number {
  return qos === 0 || qos === 1 ? qos & 1 : requireWhole(qos, "qos", 0, 1);
}

/** A broker may drop a client for one of these characters, and the request would be sent again for ever. */
function requirePrintable(text: Value, what: string): string {
  for (let i = spanText(requireText(text, what), 0, "", 32, 126); i < text.length; i++) {
    const unit = $call(originalCharCodeAt, text, i);
    const endsPlane = unit >= 0xfffe || (unit >> 1 === 0xdffe >> 1 && ($call(originalCharCodeAt, text, i - 1) & 0xfc3f) === 0xd83f);
    if (unit < 32 || (unit >= 0x7f && unit <= 0x9f) || (unit >= 0xfdd0 && unit <= 0xfdef) || endsPlane) {
      throwAbout(JS_CLASS_TYPE_ERROR, `${what} has no control character or noncharacter, unlike %`, text);
    }
  }
  return text;
}

export function requireTopic(topic: Value): string {
  if (requirePrintable(topic, "a topic") === "" || $call(textIncludes, topic, "+") || $call(textIncludes, topic, "#")) {
    throwAbout(JS_CLASS_TYPE_ERROR, "a topic to publish to is not empty and has no wildcard, unlike %", topic);
  }
  return topic;
}

export function requireFilter(filter: Value): string {
  const levels = $call(textSplit, requirePrintable(filter, "a topic filter"), "/");
  for (let i = 0; i < levels.length; i++) {
    const level = levels[i];
    const isWild = level === "+" || (level === "#" && i === levels.length - 1);
    if (filter === "" || (!isWild && ($call(textIncludes, level, "+") || $call(textIncludes, level, "#")))) {
      throwAbout(JS_CLASS_TYPE_ERROR, '% is not a topic filter: "+" stands for a whole level, and "#" for the last', filter);
    }
  }
  return filter;
}

/** What topics are matched with. A broker sends those of "$share/group/filter" without the prefix. */
export function patternOfFilter(filter: string): string {
  return $call(textStartsWith, filter, "$share/") ? $call(textSlice, filter, $call(textIndexOf, filter, "/", 7) + 1) : filter;
}

export function topicMatches(pattern: string, topic: string): boolean {
  if (pattern === topic) return true;
  let place = 0;
  for (let i = 0; i < pattern.length; i++) {
    const unit = $call(originalCharCodeAt, pattern, i);
    if (unit === Unit.Hash || unit === Unit.Plus) {
      if (i === 0 && $call(originalCharCodeAt, topic, 0) === Unit.Dollar) return false;
      if (unit === Unit.Hash) return true;
      if ((place = $call(textIndexOf, topic, "/", place)) < 0) place = topic.length;
    } else if (place === topic.length) {
      // "a/#" also matches "a".
      return unit === Unit.Slash && $call(originalCharCodeAt, pattern, i + 1) === Unit.Hash;
    } else if (unit !== $call(originalCharCodeAt, topic, place++)) {
      return false;
    }
  }
  return place === topic.length;
}

// ---- Writing ----

function sizeOfField(field: string | Uint8Array): number {
  return typeof field === "string" ? writeUtf8(field, undefined, 0).written : validateTyped(field);
}

function requireFieldSize(field: string | Uint8Array): number {
  const size = sizeOfField(field);
  if (size > MAX_FIELD_BYTES) throw new RangeError(`a topic, a name, a password or a will has at most ${MAX_FIELD_BYTES} bytes, not ${size}`);
  return size;
}

export function putShort(packet: Uint8Array, place: number, value: number): number {
  packet[place] = value >> 8;
  packet[place + 1] = value;
  return place + 2;
}

export function shortAt(packet: Uint8Array, place: number): number {
  return (packet[place] << 8) | packet[place + 1];
}

function putField(packet: Uint8Array, place: number, field: string | Uint8Array, size: number): number {
  if (typeof field === "string") writeUtf8(field, packet, place);
  else copyBytes(packet, place, field, 0, size);
  return place + size;
}

function headerSize(bodySize: number): number {
  return bodySize < 1 << 7 ? 2 : bodySize < 1 << 14 ? 3 : bodySize < 1 << 21 ? 4 : 5;
}

/** With room for the body at its end. */
function newPacket(first: number, bodySize: number, limit: number): Uint8Array {
  const start = headerSize(bodySize);
  if (start + bodySize > limit) throw new RangeError(`the packet has ${start + bodySize} bytes, and maxPacketSize is ${limit}`);
  const packet = new Uint8Array(start + bodySize);
  packet[0] = first;
  for (let i = 1; i < start; i++, bodySize >>= 7) packet[i] = bodySize > 127 ? bodySize | 128 : bodySize;
  return packet;
}

export function connectPacket(options: Value, clientId: string, keepAliveSeconds: number): Uint8Array {
  const { username, password, will, clean = true } = options;
  const fields: (string | Uint8Array)[] = ["MQTT", clientId];
  let flags = clean ? ConnectFlag.Clean : 0;
  if (will !== undefined) {
    flags |= ConnectFlag.Will | (requireQos(will.qos) ? ConnectFlag.WillAcknowledged : 0) | (will.retain ? ConnectFlag.WillRetain : 0);
    $append(fields, requireTopic(will.topic), bytesOfData(will.data));
  }
  if (username !== undefined) {
    flags |= ConnectFlag.Username;
    $append(fields, requireText(username, "the username"));
  }
  if (password !== undefined) {
    if (username === undefined) throw new TypeError("a password needs a username");
    flags |= ConnectFlag.Password;
    $append(fields, bytesOfData(password));
  }
  let bodySize = 4;
  for (let i = 0; i < fields.length; i++) bodySize += 2 + requireFieldSize(fields[i]);
  const packet = newPacket(Packet.Connect, bodySize, MAX_BODY_BYTES);
  for (let i = 0, place = headerSize(bodySize); i < fields.length; i++) {
    const size = sizeOfField(fields[i]);
    place = putField(packet, putShort(packet, place, size), fields[i], size);
    // The protocol's level is 4.
    if (i === 0) place = putShort(packet, putShort(packet, place, (4 << 8) | flags), keepAliveSeconds);
  }
  return packet;
}

export function publishPacket(topic: Uint8Array, data: Value, flags: number, limit: number): Uint8Array {
  if (typeof data !== "string") data = bytesOf(data);
  const topicSize = requireFieldSize(topic);
  const dataSize = sizeOfField(data);
  const idSize = flags & PublishFlag.Acknowledged ? 2 : 0;
  const bodySize = 2 + topicSize + idSize + dataSize;
  const packet = newPacket(Packet.Publish | flags, bodySize, limit);
  putField(packet, putField(packet, putShort(packet, headerSize(bodySize), topicSize), topic, topicSize) + idSize, data, dataSize);
  return packet;
}

/** A SUBSCRIBE, or without a qos an UNSUBSCRIBE. */
export function filterPacket(filter: string, qos: number | undefined, limit: number): Uint8Array {
  const size = requireFieldSize(filter);
  const bodySize = size + (qos === undefined ? 4 : 5);
  const packet = newPacket(qos === undefined ? Packet.Unsubscribe : Packet.Subscribe, bodySize, limit);
  const end = putField(packet, putShort(packet, headerSize(bodySize) + 2, size), filter, size);
  if (qos !== undefined) packet[end] = qos;
  return packet;
}

/** The first byte of the packet that answers this one, or 0 if none does. */
export function answerTo(packet: Uint8Array): number {
  const first = packet[0];
  if (first === Packet.Subscribe) return Packet.SubscribeAck;
  if (first === Packet.Unsubscribe) return Packet.UnsubscribeAck;
  return first & PublishFlag.Acknowledged ? Packet.PublishAck : 0;
}

/** For a packet that has an answer. */
export function setPacketId(packet: Uint8Array, id: number): void {
  let place = 1;
  while (packet[place++] > 127);
  putShort(packet, (packet[0] & 0xf0) === Packet.Publish ? place + 2 + shortAt(packet, place) : place, id);
}

// ---- Reading ----

/** Cuts a stream into packets. */
export interface PacketReader {
  /** What has come, and how much of it has been read. */
  chunk: Uint8Array | undefined;
  offset: number;
  /** The packet's first byte, or -1 before it. */
  first: number;
  /** The size of its body, and how many bits of that are known, or -1 once all are. */
  size: number;
  shift: number;
  /** Its body lies here from `start` to `end`. That is less than `size` if it passes the limit. */
  body: Uint8Array | undefined;
  start: number;
  end: number;
  missing: number;
}

export const enum Reading {
  NeedsMore,
  HasPacket,
  Malformed,
}

export function newPacketReader(): PacketReader {
  return { chunk: undefined, offset: 0, first: -1, size: 0, shift: 0, body: undefined, start: 0, end: 0, missing: 0 };
}

/** Call it when a packet has been used. */
export function dropPacket(reader: PacketReader): void {
  reader.first = -1;
  reader.size = reader.shift = 0;
  reader.body = undefined;
}

/** Reads on in the chunk. Of a packet with more than `limit` bytes it keeps only the start. */
export function readPacket(reader: PacketReader, limit: number): Reading {
  const chunk = reader.chunk!;
  const length = validateTyped(chunk);
  let offset = reader.offset;
  while (reader.shift >= 0 && offset < length) {
    const byte = chunk[offset++];
    if (reader.first < 0) {
      reader.first = byte;
      continue;
    }
    reader.size |= (byte & 127) << reader.shift;
    if (byte < 128) reader.shift = -1;
    else if ((reader.shift += 7) > 21) return Reading.Malformed;
  }
  if (reader.shift < 0) {
    const size = reader.size;
    if (reader.body === undefined) {
      const room = limit - headerSize(size);
      const kept = size < room ? size : room;
      const inPlace = size <= length - offset;
      reader.body = inPlace ? chunk : new Uint8Array(kept);
      reader.end = (reader.start = inPlace ? offset : 0) + kept;
      reader.missing = size;
    }
    const count = reader.missing < length - offset ? reader.missing : length - offset;
    if (reader.body !== chunk) copyBytes(reader.body, size - reader.missing, chunk, offset, offset + count);
    reader.missing -= count;
    offset += count;
  }
  reader.offset = offset;
  if (offset === length) reader.chunk = undefined;
  return reader.shift < 0 && reader.missing === 0 ? Reading.HasPacket : Reading.NeedsMore;
}
