// The body of a Request or a Response.
import { getMethod } from "./abstract";
import { newBranded, stateOf } from "./branded";
import { isBufferOrView, sliceBytes, toUtf8 } from "./bytes";
import { constructFormData, constructSearchParams, formatForm, parseForm } from "./form";
import { constructHeaders, type FieldHolder, fieldValue, hasField } from "./headers";
import { constructHtml } from "./html";
import { requireSpareHeap } from "./http_server";
import { readUpload } from "./http_serving";
import { constructRequest, constructResponse } from "./message";
import { chooseBoundary, formatMultipart, parseMultipart } from "./multipart";
import { closeStream, discardStream, enqueueChunk, isStream, lockStream, readChunk, type Stream, streamFrom, streamOver, streamTee } from "./stream";
import { constructTextDecoder, decoderDecode } from "./text_codec";
import { cut, lowerCase, startsWith, throwUnsupported, toScalars } from "./web_text";

/** Text is sent as UTF-8. */
export type Piece = string | Uint8Array;

/** A body that comes in pieces. It is lighter than a ReadableStream, which is made only on demand. */
export interface Source {
  /** The next piece, or undefined at the end. One read at a time. */
  read(): Promise<Piece | undefined>;
  cancel(reason: Value): void;
}

export type Content = Piece | Source | null;

export interface Message extends FieldHolder {
  /** Content, or a ReadableStream. */
  body: Value;
  used: boolean;
  headers: Value;
}

export function isSource(content: Content): content is Source {
  return $classOf(content) === JS_CLASS_OBJECT;
}

function joinBytes(pieces: Uint8Array[], length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  for (let i = 0, offset = 0; i < pieces.length; i++) offset += putBytes(pieces[i], 0, bytes, offset);
  return bytes;
}

function copyOfBytes(bufferOrView: Value): Uint8Array {
  const bytes = bytesOf(bufferOrView);
  return sliceBytes(bytes, 0, validateTyped(bytes));
}

function isSpent(stream: Stream): boolean {
  return stream.disturbed || stream.reader !== undefined;
}

export function defaultType(message: Message, type: string): void {
  if (!hasField(message.fields, "content-type")) message.fields += `content-type: ${type}\r\n`;
}

/** Gives a message the body that a program passed, and its type unless it has one. */
export function setBody(message: Message, body: Value): void {
  const brand = $classOf(body) === JS_CLASS_BRANDED ? $field(body, 0) : undefined;
  if (isBufferOrView(body)) {
    message.body = copyOfBytes(body);
  } else if (isStream(body)) {
    if (isSpent($field(body, 1))) throw new TypeError("the stream is locked, or has been read");
    message.body = body;
  } else if (brand === constructSearchParams) {
    message.body = formatForm($field(body, 1).pairs);
    defaultType(message, "application/x-www-form-urlencoded;charset=UTF-8");
  } else if (brand === constructFormData) {
    const boundary = chooseBoundary($field(body, 1).pairs);
    message.body = formatMultipart($field(body, 1).pairs, boundary);
    defaultType(message, "multipart/form-data; boundary=" + boundary);
  } else if ($isObject(body) && getMethod(body, symbolAsyncIterator) !== undefined) {
    message.body = streamFrom(body);
  } else {
    message.body = $toString(body);
    defaultType(message, brand === constructHtml ? "text/html;charset=UTF-8" : "text/plain;charset=UTF-8");
  }
}

async function readFromStream(this: Value): Promise<Piece | undefined> {
  const { value, done } = await readChunk(this.stream);
  if (done || typeof value === "string") return value;
  if (isBufferOrView(value)) return bytesOf(value);
  if ($classOf(value) === JS_CLASS_BRANDED && $field(value, 0) === constructHtml) return $field(value, 1);
  throwAbout(JS_CLASS_TYPE_ERROR, "a chunk of a body is bytes or a string, and % is neither", value);
}

function cancelFromStream(this: Value, reason: Value): void {
  discardStream(this.stream, reason);
}

function requireUnused(message: Message): void {
  if (message.used || (isStream(message.body) && isSpent($field(message.body, 1)))) {
    throw new TypeError("the body has already been read, or is locked to a reader");
  }
}

/** Uses a message's body up. */
export function takeContent(message: Message): Content {
  const body = message.body;
  if (body === null) return null;
  requireUnused(message);
  message.used = true;
  if (isStream(body)) return { stream: lockStream(body).stream, read: readFromStream, cancel: cancelFromStream } as Source;
  message.body = "";
  return body;
}

