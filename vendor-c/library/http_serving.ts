// Answers the requests of one of the server's connections.
import { abortSignal, newSignal } from "./abort";
import { type Content, isSource, type Source, takeContent } from "./body";
import { newBranded } from "./branded";
import { fieldValue, hasField, isToken } from "./headers";
import { CHECK_PERIOD, closeLink, type Link, openLink, pause, waitForPeer, Waiting } from "./http_link";
import { CONNECTION_BYTES, forgetClient, reportError, requireSpareHeap, type Server, UNWINDING_JOBS } from "./http_server";
import {
  asksToClose, CHUNKED, expectBody, expectHead, framingField, lengthOfContent, sendHttp, sendPiece, tryBody, tryHead, tryInput,
  urlFromWire, withoutFraming,
} from "./http_wire";
import { constructRequest, constructResponse, newRequestState, newResponseState, type RequestState, type ResponseState } from "./message";
import { closeSocket, endSocket, networkError, type Socket, socketAddress, socketSignal, WOULD_WAIT } from "./socket";
import { formatUrl, hostAndPort, isPlainTarget, parseUrl } from "./url_parse";
import { cut, lowerCase, startsWith } from "./web_text";

/** A client must move 250 bytes a second. */
const CREDIT = 4;
const READER_CHECK_PERIOD = 10;

/** A request in progress. It is its link's task, and the source of the request's body. */
interface Serving extends Source {
  /** Undefined once it has been answered. */
  link: Link | undefined;
  request: RequestState;
  isOld: boolean;
  keepsAlive: boolean;
  /** Whether the client waits for 100 Continue, and the response has not begun. */
  expects: boolean;
  reading: boolean;
  /** How many more bytes the body may have. */
  allowance: number;
  /** The status for a request that is at fault, or 0. */
  refusal: number;
}

function reasonPhrase(status: number): string {
  if (status === 200) return "OK";
  const phrases =
    "201Created|202Accepted|204No Content|206Partial Content|301Moved Permanently|302Found|303See Other|304Not Modified|" +
    "307Temporary Redirect|308Permanent Redirect|400Bad Request|401Unauthorized|403Forbidden|404Not Found|405Method Not Allowed|" +
    "409Conflict|413Content Too Large|415Unsupported Media Type|417Expectation Failed|422Unprocessable Content|429Too Many Requests|" +
    "431Request Header Fields Too Large|500Internal Server Error|502Bad Gateway|503Service Unavailable|505HTTP Version Not Supported";
  const start = $call(textIndexOf, phrases, $toString(status));
  return start < 0 ? "" : cut(phrases, start + 3, spanText(phrases, start, "|"));
}

function plainResponse(status: number): ResponseState {
  const response = newResponseState(status, "", "content-type: text/plain\r\n");
  response.body = reasonPhrase(status) + "\n";
  return response;
}

// ---- The request ----

function statusOfFault(error: Value): number {
  return $classOf(error) === JS_CLASS_INTERNAL_ERROR ? 503 : 400;
}

function tryUpload(serving: Serving, link: Link): Uint8Array | undefined | typeof WOULD_WAIT {
  try {
    const piece = serving.refusal === 0 && tryBody(link);
    if (piece === false || (typeof piece === "object" && (serving.allowance -= validateTyped(piece)) < 0)) {
      throw networkError("EMSGSIZE", link.socket.name, `the request's body is not valid, or is over the limit of ${link.owner.maxBodyBytes} bytes`);
    }
    requireSpareHeap();
    return piece;
  } catch (error) {
    serving.refusal ||= serving.allowance < 0 ? 413 : statusOfFault(error);
    throw error;
  }
}

export async function readUpload(this: Serving): Promise<Uint8Array | undefined> {
  this.reading = true;
  try {
    if (this.expects && this.link) {
      this.expects = false;
      await sendPiece(this.link, "HTTP/1.1 100 Continue\r\n\r\n", "", 0, "");
    }
    for (let link; (link = this.link) !== undefined; await waitForPeer(link, Waiting.ToRead)) {
      const piece = tryUpload(this, link);
      if (piece !== WOULD_WAIT) return piece;
    }
    throw new TypeError("the request's body was dropped, because its response has been sent");
  } finally {
    this.reading = false;
  }
}

/** What is left of the body is skipped after the response. */
function cancelUpload(): void {}

