// URL.
import { newBranded, stateOf } from "./branded";
import { constructSearchParams, type Form, formatForm, parseForm } from "./form";
import {
  endOfHost, ESCAPED_IN_FRAGMENT, ESCAPED_IN_USER, formatUrl, hasOpaquePath, hostAndPort, isSpecial, leadingScheme, originOf,
  parseUrl, requireUrl, setHost, setPath, setPort, setQuery, type Url, withoutLineBreaks, withSlashes,
} from "./url_parse";
import { cut, percentEncode } from "./web_text";

interface UrlState {
  url: Url;
  /** Its URLSearchParams, once a program has asked for that. */
  params: Value;
}

export function constructUrl(text: Value, base?: Value): Value {
  const url = requireUrl($toString(text), base === undefined ? base : requireUrl($toString(base), undefined));
  return newBranded(new.target, constructUrl, { url, params: undefined });
}

export function urlParse(text: Value, base?: Value): Value {
  text = $toString(text);
  if (base !== undefined) base = $toString(base);
  try {
    return new (constructUrl as Value)(text, base);
  } catch (error: Value) {
    if (error.code !== "ERR_INVALID_URL") throw error;
    return null;
  }
}

export function urlCanParse(text: Value, base?: Value): boolean {
  return urlParse(text, base) !== null;
}

/** Changes to searchParams reach the query here, so that a run of them takes linear time. */
function partsOf(instance: Value): Url {
  const { url, params }: UrlState = stateOf(instance, constructUrl);
  const form: Form | undefined = params && $field(params, 1);
  if (form?.changed) {
    const query = formatForm(form.pairs);
    url.query = query && "?" + query;
    form.changed = false;
    trimOpaquePath(url);
  }
  return url;
}

/** Spaces at the very end would be lost when the URL is next parsed. */
function trimOpaquePath(url: Url): void {
  if (!hasOpaquePath(url) || url.query !== "" || url.fragment !== "") return;
  let end = url.path.length;
  while (url.path[end - 1] === " ") end--;
  url.path = cut(url.path, 0, end);
}

function refreshParams({ url, params }: UrlState): void {
  if (params === undefined) return;
  const form: Form = $field(params, 1);
  form.pairs = parseForm(cut(url.query, 1));
  form.changed = false;
}

function cleanText(value: Value): string {
  return withoutLineBreaks($toString(value));
}

function takesUserAndPort(url: Url): boolean {
  return !!url.host && url.scheme !== "file";
}

function hasUserOrPort(url: Url): boolean {
  return url.username !== "" || url.password !== "" || url.port !== "";
}

export function urlHref(this: Value): string {
  const url = partsOf(this);
  return formatUrl(url) + url.fragment;
}

export function urlToString(this: Value): string {
  return $call(urlHref, this);
}

export function urlToJson(this: Value): string {
  return $call(urlHref, this);
}

export function urlSetHref(this: Value, value: Value): void {
  const state: UrlState = stateOf(this, constructUrl);
  state.url = requireUrl($toString(value), undefined);
  refreshParams(state);
}

export function urlOrigin(this: Value): string {
  const url = partsOf(this);
  const inner = url.scheme === "blob" ? parseUrl(url.path, undefined) : undefined;
  return originOf(inner?.scheme === "http" || inner?.scheme === "https" ? inner : url);
}

export function urlProtocol(this: Value): string {
  return partsOf(this).scheme + ":";
}

export function urlSetProtocol(this: Value, value: Value): void {
  const url = partsOf(this);
  const scheme = leadingScheme(cleanText(value) + ":");
  if (scheme === "" || isSpecial({ scheme } as Url) !== isSpecial(url)) return;
  if (scheme === "file" ? hasUserOrPort(url) : url.scheme === "file" && url.host === "") return;
  url.scheme = scheme;
  setPort(url, url.port);
}

export function urlUsername(this: Value): string {
  return partsOf(this).username;
}

export function urlSetUsername(this: Value, value: Value): void {
  const url = partsOf(this);
  if (takesUserAndPort(url)) url.username = percentEncode($toString(value), ESCAPED_IN_USER);
}

export function urlPassword(this: Value): string {
  return partsOf(this).password;
}

export function urlSetPassword(this: Value, value: Value): void {
  const url = partsOf(this);
  if (takesUserAndPort(url)) url.password = percentEncode($toString(value), ESCAPED_IN_USER);
}

/** A setter takes the digits that the text starts with. */
function changePort(url: Url, text: string): void {
  const digits = cut(text, 0, spanText(text, 0, "", 48, 57));
  if (digits !== "") setPort(url, digits);
}

function changeHost(url: Url, value: Value, withPort: boolean): void {
  let text = withSlashes(url, cleanText(value));
  text = cut(text, 0, spanText(text, 0, "/?#"));
  const end = url.scheme === "file" ? text.length : endOfHost(text);
  if (hasOpaquePath(url) || (end < text.length && (end === 0 || !withPort)) || (text === "" && hasUserOrPort(url))) return;
  if (setHost(url, cut(text, 0, end))) changePort(url, cut(text, end + 1));
}

export function urlHost(this: Value): string {
  return hostAndPort(partsOf(this));
}

export function urlSetHost(this: Value, value: Value): void {
  changeHost(partsOf(this), value, true);
}

export function urlHostname(this: Value): string {
  return partsOf(this).host ?? "";
}

export function urlSetHostname(this: Value, value: Value): void {
  changeHost(partsOf(this), value, false);
}

export function urlPort(this: Value): string {
  return partsOf(this).port;
}

export function urlSetPort(this: Value, value: Value): void {
  const url = partsOf(this);
  const text = $toString(value);
  if (text === "") url.port = "";
  else if (takesUserAndPort(url)) changePort(url, withoutLineBreaks(text));
}

export function urlPathname(this: Value): string {
  return partsOf(this).path;
}

export function urlSetPathname(this: Value, value: Value): void {
  const url = partsOf(this);
  const text = withSlashes(url, cleanText(value));
  if (!hasOpaquePath(url)) setPath(url, text[0] === "/" || (text === "" && url.host !== null) ? text : "/" + text);
}

export function urlSearch(this: Value): string {
  const query = partsOf(this).query;
  return query === "?" ? "" : query;
}

function withMark(mark: string, value: Value): string {
  const text = $toString(value);
  return withoutLineBreaks(text === "" || text[0] === mark ? text : mark + text);
}

export function urlSetSearch(this: Value, value: Value): void {
  const url = partsOf(this);
  setQuery(url, withMark("?", value));
  trimOpaquePath(url);
  refreshParams($field(this, 1));
}

export function urlSearchParams(this: Value): Value {
  const state: UrlState = stateOf(this, constructUrl);
  return (state.params ??= new (constructSearchParams as Value)(state.url.query));
}

export function urlHash(this: Value): string {
  const fragment = partsOf(this).fragment;
  return fragment === "#" ? "" : fragment;
}

export function urlSetHash(this: Value, value: Value): void {
  const url = partsOf(this);
  url.fragment = percentEncode(withMark("#", value), ESCAPED_IN_FRAGMENT);
  trimOpaquePath(url);
}
