// The private names of tables/bytes.c, web.c and testing.c. builtins/bytes.c describes the natives.

declare function bufferOfView(view: Value): Value;
declare function newViewLike(classId: number, buffer: Value, model: Value): Value;
declare function bytesOf(bufferOrView: Value): Uint8Array;
declare function moveBytes(target: Uint8Array, offset: number, source: Uint8Array, start: number, end: number): void;
declare function encodeUtf8Step(text: string, index: number, bytes: Value, offset: number): number;
declare function decodeUtf8Step(bytes: Uint8Array, start: number, end: number, strict: boolean): string | undefined;
declare const testState: Value;
declare function monotonicTime(): number;
declare function originalFromCharCode(...units: number[]): string;
declare function originalFround(number: number): number;

declare const originalToLowerCase: Value;
declare const originalTrim: Value;
declare const originalMapGet: Value;
declare const originalMapSet: Value;
declare const originalMapHas: Value;
declare const originalMapDelete: Value;
declare const originalSetAdd: Value;
declare const originalSetHas: Value;
declare const originalSetDelete: Value;
declare const originalBigIntToString: Value;
declare const originalGetFloat32: Value;
declare const originalGetFloat64: Value;
declare const originalSetFloat32: Value;
declare const originalSetFloat64: Value;
declare function fillWithEntropy(view: Value): boolean;
