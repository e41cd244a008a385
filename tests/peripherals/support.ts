import { reset } from "kiln:board";
import { assert, assertThrows, test } from "kiln:test";

export const sleep = (milliseconds: number) => new Promise<void>((resolve) => setTimeout(resolve, milliseconds));
export const list = (buffer: ArrayBuffer | undefined) => buffer && [...new Uint8Array(buffer)];

export function onBoard(name: string, body: () => unknown): void {
  test(name, () => {
    reset();
    return body();
  });
}

export function refuses(action: () => unknown, pattern: RegExp): void {
  const error = assertThrows(action);
  assert(pattern.test(String(error)), `${error} does not match ${pattern}`);
}
