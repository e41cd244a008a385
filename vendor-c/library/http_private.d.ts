// The private names of tables/http.c and tables/url.c. builtins/http.c describes the natives.

declare function scanHttp(parser: Int32Array, bytes: Uint8Array): number;
declare function findField(fields: string, name: string, start: number): number;
declare function spanText(text: string, start: number, stops: string, least?: number, most?: number): number;
declare function latin1Text(bytes: Uint8Array, start: number, end: number): string;
declare function putBytes(source: string | Uint8Array, index: number, bytes: Uint8Array, offset: number): number;
declare function heapKibibytes(): number;
/** It collects garbage if it must. The count is a multiple of 4. */
declare function hasHeapRoom(bytes: number): boolean;
declare function originalParseInt(text: string, radix: number): number;
declare function originalRandom(): number;
declare const originalNumberToString: Value;
declare const originalToUpperCase: Value;
declare const originalLastIndexOf: Value;
declare const originalShift: Value;
declare const originalSort: Value;
/** Holds the Pool of fetch_pool.ts. */
declare const fetchState: Value;
/** How many signals have aborted. */
declare const signalCounter: { count: number };
