// Parses and writes URLs, as the WHATWG URL standard has them.
import { parseHost } from "./url_host";
import { cut, hasAnyOf, isDigits, lowerCase, percentEncode, startsWith } from "./web_text";

export const ESCAPED_IN_FRAGMENT = ' "<>`';
export const ESCAPED_IN_USER = ' "#<>?`{}/:;=@[\\]^|';

/** Each part is escaped. The query and the fragment have their marks, or are empty. */
export interface Url {
  scheme: string;
  username: string;
  password: string;
  host: string | null;
  /** Empty for the scheme's default. */
  port: string;
  path: string;
  query: string;
  fragment: string;
}

/** 0 for "file", and undefined for a scheme that is not special. */
export function defaultPort(scheme: string): number | undefined {
  if (scheme === "http" || scheme === "ws") return 80;
  if (scheme === "https" || scheme === "wss") return 443;
  return scheme === "ftp" ? 21 : scheme === "file" ? 0 : undefined;
}

export function isSpecial(url: Url): boolean {
  return defaultPort(url.scheme) !== undefined;
}

/** As in "mailto:a@b". */
export function hasOpaquePath(url: Url): boolean {
  return url.host === null && url.path[0] !== "/";
}

export function withoutLineBreaks(text: string): string {
  if (!hasAnyOf(text, "\t\n\r")) return text;
  for (let i = 0; i < 3; i++) text = $call(textReplaceAll, text, "\t\n\r"[i], "");
  return text;
}

/** A special scheme takes a backslash for a slash. */
export function withSlashes(url: Url, text: string): string {
  return hasAnyOf(text, "\\") && isSpecial(url) ? $call(textReplaceAll, text, "\\", "/") : text;
}

function isLetterAt(text: string, index: number): boolean {
  const unit = $call(originalCharCodeAt, text, index) | 32;
  return unit >= 97 && unit <= 122;
}

/** In lower case, or empty if the text starts with none. */
export function leadingScheme(text: string): string {
  const end = spanText(text, 0, ",/:;<=>?@[\\]^_`", 43, 122);
  return text[end] === ":" && isLetterAt(text, 0) ? lowerCase(cut(text, 0, end)) : "";
}

/** Whether a whole segment such as "C:" is at this index. */
function isDriveAt(path: string, index: number): boolean {
  return isLetterAt(path, index) && (path[index + 1] === ":" || path[index + 1] === "|") && (path[index + 2] ?? "/") === "/";
}

function mayHaveDots(path: string): boolean {
  return $call(textIncludes, path, "/.") || $call(textIncludes, path, "/%2");
}

/** True only of a path and a query that parsing would not change. */
export function isPlainTarget(text: string): boolean {
  return spanText(text, 0, "\"#<>`{}'\\", 33, 126) === text.length && !mayHaveDots(text);
}

/** Takes a path that is empty or starts with a slash, and resolves its "." and "..". */
export function setPath(url: Url, text: string): void {
  const isFile = url.scheme === "file";
  text = percentEncode(text, ' "#<>?`{}');
  if (isFile || mayHaveDots(text)) {
    const parts: string[] = $call(textSplit, text, "/");
    const kept: string[] = [];
    for (let i = 1; i < parts.length; i++) {
      const part = parts[i];
      const dots = $call(textReplaceAll, lowerCase(part), "%2e", ".");
      if (dots === "." || dots === "..") {
        if (dots === ".." && kept.length > (isFile && isDriveAt(kept.length > 0 ? kept[0] : "", 0) ? 1 : 0)) kept.length--;
        if (i === parts.length - 1) $append(kept, "");
      } else {
        $append(kept, isFile && kept.length === 0 && isDriveAt(part, 0) ? part[0] + ":" : part);
      }
    }
    text = "";
    for (let i = 0; i < kept.length; i++) text += "/" + kept[i];
  }
  url.path = text === "" && isSpecial(url) ? "/" : text;
}

export function setQuery(url: Url, text: string): void {
  url.query = text && percentEncode(text, isSpecial(url) ? " \"#<>'" : ' "#<>');
}

export function setPort(url: Url, text: string): boolean {
  if (text !== "" && !(isDigits(text) && +text <= 65535)) return false;
  url.port = text === "" || +text === defaultPort(url.scheme) ? "" : $toString(+text);
  return true;
}

export function setHost(url: Url, text: string): boolean {
  const isFile = url.scheme === "file";
  const host = isFile && text === "" ? "" : parseHost(text, isSpecial(url));
  if (host !== undefined) url.host = isFile && host === "localhost" ? "" : host;
  return host !== undefined;
}

