// fetch, its classes and kiln:http. docs/http.md describes them.

type HeadersInit = Iterable<readonly [string, string] | readonly string[]> | Record<string, string>;
type BodyChunk = string | BufferSource | import("kiln:http").TrustedHtml;
type BodyInit = BodyChunk | URLSearchParams | FormData | AsyncIterable<BodyChunk>;
type ReadableStreamReadResult<T> = { done: false; value: T } | { done: true; value: undefined };

interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: BodyInit | null;
  redirect?: "follow" | "error" | "manual";
  signal?: AbortSignal | null;
  /** Milliseconds that the server may take to connect, to answer, and for each piece of a body: 30,000. */
  timeout?: number;
  /** The certificates to trust in place of the platform's, as PEM. */
  ca?: string;
  tls?: TlsOptions;
  /** Node needs it for a streamed body. Kiln does not. */
  duplex?: "half";
}

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: HeadersInit;
}

interface UnderlyingSource<T> {
  type?: "bytes";
  start?(controller: ReadableStreamDefaultController<T>): unknown;
  pull?(controller: ReadableStreamDefaultController<T>): unknown;
  cancel?(reason: unknown): unknown;
}

declare function fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>;

declare class URL {
  constructor(url: string | URL, base?: string | URL);
  static canParse(url: string | URL, base?: string | URL): boolean;
  static parse(url: string | URL, base?: string | URL): URL | null;
  href: string;
  readonly origin: string;
  protocol: string;
  username: string;
  password: string;
  host: string;
  hostname: string;
  port: string;
  pathname: string;
  search: string;
  readonly searchParams: URLSearchParams;
  hash: string;
  toString(): string;
  toJSON(): string;
}

declare class URLSearchParams {
  constructor(init?: string | HeadersInit);
  readonly size: number;
  append(name: string, value: string): void;
  delete(name: string, value?: string): void;
  get(name: string): string | null;
  getAll(name: string): string[];
  has(name: string, value?: string): boolean;
  set(name: string, value: string): void;
  sort(): void;
  keys(): IterableIterator<string>;
  values(): IterableIterator<string>;
  entries(): IterableIterator<[string, string]>;
  forEach(callback: (value: string, name: string, params: URLSearchParams) => void, receiver?: unknown): void;
  toString(): string;
  [Symbol.iterator](): IterableIterator<[string, string]>;
}

/** Its fields are text. */
declare class FormData {
  append(name: string, value: string): void;
  delete(name: string): void;
  get(name: string): string | null;
  getAll(name: string): string[];
  has(name: string): boolean;
  set(name: string, value: string): void;
  keys(): IterableIterator<string>;
  values(): IterableIterator<string>;
  entries(): IterableIterator<[string, string]>;
  forEach(callback: (value: string, name: string, form: FormData) => void, receiver?: unknown): void;
  [Symbol.iterator](): IterableIterator<[string, string]>;
}

declare class Headers {
  constructor(init?: HeadersInit);
  append(name: string, value: string): void;
  delete(name: string): void;
  get(name: string): string | null;
  getSetCookie(): string[];
  has(name: string): boolean;
  set(name: string, value: string): void;
  keys(): IterableIterator<string>;
  values(): IterableIterator<string>;
  entries(): IterableIterator<[string, string]>;
  forEach(callback: (value: string, name: string, headers: Headers) => void, receiver?: unknown): void;
  [Symbol.iterator](): IterableIterator<[string, string]>;
}

declare class Request {
  constructor(input: string | URL | Request, init?: RequestInit);
  readonly method: string;
  readonly url: string;
  readonly redirect: "follow" | "error" | "manual";
  readonly signal: AbortSignal;
  readonly headers: Headers;
  readonly body: ReadableStream<Uint8Array<ArrayBuffer>> | null;
  readonly bodyUsed: boolean;
  text(): Promise<string>;
  json(): Promise<unknown>;
  bytes(): Promise<Uint8Array<ArrayBuffer>>;
  arrayBuffer(): Promise<ArrayBuffer>;
  formData(): Promise<FormData>;
  /** Not supported. */
  blob(): Promise<never>;
  clone(): Request;
}

