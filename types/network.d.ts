// Wi-Fi, time, sockets and MQTT. docs/network.md explains them. Times are in milliseconds.

/** A certificate is always verified. `ca`, `cert` and `key` are in PEM. */
interface TlsOptions {
  /** The authorities to trust, in place of the platform's. */
  ca?: string;
  /** The name that the certificate must have, if it is not the host. */
  serverName?: string;
  /** The client's own certificate and private key. */
  cert?: string;
  key?: string;
}

declare module "kiln:net" {
  /** The timeout, 30 s by default, and the signal cover the look-up, the connection and the handshake. */
  export function connect(options: { host: string; port: number; tls?: boolean | TlsOptions; timeout?: number; signal?: AbortSignal }): Promise<Connection>;
  /** With port 0 it takes a free one. With no host it listens on all of a device, and on a computer's loopback. */
  export function listen(options: { port: number; host?: string }): Listener;
  export function bind(options?: { port?: number; host?: string }): UdpSocket;
  /** A numeric address, IPv4 if there is one. */
  export function lookup(host: string, options?: { timeout?: number }): Promise<string>;

  export interface Datagram {
    data: Uint8Array<ArrayBuffer>;
    address: string;
    port: number;
  }

  export class Connection {
    private constructor();
    /** The peer's. */
    readonly address: string;
    readonly port: number;
    /** What has come, up to `most` bytes: 2,048 by default. Null at the end. */
    read(most?: number): Promise<Uint8Array<ArrayBuffer> | null>;
    /** Gives the count, or 0 at the end. */
    readInto(buffer: Uint8Array): Promise<number>;
    /** Fulfilled when the platform has taken it all. Until then, leave the bytes as they are. */
    write(data: string | BufferSource): Promise<void>;
    /** Tells the peer that nothing more will be written. */
    end(): Promise<void>;
    close(): void;
    [Symbol.asyncIterator](): AsyncIterator<Uint8Array<ArrayBuffer>>;
  }

  export class Listener {
    private constructor();
    readonly address: string;
    readonly port: number;
    /** Null once the listener is closed. */
    accept(): Promise<Connection | null>;
    close(): void;
    [Symbol.asyncIterator](): AsyncIterator<Connection>;
  }

  export class UdpSocket {
    private constructor();
    readonly address: string;
    readonly port: number;
    /** The address is numeric: see `lookup`. A datagram can be answered by giving it as the receiver. */
    send(data: string | BufferSource, receiver: { address: string; port: number }): Promise<void>;
    /** Null once the socket is closed. */
    receive(): Promise<Datagram | null>;
    close(): void;
    [Symbol.asyncIterator](): AsyncIterator<Datagram>;
  }
}

/** Each wait is twice the last, from 1 s to 30 s by default, less a random share of up to a half. */
interface RetryOptions {
  retryDelay?: number;
  maxRetryDelay?: number;
}

declare module "kiln:wifi" {
  export interface Connected {
    connected: true;
    ssid: string;
    address: string;
    /** In dBm. */
    rssi: number;
    channel: number;
  }
  export type Status = Connected | { connected: false };

  export interface StationOptions extends RetryOptions {
    ssid: string;
    password?: string;
    /** For the first join: 30 s by default, or Infinity. */
    timeout?: number;
    /** Called at each join and each loss. It keeps the app alive. */
    onChange?(status: Status): void;
  }

  /** Joins a network, and for as long as the app runs joins it again whenever it is lost. */
  export function connect(options: StationOptions): Promise<Connected>;
  export function disconnect(): void;
  export function status(): Status;
  /** Strongest first. */
  export function scan(): Promise<{ ssid: string; rssi: number; channel: number; secure: boolean }[]>;
  /** Gives the device's address on the new network. Without a password, that is open to all. */
  export function startAccessPoint(options: { ssid: string; password?: string; channel?: number }): string;
  export function stopAccessPoint(): void;
  /** On a computer, sets the networks that are in range. Until it is called, every one is. */
  export function simulate(networks: Iterable<{ ssid: string; password?: string; rssi?: number }>): void;
}

declare module "kiln:sntp" {
  export interface Server {
    host: string;
    port?: number;
    /** For each of three attempts: 5 s by default. */
    timeout?: number;
  }
  export interface Answer {
    /** The time since 1970 at which the answer came, and how far that is ahead of Date. */
    time: number;
    offset: number;
    roundTrip: number;
    stratum: number;
  }
  export function query(server: Server): Promise<Answer>;
  /** Also sets what Date shows in every app. It needs the right "device". */
  export function setClock(server: Server): Promise<Answer>;
}

declare module "kiln:mqtt" {
  export type QoS = 0 | 1;
  export interface Message {
    topic: string;
    data: Uint8Array<ArrayBuffer>;
    qos: QoS;
    /** Whether the broker had kept it from before the subscription. */
    retain: boolean;
  }
  /** If it gives a promise, the next message and the acknowledgement wait for that. */
  export type Handler = (message: Message) => unknown;

  export interface ClientOptions extends RetryOptions {
    host: string;
    /** 1883, or 8883 with TLS. */
    port?: number;
    tls?: boolean | TlsOptions;
    /** Random by default. */
    clientId?: string;
    username?: string;
    password?: string | BufferSource;
    /** With false, the broker keeps subscriptions and messages between connections. */
    clean?: boolean;
    /** 60 by default; 0 turns it off. */
    keepAliveSeconds?: number;
    will?: { topic: string; data: string | BufferSource; qos?: QoS; retain?: boolean };
    /** For each attempt to connect: 30 s by default. */
    timeout?: number;
    /** In bytes. Each is a quarter of the heap by default, up to 256 KiB. */
    maxPacketSize?: number;
    queueSize?: number;
    onConnect?(event: { sessionPresent: boolean }): void;
    /** Gets each failure that the client deals with itself. Without it they go to console.error. */
    onError?(error: Error & { code: string }): void;
    /** Gets the messages that no subscription matches. */
    onMessage?: Handler;
  }

  /** The client can be used at once. It connects, and connects again, until it is closed. */
  export function connect(options: ClientOptions): Client;

  export class Client {
    private constructor();
    readonly connected: boolean;
    /** How much of queueSize is in use. */
    readonly queued: number;
    /** Fulfilled once it is connected. */
    ready(): Promise<void>;
    /** Fulfilled when the message is sent or, with QoS 1, acknowledged. Rejected if the queue is full. */
    publish(topic: string, data: string | BufferSource, options?: { qos?: QoS; retain?: boolean }): Promise<void>;
    /** It replaces a subscription with the same filter. */
    subscribe(filter: string, handler: Handler, options?: { qos?: QoS }): Promise<void>;
    unsubscribe(filter: string): Promise<void>;
    /** Waits up to the timeout, 5 s by default, for the queue to empty. What is left is rejected. */
    close(options?: { timeout?: number }): Promise<void>;
  }
}