/** The index of the colon before a port, or else the length. */
export function endOfHost(text: string): number {
  return spanText(text, text[0] === "[" ? spanText(text, 0, "]") : 0, ":");
}

function setAuthority(url: Url, text: string): boolean {
  if (url.scheme === "file") return setHost(url, text);
  const at = $call(originalLastIndexOf, text, "@");
  if (at >= 0) {
    const user = cut(text, 0, at);
    const colon = spanText(user, 0, ":");
    url.username = percentEncode(cut(user, 0, colon), ESCAPED_IN_USER);
    url.password = percentEncode(cut(user, colon + 1), ESCAPED_IN_USER);
    text = cut(text, at + 1);
  }
  const end = endOfHost(text);
  return (end > 0 || (at < 0 && text === "")) && setHost(url, cut(text, 0, end)) && setPort(url, cut(text, end + 1));
}

/** Takes the authority from a base, and gives the path that a reference without one stands for. */
function inherit(url: Url, base: Url, path: string): string {
  url.username = base.username;
  url.password = base.password;
  url.host = base.host;
  url.port = base.port;
  if (path === "") return base.path;
  const isFile = url.scheme === "file";
  const drive = isFile && isDriveAt(base.path, 1) ? cut(base.path, 0, 3) : "";
  if (path[0] === "/") return isDriveAt(path, 1) ? path : drive + path;
  if (isFile && isDriveAt(path, 0)) return "/" + path;
  return `${base.path === drive ? drive : cut(base.path, 0, $call(originalLastIndexOf, base.path, "/"))}/${path}`;
}

/** Undefined if the text is no URL. */
export function parseUrl(text: string, base: Url | undefined): Url | undefined {
  let end = text.length;
  while (end > 0 && text[end - 1] <= " ") end--;
  text = withoutLineBreaks(cut(text, spanText(text, 0, "", 0, 32), end));
  const scheme = leadingScheme(text);
  const hash = spanText(text, 0, "#");
  const mark = spanText(text, 0, "?#");
  const url: Url = {
    scheme, username: "", password: "", host: null, port: "", path: "", query: "",
    fragment: hash < text.length ? percentEncode(cut(text, hash), ESCAPED_IN_FRAGMENT) : "",
  };
  if (scheme === "") {
    if (base === undefined || (hasOpaquePath(base) && text[0] !== "#")) return undefined;
    url.scheme = base.scheme;
  } else if (scheme !== base?.scheme || !isSpecial(url)) {
    base = undefined;
  }
  setQuery(url, cut(text, mark, hash));

  const isFile = url.scheme === "file";
  const needsHost = !isFile && isSpecial(url);
  let path = withSlashes(url, cut(text, scheme === "" ? 0 : scheme.length + 1, mark));
  if (isFile) url.host = "";
  if (startsWith(path, "//") || (needsHost && base === undefined)) {
    const start = needsHost ? spanText(path, 0, "", 47, 47) : 2;
    end = isFile && isDriveAt(path, 2) ? 1 : spanText(path, start, "/");
    if (!setAuthority(url, cut(path, start, end))) return undefined;
    path = cut(path, end);
  } else if (base !== undefined) {
    if (path === "") url.query ||= base.query;
    path = inherit(url, base, path);
  } else if (isFile && path[0] !== "/") {
    path = "/" + path;
  }
  if (url.host === null && path[0] !== "/") url.path = percentEncode(path, "");
  else setPath(url, path);
  return url;
}

export function requireUrl(text: string, base: Url | undefined): Url {
  const url = parseUrl(text, base);
  if (url !== undefined) return url;
  // The text stays out of the message, since it may hold a password.
  const error = new TypeError(base === undefined && leadingScheme(text) === "" ? "Invalid URL: it has no scheme, such as https:" : "Invalid URL");
  $define(error, "code", "ERR_INVALID_URL");
  throw error;
}

export function hostAndPort(url: Url): string {
  return url.port === "" ? (url.host ?? "") : `${url.host}:${url.port}`;
}

export function originOf(url: Url): string {
  return defaultPort(url.scheme) ? `${url.scheme}://${hostAndPort(url)}` : "null";
}

/** All but the fragment. */
export function formatUrl(url: Url): string {
  if (url.host === null) return `${url.scheme}:${startsWith(url.path, "//") ? "/." : ""}${url.path}${url.query}`;
  const user = url.password === "" ? url.username : `${url.username}:${url.password}`;
  return `${url.scheme}://${user && user + "@"}${hostAndPort(url)}${url.path}${url.query}`;
}