/** False if the target or the Host is not valid. */
function setUrl(server: Server, request: RequestState, target: string, host: string | undefined): boolean {
  if (host === undefined || spanText(target, 0, "", 33, 255) < target.length) return false;
  // Most URLs are already as the parser would write them.
  if (host === server.knownHost && target[0] === "/" && isPlainTarget(target)) {
    request.url = `http://${host}${target}`;
    return true;
  }
  const home = spanText(host, 0, "/?#@\\%", 33, 126) === host.length && parseUrl("http://" + host, undefined);
  if (!home) return false;
  server.knownHost = hostAndPort(home);
  const url = parseUrl(urlFromWire(target[0] === "/" ? `http://${host}${target}` : target), undefined);
  if (url?.scheme !== "http" || url.username !== "" || url.password !== "") return false;
  request.url = formatUrl(url);
  return true;
}

/** Gives the status of a refusal, or 0. */
function parseRequest(serving: Serving, link: Link, head: string): number {
  const server: Server = link.owner;
  const { request } = serving;
  const end = spanText(head, 0, "\r");
  const space = spanText(head, 0, " \r");
  const version = cut(head, end - 9, end);
  if (space > end - 11 || !startsWith(version, " HTTP/") || !isToken((request.method = cut(head, 0, space)))) return 400;
  const isOld = (serving.isOld = version === " HTTP/1.0");
  if (!isOld && version !== " HTTP/1.1") return 505;
  const fields = (request.fields = cut(head, end + 2, -2));
  if (!setUrl(server, request, cut(head, space + 1, end - 9), fieldValue(fields, "host") ?? (isOld ? "localhost" : undefined))) return 400;
  expectBody(link, fields, isOld, 0);
  if (link.remaining > server.maxBodyBytes) return 413;
  const expectation = isOld ? undefined : fieldValue(fields, "expect");
  if (expectation !== undefined && lowerCase(expectation) !== "100-continue") return 417;
  serving.expects = expectation !== undefined && link.remaining !== 0;
  serving.keepsAlive = !isOld && !asksToClose(fields);
  if (link.remaining !== 0 && request.method !== "GET" && request.method !== "HEAD") request.body = serving;
  return 0;
}

/** Gives the next request, which may be one to refuse; WOULD_WAIT; or 0 at the end of the stream. */
function tryRequest(link: Link): Serving | 0 | typeof WOULD_WAIT {
  let head;
  let refusal = 0;
  try {
    if ((head = tryHead(link)) === WOULD_WAIT && link.head !== "") requireSpareHeap();
    if (typeof head === "number") return head;
  } catch (error: Value) {
    if (link.socket.index < 0) throw error;
    link.head = "";
    head = undefined;
    refusal = error.code === "EMSGSIZE" ? 431 : statusOfFault(error);
  }
  const serving: Serving = {
    link, request: newRequestState("", "", ""), isOld: false, keepsAlive: false, expects: false, reading: false,
    allowance: link.owner.maxBodyBytes, refusal, read: readUpload, cancel: cancelUpload,
  };
  try {
    if (head !== undefined) serving.refusal = parseRequest(serving, link, head as string);
    head = undefined;
    requireSpareHeap();
  } catch (error) {
    serving.request.url = serving.request.fields = "";
    serving.refusal ||= statusOfFault(error);
  }
  return serving;
}

// ---- The response ----

function stateOfResponse(result: Value): ResponseState {
  if ($classOf(result) !== JS_CLASS_BRANDED || $field(result, 0) !== constructResponse || $field(result, 1).status === 0) {
    throwAbout(JS_CLASS_TYPE_ERROR, "the handler must give a Response to send, not %", result);
  }
  return $field(result, 1);
}

/** If it throws, and does not only reject, nothing has been sent. */
function sendResponse(serving: Serving, link: Link, response: ResponseState): Promise<void> {
  const server: Server = link.owner;
  const { status, fields } = response;
  let content: Content = takeContent(response);
  const isHead = serving.request.method === "HEAD";
  let length = content === null && !isHead ? 0 : lengthOfContent(content, fields);
  let head = `HTTP/1.1 ${status} ${response.statusText || reasonPhrase(status)}\r\n${withoutFraming(fields)}`;
  if (length === CHUNKED && serving.isOld) length = Infinity;
  else if (status !== 204 && status !== 304) head += framingField(length);
  // A browser must not take bytes of no stated type for a page.
  if (content !== null && !hasField(fields, "content-type")) head += "x-content-type-options: nosniff\r\n";
  if (serving.expects && isSource(content) && !isHead) {
    // The stream may be about to read the request.
    head = "HTTP/1.1 100 Continue\r\n\r\n" + head;
  } else if (serving.expects) {
    serving.keepsAlive = false;
  }
  serving.expects = false;
  if (serving.refusal !== 0 || server.crowded || server.closing || asksToClose(fields)) serving.keepsAlive = false;
  if (isHead || link.timer === undefined) {
    if (isSource(content)) content.cancel(link.socket.error);
    content = null;
  }
  return sendHttp(link, head + (serving.keepsAlive ? "\r\n" : "connection: close\r\n\r\n"), content, length);
}

