// Request and Response. body.ts has what they share.
import { requireObject } from "./abstract";
import { cloneMessage, defaultType, type Message, setBody, takeContent } from "./body";
import { newBranded, stateOf } from "./branded";
import { newSignal, signalState } from "./abort";
import { fieldsFrom, isToken } from "./headers";
import { checkTlsOptions, type TlsOptions } from "./socket";
import { formatUrl, requireUrl, type Url, withoutLineBreaks, withSlashes } from "./url_parse";
import { throwUnsupported } from "./web_text";

const DEFAULT_TIMEOUT = 30000;

export interface RequestState extends Message {
  method: string;
  url: string;
  redirect: string;
  signal: Value;
  timeout: number;
  tls: TlsOptions | undefined;
}

export interface ResponseState extends Message {
  status: number;
  statusText: string;
  url: string;
  redirected: boolean;
}

/** A limit in a program's options. Infinity is none. */
export function limitOption(value: Value, name: string, absent: number): number {
  if (value === undefined) return absent;
  if (typeof value !== "number" || !(value >= 1)) throwAbout(JS_CLASS_RANGE_ERROR, name + " must be a number from 1 up, not %", value);
  return value;
}

// ---- Request ----

export function newRequestState(method: string, url: string, fields: string): RequestState {
  return {
    fields, immutable: false, body: null, used: false, headers: undefined,
    method, url, redirect: "follow", signal: undefined, timeout: DEFAULT_TIMEOUT, tls: undefined,
  };
}

function checkedMethod(value: Value): string {
  const method = $toString(value);
  const upper = $call(originalToUpperCase, method);
  if (!isToken(method) || upper === "CONNECT" || upper === "TRACE" || upper === "TRACK") {
    throwAbout(JS_CLASS_TYPE_ERROR, "% is not a method that a request can have", method);
  }
  return $call(textIncludes, " DELETE GET HEAD OPTIONS POST PUT ", ` ${upper} `) ? upper : method;
}

/** The state for the arguments of fetch or Request. Its URL has yet to be checked. */
export function requestFrom(input: Value, init: Value): RequestState {
  const model: RequestState | undefined = $classOf(input) === JS_CLASS_BRANDED && $field(input, 0) === constructRequest ? $field(input, 1) : undefined;
  const request = model ? { ...model, immutable: false, body: null, used: false, headers: undefined } : newRequestState("GET", $toString(input), "");
  let body;
  if (init !== undefined && init !== null) {
    const { method, headers, redirect, signal, ca, tls } = requireObject(init);
    if (method !== undefined) request.method = checkedMethod(method);
    if (headers !== undefined) request.fields = fieldsFrom(headers);
    if (redirect !== undefined) {
      if (redirect !== "follow" && redirect !== "error" && redirect !== "manual") {
        throwAbout(JS_CLASS_TYPE_ERROR, 'redirect is "follow", "error" or "manual", not %', redirect);
      }
      request.redirect = redirect;
    }
    if (signal !== undefined) request.signal = signal === null ? undefined : signalState(signal) && signal;
    if (tls !== undefined) request.tls = checkTlsOptions(tls);
    if (ca !== undefined) request.tls = checkTlsOptions({ ...request.tls, ca });
    if (init.integrity) throwUnsupported("the option integrity");
    request.timeout = limitOption(init.timeout, "timeout", request.timeout);
    body = init.body ?? undefined;
  }
  if ((body !== undefined || (model && model.body !== null)) && (request.method === "GET" || request.method === "HEAD")) {
    throw new TypeError(`a ${request.method} request cannot have a body`);
  }
  if (body !== undefined) setBody(request, body);
  else if (model) request.body = takeContent(model);
  return request;
}

export function urlWithoutUser(text: string, base: Url | undefined): Url {
  const url = requireUrl(text, base);
  if (url.username !== "" || url.password !== "") throw new TypeError("the URL has a user name or password: send an Authorization header instead");
  return url;
}

export function constructRequest(input: Value, init: Value = undefined): Value {
  const request = requestFrom(input, init);
  const url = urlWithoutUser(request.url, undefined);
  request.url = formatUrl(url) + url.fragment;
  return newBranded(new.target, constructRequest, request);
}

