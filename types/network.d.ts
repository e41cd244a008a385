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
