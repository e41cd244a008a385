// fetch. fetch_pool.ts has its connections and the reading of bodies.
import { type Content, isSource, takeContent } from "./body";
import { admitNext, awaitRoom, type Exchange, fetchError, Stage, startBody, tryExchange } from "./fetch_pool";
import { fieldValue, hasField, withoutField } from "./headers";
import { beginWait, closeLink, waitForPeer, Waiting } from "./http_link";
import {
  asksToClose, expectBody, expectHead, framingField, hasBegunHead, isSending, lengthOfContent, malformed, sendHttp, tryHead,
  urlFromWire, withoutFraming,
} from "./http_wire";
import {
  forbidsBody, isRedirection, newResponseState, requestFrom, type RequestState, type ResponseState, urlWithoutUser, wrapResponse,
} from "./message";
import { networkError, socketSignal, WOULD_WAIT } from "./socket";
import { formatUrl, hostAndPort, originOf, type Url } from "./url_parse";
import { cut, isDigits, lowerCase, startsWith, throwUnsupported } from "./web_text";

const MAX_REDIRECTS = 20;
const MAX_HEAD_BYTES = 16384;
const MAX_INTERIM_RESPONSES = 16;
/** Any byte of a body starts the time-out afresh. */
const FULL_CREDIT = 1e9;

function isAmong(word: string, words: string): boolean {
  return $call(textIncludes, words, ` ${word} `);
}

function httpUrl(text: string, base: Url | undefined): Url {
  const url = urlWithoutUser(text, base);
  if (url.scheme !== "http" && url.scheme !== "https") throwAbout(JS_CLASS_TYPE_ERROR, "fetch supports http and https, not %", url.scheme);
  return url;
}

function requestHead({ method, fields }: RequestState, url: Url, content: Content, length: number): string {
  let head = `${method} ${url.path}${url.query} HTTP/1.1\r\nhost: ${hostAndPort(url)}\r\n`;
  if (fields !== "") head += withoutField(withoutField(withoutFraming(fields), "host"), "expect");
  if (asksToClose(fields)) head += "connection: close\r\n";
  if (!hasField(fields, "accept")) head += "accept: */*\r\n";
  if (!hasField(fields, "accept-encoding")) head += "accept-encoding: identity\r\n";
  if (!hasField(fields, "user-agent")) head += "user-agent: Kiln\r\n";
  return `${head}${content !== null || isAmong(method, " POST PUT PATCH ") ? framingField(length) : ""}\r\n`;
}

/** It runs beside the reading of the response, which may come first. */
async function sendRequest(exchange: Exchange, head: string, content: Content, length: number): Promise<void> {
  const link = exchange.link!;
  try {
    await sendHttp(link, head, content, length);
    // From here on, the time is the server's.
    if (exchange.stage === Stage.Asking) beginWait(link, Waiting.ToRead);
  } catch (error) {
    closeLink(link, error);
  }
}

/** Undefined for an interim response. */
function parseResponse(exchange: Exchange, request: RequestState, head: string): ResponseState | undefined {
  const link = exchange.link!;
  const end = spanText(head, 0, "\r");
  const code = cut(head, 9, 12);
  const isOld = startsWith(head, "HTTP/1.0 ");
  if ((!isOld && !startsWith(head, "HTTP/1.1 ")) || !isDigits(code) || +code < 100 || (end !== 12 && head[12] !== " ")) {
    throw malformed(link, "the status line is not that of HTTP/1.1");
  }
  const status = +code;
  if (status === 101) throw malformed(link, "the server switched to another protocol");
  if (status < 200) return undefined;
  const fields = cut(head, end + 2, -2);
  const response = newResponseState(status, cut(head, 13, end), fields);
  response.immutable = true;
  if (request.method !== "HEAD" && status !== 204 && status !== 304) expectBody(link, fields, isOld, Infinity);
  if (request.method !== "HEAD" && !forbidsBody(status)) response.body = exchange;
  exchange.reusable = !isOld && link.remaining !== Infinity && !asksToClose(fields) && !asksToClose(request.fields);
  link.credit = FULL_CREDIT;
  startBody(exchange);
  return response;
}