/** Lets a read of the body that is under way finish, and skips the rest. */
async function finishUpload(serving: Serving, link: Link): Promise<void> {
  while (serving.reading) await pause(READER_CHECK_PERIOD, newPromise());
  serving.link = undefined;
  try {
    for (let piece; serving.keepsAlive && (piece = tryUpload(serving, link)) !== undefined; ) {
      if (piece === WOULD_WAIT) await waitForPeer(link, Waiting.ToRead);
    }
  } catch {
    serving.keepsAlive = false;
  }
}

/** To close with input unread would reset the connection, and the client might lose the response. */
async function linger(link: Link): Promise<void> {
  link.credit = 0;
  await endSocket(link.socket);
  for (let input; (input = tryInput(link)) !== 0; link.input = undefined) {
    if (input === WOULD_WAIT) await waitForPeer(link, Waiting.ToRead);
  }
}

// ---- The connection ----

/** Notices a client that has left while the handler or its stream takes its time. */
function checkQuietClient(this: Link, milliseconds: number): void {
  if (milliseconds >= CHECK_PERIOD && this.remaining === 0 && tryInput(this) === 0) closeLink(this);
}

function clientClosed(this: Link): void {
  forgetClient(this.owner, this);
  try {
    if (this.task !== undefined) abortSignal((this.task.request.signal ??= newSignal()), undefined);
  } catch (error) {
    // The heap is full.
    reportError(this.owner, error);
  }
}

/** An error that is the client's doing is not reported. */
function reportOwnFault(serving: Serving, link: Link, error: Value): void {
  if (serving.refusal === 0 && link.socket.index >= 0) reportError(link.owner, error);
}

async function answer(serving: Serving, link: Link, client: Value): Promise<void> {
  const server: Server = link.owner;
  let response;
  let sending;
  try {
    if (serving.refusal === 0) {
      const result = $call(server.handler, undefined, newBranded(constructRequest, constructRequest, serving.request), client);
      response = stateOfResponse($classOf(result) === JS_CLASS_BRANDED ? result : await result);
    }
  } catch (error) {
    reportOwnFault(serving, link, error);
  }
  // A 100 Continue may be on its way.
  while (link.writing && link.socket.index >= 0) await socketSignal();
  try {
    if (response) sending = sendResponse(serving, link, response);
  } catch (error) {
    reportOwnFault(serving, link, error);
  }
  try {
    await (sending ?? sendResponse(serving, link, plainResponse(serving.refusal || 500)));
  } catch (error) {
    reportOwnFault(serving, link, error);
    throw error;
  }
}

export async function serveClient(server: Server, socket: Socket): Promise<void> {
  let link: Link | undefined;
  try {
    link = openLink(socket, server.timeout, server, checkQuietClient, clientClosed);
    $append(server.links, link);
    link.credit = CREDIT;
    const client = { address: socketAddress(socket, true)[0] };
    for (let serving; server.closing === undefined; serving = undefined) {
      expectHead(link, server.maxHeaderBytes);
      while ((serving = tryRequest(link)) === WOULD_WAIT) await waitForPeer(link, Waiting.ToRead);
      if (serving === 0) break;
      link.task = serving;
      link.debt = 0;
      await answer(serving, link, client);
      if (link.remaining !== 0) await finishUpload(serving, link);
      link.task = serving.link = undefined;
      if (serving.keepsAlive) continue;
      if (serving.refusal !== 0 || link.remaining !== 0 || link.input !== undefined) await linger(link);
      break;
    }
    closeLink(link);
  } catch (error) {
    // Even a call takes heap, and an await does not.
    for (let i = 0; i < UNWINDING_JOBS && !hasHeapRoom(CONNECTION_BYTES); i++) await undefined;
    if (link !== undefined) closeLink(link, error);
    else closeSocket(socket);
  }
}