declare class Response {
  constructor(body?: BodyInit | null, init?: ResponseInit);
  static json(data: unknown, init?: ResponseInit): Response;
  /** Takes a URL, or a path that starts with a slash. */
  static redirect(location: string | URL, status?: 301 | 302 | 303 | 307 | 308): Response;
  static error(): Response;
  readonly status: number;
  readonly statusText: string;
  readonly ok: boolean;
  readonly redirected: boolean;
  readonly type: "basic" | "default" | "error";
  readonly url: string;
  readonly headers: Headers;
  readonly body: ReadableStream<Uint8Array<ArrayBuffer>> | null;
  readonly bodyUsed: boolean;
  text(): Promise<string>;
  json(): Promise<unknown>;
  bytes(): Promise<Uint8Array<ArrayBuffer>>;
  arrayBuffer(): Promise<ArrayBuffer>;
  formData(): Promise<FormData>;
  /** Not supported. */
  blob(): Promise<never>;
  clone(): Response;
}

declare class ReadableStream<T = Uint8Array> {
  constructor(source?: UnderlyingSource<T>, strategy?: { highWaterMark?: number; size?(chunk: T): number });
  static from<T>(chunks: Iterable<T> | AsyncIterable<T>): ReadableStream<T>;
  readonly locked: boolean;
  cancel(reason?: unknown): Promise<void>;
  getReader(): ReadableStreamDefaultReader<T>;
  tee(): [ReadableStream<T>, ReadableStream<T>];
  /** Not supported. */
  pipeTo(destination: never): never;
  /** Not supported. */
  pipeThrough(transform: never): never;
  values(options?: { preventCancel?: boolean }): AsyncIterableIterator<T>;
  [Symbol.asyncIterator](): AsyncIterableIterator<T>;
}

declare class ReadableStreamDefaultReader<T = Uint8Array> {
  constructor(stream: ReadableStream<T>);
  readonly closed: Promise<void>;
  read(): Promise<ReadableStreamReadResult<T>>;
  cancel(reason?: unknown): Promise<void>;
  releaseLock(): void;
}

declare class ReadableStreamDefaultController<T = Uint8Array> {
  private constructor();
  readonly desiredSize: number | null;
  enqueue(chunk: T): void;
  close(): void;
  error(reason?: unknown): void;
}

declare module "kiln:http" {
  export type Handler = (request: Request, client: { readonly address: string }) => Response | Promise<Response>;

  export interface ServerOptions {
    /** 0 takes any free port. The default is 80. */
    port?: number;
    /** The address to listen on. The default is loopback on a host and in the simulator, and every address on a board. */
    host?: string;
    /** Milliseconds for which a client may be idle, or behind: 5,000. */
    timeout?: number;
    /** At most 14. The defaults of this and the next two follow the heap's size. */
    maxConnections?: number;
    /** The request line and the headers. */
    maxHeaderBytes?: number;
    maxBodyBytes?: number;
    /** Hears what a handler or its stream threw, in place of console.error. */
    onError?(error: unknown): void;
  }

  export interface Server {
    readonly port: number;
    /** Stops listening, and resolves once the requests in progress have been answered. */
    close(): Promise<void>;
  }

  export function serve(options: ServerOptions, handler: Handler): Server;

  /** Escapes each value, unless it is a TrustedHtml. An array gives its items, and null, undefined and false nothing. */
  export function html(strings: TemplateStringsArray, ...values: unknown[]): TrustedHtml;

  /** Markup that `html` leaves as it is. As a body it has the type text/html. */
  export class TrustedHtml {
    constructor(markup: string);
    readonly [Symbol.toStringTag]: "TrustedHtml";
    toString(): string;
  }
}