async function pullFromSource(this: Source, stream: Stream): Promise<void> {
  const piece = await this.read();
  if (piece === undefined) closeStream(stream);
  else enqueueChunk(stream, typeof piece === "string" ? toUtf8(piece) : piece);
}

function pullWhole(this: Piece, stream: Stream): void {
  const bytes = typeof this === "string" ? toUtf8(this) : copyOfBytes(this);
  if (validateTyped(bytes) > 0) enqueueChunk(stream, bytes);
  closeStream(stream);
}

function streamOfBody(message: Message): Value {
  const body = message.body;
  if (body === null || isStream(body)) return body;
  message.body = isSource(body) ? streamOver(body, pullFromSource, body.cancel) : streamOver(body, pullWhole, undefined);
  if (message.used) lockStream(message.body);
  return message.body;
}

/** A copy of a message's state, with a body of its own. */
export function cloneMessage<T extends Message>(message: T): T {
  requireUnused(message);
  const copy = { ...message, headers: undefined };
  if (isSource(message.body) || isStream(message.body)) {
    const branches = $call(streamTee, streamOfBody(message));
    message.body = branches[0];
    copy.body = branches[1];
  }
  return copy;
}

// ---- What Request and Response share ----

function messageOf(instance: Value): Message {
  return stateOf(instance, $classOf(instance) === JS_CLASS_BRANDED && $field(instance, 0) === constructRequest ? constructRequest : constructResponse);
}

export function messageHeaders(this: Value): Value {
  const message = messageOf(this);
  return (message.headers ??= newBranded(constructHeaders, constructHeaders, message));
}

export function messageBody(this: Value): Value {
  return streamOfBody(messageOf(this));
}

export function messageBodyUsed(this: Value): boolean {
  const { used, body } = messageOf(this);
  return used || (isStream(body) && $field(body, 1).disturbed);
}

/** Reads a whole body, and gives what `finish` makes of it. Text is decoded as it comes, to save RAM. */
async function consumeBody(instance: Value, asText: boolean, finish: Value): Promise<Value> {
  const content = takeContent(messageOf(instance)) ?? "";
  let whole: Value = "";
  if (!isSource(content)) {
    if (!asText) whole = typeof content === "string" ? toUtf8(content) : copyOfBytes(content);
    else if (typeof content === "string") whole = toScalars(content[0] === "\ufeff" ? cut(content, 1) : content);
    else whole = $call(decoderDecode, new (constructTextDecoder as Value)(), content);
  } else {
    const decoder = asText && new (constructTextDecoder as Value)();
    const pieces: Uint8Array[] = [];
    let length = 0;
    try {
      for (let piece; (piece = await content.read()) !== undefined; ) {
        const bytes = typeof piece === "string" ? toUtf8(piece) : piece;
        if (asText) whole += $call(decoderDecode, decoder, bytes, { stream: true });
        else $append(pieces, bytes);
        length += validateTyped(bytes);
      }
      whole = asText ? whole + $call(decoderDecode, decoder) : joinBytes(pieces, length);
    } catch (error) {
      // The heap may be full.
      whole = pieces.length = 0;
      content.cancel(error);
      throw error;
    }
  }
  if (finish !== undefined) whole = finish(whole);
  // A form or JSON can take many times the size of its text.
  if (isSource(content) && content.read === readUpload) requireSpareHeap();
  return whole;
}

export function messageText(this: Value): Value {
  return consumeBody(this, true, undefined);
}

export function messageJson(this: Value): Value {
  return consumeBody(this, true, parseJson);
}

export function messageBytes(this: Value): Value {
  return consumeBody(this, false, undefined);
}

export function messageArrayBuffer(this: Value): Value {
  return consumeBody(this, false, bufferOfView);
}

export function messageFormData(this: Value): Value {
  return consumeBody(this, true, (text: string) => {
    const type = fieldValue(messageOf(this).fields, "content-type") ?? "";
    const isMultipart = startsWith(lowerCase(type), "multipart/form-data");
    if (!isMultipart && !startsWith(lowerCase(type), "application/x-www-form-urlencoded")) {
      throwAbout(JS_CLASS_TYPE_ERROR, "the content type % is not that of a form", type);
    }
    return newBranded(constructFormData, constructFormData, { pairs: isMultipart ? parseMultipart(text, type) : parseForm(text), changed: false });
  });
}

export async function messageBlob(): Promise<never> {
  throwUnsupported("Blob: use bytes() or arrayBuffer()");
}