/** Sends one request, and gives the response once its head has come. */
async function askOnce(request: RequestState, url: Url, content: Content): Promise<ResponseState> {
  const length = lengthOfContent(content, request.fields);
  if (length !== +(fieldValue(request.fields, "content-length") ?? length) || (content === null && length > 0)) {
    throw new TypeError("the body's length is not its Content-Length");
  }
  for (let mayReuse = true; ; mayReuse = false) {
    let exchange;
    while ((exchange = tryExchange(url, request, mayReuse)) === undefined) await awaitRoom(request);
    const link = exchange.link!;
    let interim = 0;
    try {
      expectHead(link, MAX_HEAD_BYTES);
      link.credit = FULL_CREDIT;
      sendRequest(exchange, requestHead(request, url, content, length), content, length);
      for (;;) {
        // The head has one time-out in all, however it trickles in.
        if (!isSending(link)) link.credit = 0;
        const head = tryHead(link);
        if (head === 0) throw networkError("ECONNRESET", link.socket.name, "the connection closed before the response's header ended");
        if (head === WOULD_WAIT) {
          await (isSending(link) ? socketSignal() : waitForPeer(link, Waiting.ToRead));
          continue;
        }
        const response = parseResponse(exchange, request, head);
        if (response !== undefined) return response;
        if (++interim > MAX_INTERIM_RESPONSES) throw malformed(link, `more than ${MAX_INTERIM_RESPONSES} interim responses came`);
        expectHead(link, MAX_HEAD_BYTES);
      }
    } catch (error: Value) {
      closeLink(link, error);
      // The server may have closed an idle connection just as it was used. It may also have acted.
      const unanswered = exchange.reused && interim === 0 && !hasBegunHead(link) && error?.code === "ECONNRESET";
      if (!unanswered || isSource(content) || !isAmong(request.method, " GET HEAD OPTIONS PUT DELETE ")) throw error;
    }
  }
}

/** Leaves out each field whose name has one of the words in it. */
function withoutFieldsAbout(fields: string, words: string[]): string {
  let kept = "";
  for (let start = 0, end; start < fields.length; start = end) {
    const name = lowerCase(cut(fields, start, spanText(fields, start, ":")));
    let word = 0;
    while (word < words.length && !$call(textIncludes, name, words[word])) word++;
    end = spanText(fields, start, "\n") + 1;
    if (word === words.length) kept += cut(fields, start, end);
  }
  return kept;
}

/** Changes a request to follow a redirection, and gives its next URL. */
function redirectRequest(request: RequestState, url: Url, status: number, location: string): Url {
  const next = httpUrl(urlFromWire(location), url);
  if (status === 303 ? request.method !== "HEAD" : status < 303 && request.method === "POST") {
    request.method = "GET";
    request.body = null;
    request.fields = withoutFieldsAbout(request.fields, ["content-"]);
  } else if (isSource(request.body)) {
    throw new TypeError(`the server redirected with ${status}, and a streamed body cannot be sent again`);
  }
  if (originOf(next) !== originOf(url)) {
    // The standard names only Authorization, but services take their keys in headers of many names.
    request.fields = withoutFieldsAbout(request.fields, ["auth", "cookie", "credential", "key", "pass", "secret", "session", "signature", "token"]);
    request.tls &&= { ca: request.tls.ca };
  }
  return next;
}

export async function fetchResource(input: Value, init: Value = undefined): Promise<Value> {
  const request = requestFrom(input, init);
  let url = httpUrl(request.url, undefined);
  if (hasField(request.fields, "upgrade")) throwUnsupported("the header Upgrade");
  request.body = takeContent(request);
  let response: ResponseState | undefined;
  try {
    for (let redirects = 0; ; redirects++) {
      response = await askOnce(request, url, request.body);
      const { status, fields, body } = response;
      const location = isRedirection(status) && request.redirect !== "manual" ? fieldValue(fields, "location") : undefined;
      if (location === undefined) {
        const coding = body && !hasField(request.fields, "accept-encoding") && fieldValue(fields, "content-encoding");
        if (coding && lowerCase(coding) !== "identity") throwUnsupported(`decoding a body in ${coding}: set Accept-Encoding to get its bytes`);
        response.url = formatUrl(url);
        response.redirected = redirects > 0;
        return wrapResponse(response);
      }
      if (request.redirect === "error") throw new TypeError(`the server redirected with ${status}, and redirect is "error"`);
      if (redirects === MAX_REDIRECTS) throw new TypeError(`more than ${MAX_REDIRECTS} redirects`);
      url = redirectRequest(request, url, status, location);
      body?.cancel();
    }
  } catch (error) {
    // This request may have had its turn and made no use of it.
    admitNext();
    response?.body?.cancel(error);
    if (isSource(request.body)) request.body.cancel(error);
    throw fetchError(error, request.signal);
  }
}
