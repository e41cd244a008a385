// Reads and writes HTTP/1.1 messages (RFC 9112), for fetch and for the server.
//
// A message that is malformed throws EPROTO, and one that is too long EMSGSIZE. The caller closes the link.
import { type Content, isSource, type Piece } from "./body";
import { fromUtf8, sliceBytes, writeUtf8 } from "./bytes";
import { fieldValue, withoutField } from "./headers";
import { type Link, noteProgress, waitForPeer, Waiting } from "./http_link";
import { networkError, tryTake, tryWrite, WOULD_WAIT } from "./socket";
import { isDigits, lowerCase, toHexadecimal } from "./web_text";

export const CHUNKED = -1;

export function malformed(link: Link, cause: string): Error {
  return networkError("EPROTO", link.socket.name, cause);
}

// ---- Reading ----

/** Gives the link's input, WOULD_WAIT, or 0 at the end of the stream. */
export function tryInput(link: Link): Uint8Array | 0 | typeof WOULD_WAIT {
  if (link.input !== undefined) return link.input;
  const input = tryTake(link.socket, link.pieceSize);
  if (typeof input === "number") return input;
  noteProgress(link, Waiting.ToRead, validateTyped(input));
  link.parser[KN_HTTP_POSITION] = 0;
  return (link.input = input);
}

function startParser({ parser }: Link, state: number, room: number): void {
  parser[KN_HTTP_STATE] = state;
  parser[KN_HTTP_ROOM] = room;
  parser[KN_HTTP_CHUNK] = 0;
}

/** Runs the parser over the input, and gives how much data it found. */
function scanInput(link: Link, input: Uint8Array, what: string): number {
  const count = scanHttp(link.parser, input);
  const state = link.parser[KN_HTTP_STATE];
  if (state === KN_HTTP_MALFORMED) throw malformed(link, what + " is not valid HTTP");
  if (state === KN_HTTP_TOO_LONG) throw networkError("EMSGSIZE", link.socket.name, what + " is too long");
  return count;
}

function dropParsedInput(link: Link, input: Uint8Array): void {
  if (link.parser[KN_HTTP_POSITION] === validateTyped(input)) link.input = undefined;
}

export function expectHead(link: Link, limit: number): void {
  startParser(link, KN_HTTP_HEAD, limit < 0x3fffffff ? limit : 0x3fffffff);
  link.debt = 0;
}

export function hasBegunHead(link: Link): boolean {
  return link.parser[KN_HTTP_STATE] !== KN_HTTP_HEAD;
}

/** Gives a start line and fields with the blank line after them, WOULD_WAIT, or 0 if the stream ends first. */
export function tryHead(link: Link): string | 0 | typeof WOULD_WAIT {
  for (;;) {
    const input = tryInput(link);
    if (typeof input === "number") return input;
    let start = link.parser[KN_HTTP_POSITION];
    scanInput(link, input, "the header");
    const end = link.parser[KN_HTTP_POSITION];
    if (link.head === "") while (start < end && input[start] < 32) start++;
    const head = link.head + latin1Text(input, start, end);
    dropParsedInput(link, input);
    const done = link.parser[KN_HTTP_STATE] === KN_HTTP_DONE;
    link.head = done ? "" : head;
    if (done) return head;
  }
}

/** A URL's bytes beyond ASCII are UTF-8, though the rest of a head is Latin-1. */
export function urlFromWire(text: string): string {
  if (spanText(text, 0, "", 0, 127) === text.length) return text;
  const bytes = new Uint8Array(text.length);
  return fromUtf8(bytes, 0, putBytes(text, 0, bytes, 0), false)!;
}

function isLength(text: string): boolean {
  return isDigits(text) && text.length <= 15;
}

/** Finds how the body is framed, and refuses whatever two readers could take differently. */
export function expectBody(link: Link, fields: string, isOld: boolean, unstated: number): void {
  const length = fieldValue(fields, "content-length");
  const coding = fieldValue(fields, "transfer-encoding");
  if (coding !== undefined) {
    if (length !== undefined || isOld) throw malformed(link, "Transfer-Encoding came with Content-Length, or in HTTP/1.0");
    if (lowerCase(coding) !== "chunked") throw malformed(link, "the only transfer coding that Kiln supports is chunked");
    startParser(link, KN_HTTP_SIZE_START, KN_HTTP_MAX_FRAMING);
  } else if (length !== undefined && !isLength(length)) {
    throw malformed(link, "Content-Length is not one valid number");
  }
  link.remaining = coding !== undefined ? CHUNKED : length === undefined ? unstated : +length;
}

export function asksToClose(fields: string): boolean {
  const options = fieldValue(fields, "connection");
  return options !== undefined && $call(textIncludes, lowerCase(options), "close");
}

