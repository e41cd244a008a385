// What an app keeps. docs/storage.md explains it.

declare module "kiln:kv" {
  /** Gives `undefined` if there is no such key. The type is not checked. */
  export function get<T = unknown>(key: string): T | undefined;
  /** Stores whatever `kiln:cbor` can encode, in at most 4,000 bytes. `undefined` removes the key. */
  export function set(key: string, value: unknown): void;
  export function has(key: string): boolean;
  /** Gives whether there was such a key. */
  export function remove(key: string): boolean;
  /** In order. */
  export function keys(): string[];
  export function clear(): void;
  export function usage(): { used: number; quota: number };
}

declare module "kiln:retained" {
  /** What was last set, or `undefined` after the power was off. The type is not checked. */
  export function get<T = unknown>(): T | undefined;
  /** Keeps whatever `kiln:cbor` can encode, in at most 256 bytes, through deep sleep and restarts. */
  export function set(value: unknown): void;
}

declare module "kiln:fs" {
  /** A range of bytes. It is cut short at the end of the file. */
  export interface Part {
    offset?: number;
    length?: number;
  }
  export function readFile(path: string, part?: Part): Uint8Array<ArrayBuffer>;
  export function readText(path: string, part?: Part): string;
  export function writeFile(path: string, data: string | BufferSource): void;
  export function appendFile(path: string, data: string | BufferSource): void;
  export function makeFolder(path: string): void;
  /** Removes a file or an empty folder. */
  export function remove(path: string): void;
  export function rename(path: string, newPath: string): void;
  export function exists(path: string): boolean;
  export function stat(path: string): { size: number; isFolder: boolean };
  export function list(path?: string): string[];
  export function usage(): { used: number; quota: number };
}