function requestOf(instance: Value): RequestState {
  return stateOf(instance, constructRequest);
}

export function requestMethod(this: Value): string {
  return requestOf(this).method;
}

export function requestUrl(this: Value): string {
  return requestOf(this).url;
}

export function requestRedirect(this: Value): string {
  return requestOf(this).redirect;
}

export function requestSignal(this: Value): Value {
  return (requestOf(this).signal ??= newSignal());
}

export function requestClone(this: Value): Value {
  return newBranded(constructRequest, constructRequest, cloneMessage(requestOf(this)));
}

// ---- Response ----

export function newResponseState(status: number, statusText: string, fields: string): ResponseState {
  return { fields, immutable: false, body: null, used: false, headers: undefined, status, statusText, url: "", redirected: false };
}

export function wrapResponse(response: ResponseState): Value {
  return newBranded(constructResponse, constructResponse, response);
}

export function forbidsBody(status: number): boolean {
  return status === 204 || status === 205 || status === 304;
}

export function isRedirection(status: number): boolean {
  return (status >= 301 && status <= 303) || status === 307 || status === 308;
}

function responseFrom(hasBody: boolean, init: Value): ResponseState {
  if (init === undefined || init === null) return newResponseState(200, "", "");
  const { status: given = 200, statusText = "", headers } = requireObject(init);
  const status = given & 0xffff;
  const text = $toString(statusText);
  if (status < 200 || status > 599) throwAbout(JS_CLASS_RANGE_ERROR, "a status is from 200 to 599, not %", given);
  if (spanText($call(textReplaceAll, text, "\t", " "), 0, "\x7f", 32, 255) < text.length) {
    throwAbout(JS_CLASS_TYPE_ERROR, "% is not a valid statusText", text);
  }
  if (hasBody && forbidsBody(status)) throwAbout(JS_CLASS_TYPE_ERROR, "a response with the status % cannot have a body", status);
  return newResponseState(status, text, fieldsFrom(headers));
}

export function constructResponse(body: Value = null, init: Value = undefined): Value {
  const response = responseFrom(body !== null, init);
  if (body !== null) setBody(response, body);
  return newBranded(new.target, constructResponse, response);
}

export function responseOfJson(data: Value, init: Value = undefined): Value {
  const response = responseFrom(true, init);
  response.body = originalStringify(data);
  if (response.body === undefined) throwAbout(JS_CLASS_TYPE_ERROR, "% cannot be written as JSON", data);
  defaultType(response, "application/json");
  return wrapResponse(response);
}

export function responseOfRedirect(location: Value, status: Value = 302): Value {
  const text = $toString(location);
  // There is no document for a path to be relative to, so it is left for the client to resolve.
  const isPath = text[0] === "/";
  const url = requireUrl(text, isPath ? requireUrl("http://host", undefined) : undefined);
  if (isPath && (withSlashes(url, withoutLineBreaks(text))[1] === "/" || url.path[1] === "/")) throw new TypeError("Invalid URL: this path would lead to another host");
  if (!isRedirection((status &= 0xffff))) throwAbout(JS_CLASS_RANGE_ERROR, "% is not the status of a redirection", status);
  const response = newResponseState(status, "", `location: ${isPath ? url.path + url.query : formatUrl(url)}${url.fragment}\r\n`);
  response.immutable = true;
  return wrapResponse(response);
}

export function responseOfError(): Value {
  const response = newResponseState(0, "", "");
  response.immutable = true;
  return wrapResponse(response);
}

export function responseOf(instance: Value): ResponseState {
  return stateOf(instance, constructResponse);
}

export function responseType(this: Value): string {
  const { status, url } = responseOf(this);
  return status === 0 ? "error" : url === "" ? "default" : "basic";
}

export function responseUrl(this: Value): string {
  return responseOf(this).url;
}

export function responseRedirected(this: Value): boolean {
  return responseOf(this).redirected;
}

export function responseStatus(this: Value): number {
  return responseOf(this).status;
}

export function responseOk(this: Value): boolean {
  const status = responseOf(this).status;
  return status >= 200 && status < 300;
}

export function responseStatusText(this: Value): string {
  return responseOf(this).statusText;
}

export function responseClone(this: Value): Value {
  return wrapResponse(cloneMessage(responseOf(this)));
}
