import { connect, type Connection, listen } from "kiln:net";
import { assertEqual, assertRejects } from "kiln:test";

export const host = "127.0.0.1";
export const sleep = (milliseconds: number) => new Promise<void>((resolve) => setTimeout(resolve, milliseconds));
export const textOf = (bytes: Uint8Array | null) => new TextDecoder().decode(bytes ?? undefined);

export async function until(condition: () => unknown): Promise<void> {
  while (!condition()) await sleep(1);
}

export async function assertCode(promise: Promise<unknown>, code: string): Promise<Error> {
  const error = (await assertRejects(promise)) as Error & { code: string };
  assertEqual(error.code ?? error, code);
  return error;
}

/** The two ends of a new connection. */
export async function pair(): Promise<[Connection, Connection]> {
  const listener = listen({ port: 0 });
  const ends = await Promise.all([connect({ host, port: listener.port }), listener.accept()]);
  listener.close();
  return ends as [Connection, Connection];
}

export async function readAll(connection: Connection): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of connection) text += decoder.decode(chunk, { stream: true });
  return text;
}