/** Gives a piece of the body, WOULD_WAIT, or undefined at its end. */
export function tryBody(link: Link): Uint8Array | undefined | typeof WOULD_WAIT {
  while (link.remaining !== 0) {
    const input = tryInput(link);
    if (input === WOULD_WAIT) return input;
    if (input === 0) {
      if (link.remaining !== Infinity) throw networkError("ECONNRESET", link.socket.name, "the connection closed before the end of the body");
      link.remaining = 0;
      break;
    }
    const start = link.parser[KN_HTTP_POSITION];
    const size = validateTyped(input);
    let count = size - start;
    if (link.remaining === CHUNKED) {
      count = scanInput(link, input, "a chunk's size or the trailer");
      if (link.parser[KN_HTTP_STATE] === KN_HTTP_DONE) link.remaining = 0;
    } else {
      if (count > link.remaining) count = link.remaining;
      link.remaining -= count;
      link.parser[KN_HTTP_POSITION] = start + count;
    }
    dropParsedInput(link, input);
    if (count === size) return input;
    if (count > 0) return sliceBytes(input, start, start + count);
  }
  return undefined;
}

// ---- Writing ----

/** A program's fields, without those that frame a message or manage its connection. */
export function withoutFraming(fields: string): string {
  fields = withoutField(withoutField(fields, "content-length"), "transfer-encoding");
  return withoutField(withoutField(fields, "connection"), "keep-alive");
}

export function sizeOfPiece(piece: Piece): number {
  if (typeof piece !== "string") return validateTyped(piece);
  return spanText(piece, 0, "", 0, 127) === piece.length ? piece.length : writeUtf8(piece, undefined, 0).written;
}

/** The length of a body: its own, or for one that comes in pieces what the fields say, or else CHUNKED. */
export function lengthOfContent(content: Content, fields: string): number {
  if (content !== null && !isSource(content)) return sizeOfPiece(content);
  const stated = fieldValue(fields, "content-length");
  if (stated !== undefined && !isLength(stated)) throwAbout(JS_CLASS_TYPE_ERROR, "% is not a valid Content-Length", stated);
  return stated !== undefined ? +stated : content === null ? 0 : CHUNKED;
}

export function framingField(length: number): string {
  return length === CHUNKED ? "transfer-encoding: chunked\r\n" : `content-length: ${length}\r\n`;
}

/**
 * Sends a piece of `size` bytes between two Latin-1 texts, through a buffer of a bounded size. So a
 * small message takes one write, and a large page in flash is never whole in the heap.
 */
export async function sendPiece(link: Link, before: string, piece: Piece, size: number, after: string): Promise<void> {
  const total = before.length + size + after.length;
  const room = total < link.pieceSize ? total : link.pieceSize;
  const buffer = new Uint8Array(room);
  const encodes = typeof piece === "string" && size !== piece.length;
  link.writing = true;
  for (let sent = 0, encoded = 0; sent < total; ) {
    let filled = putBytes(before, sent, buffer, 0);
    if (encodes) {
      for (let step; (step = encodeUtf8Step(piece, encoded, buffer, filled)) !== 0; filled += step & 0xffff) encoded += step >> 16;
    } else if (filled < room) {
      filled += putBytes(piece, sent + filled - before.length, buffer, filled);
    }
    if (sent + filled >= total - after.length) filled += putBytes(after, sent + filled - (total - after.length), buffer, filled);
    if (filled === 0) throw new TypeError("the body's buffer was detached while it was being sent");
    for (let start = 0, count; start < filled; start += count) {
      while ((count = tryWrite(link.socket, buffer, start, filled)) === WOULD_WAIT) await waitForPeer(link, Waiting.ToWrite);
      noteProgress(link, Waiting.ToWrite, count);
    }
    sent += filled;
  }
  link.writing = false;
}

export function isSending(link: Link): boolean {
  return link.writing || link.outgoing !== undefined;
}

async function sendPieces(link: Link, head: string, length: number): Promise<void> {
  const source = link.outgoing!;
  await sendPiece(link, head, "", 0, "");
  for (let piece; (piece = await source.read()) !== undefined; piece = undefined) {
    const size = sizeOfPiece(piece);
    if (size === 0) continue;
    if (length === CHUNKED) await sendPiece(link, toHexadecimal(size) + "\r\n", piece, size, "\r\n");
    else if ((length -= size) >= 0) await sendPiece(link, "", piece, size, "");
    else throw new TypeError("the body is longer than its Content-Length");
  }
  link.outgoing = undefined;
  if (length === CHUNKED) await sendPiece(link, "0\r\n\r\n", "", 0, "");
  else if (length > 0 && length < Infinity) throw new TypeError("the body is shorter than its Content-Length");
}

/** The next piece is asked for only when the last has been sent. A length of Infinity means no framing. */
export function sendHttp(link: Link, head: string, content: Content, length: number): Promise<void> {
  if (!isSource(content)) return sendPiece(link, head, content ?? "", content === null ? 0 : length, "");
  link.outgoing = content;
  return sendPieces(link, head, length);
}
