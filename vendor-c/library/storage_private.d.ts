// The private names of tables/fs.c.

declare function fileOperation(operation: number, path?: Uint8Array, bytes?: Uint8Array, offset?: number): Value;
declare const fileState: Value;
declare function retainedBytes(bytes?: Uint8Array): ArrayBuffer | undefined;
declare function escapeValueKey(key: string): string;
declare function unescapeValueKey(name: string): string;
declare const sortValueKeys: Value;
