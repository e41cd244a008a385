// kiln:sys, kiln:stdio and kiln:apps. Their natives are in runtime/module_*.c.
import { nextSignal } from "./loop";

export function systemInfo(): Value {
  const figures = listSystemFigures();
  return {
    uptime: figures[0],
    heapSize: figures[1],
    heapUsed: figures[2],
    totalMemory: figures[3],
    freeMemory: figures[4],
    leastFreeMemory: figures[5],
    largestFreeBlock: figures[6],
    totalStorage: figures[7],
    usedStorage: figures[8],
  };
}

export async function readStandardInput(): Promise<Uint8Array | null> {
  let bytes;
  while ((bytes = readInput()) === undefined) await nextSignal(KN_AWAITS_INPUT);
  return bytes === null ? null : new Uint8Array(bytes);
}

export function listApps(): Value[] {
  const apps: Value[] = [];
  for (let app; (app = describeApp(apps.length)) !== undefined; ) {
    $append(apps, {
      name: app[0],
      state: app[1],
      priority: app[2],
      cpuTime: app[3],
      heapSize: app[4],
      heapUsed: app[5],
      starts: app[6],
      failures: app[7],
    });
  }
  return apps;
}

export function sendMessage(app: Value, data: Value): boolean {
  const text = formatMessage(data);
  if (text === undefined) throwAbout(JS_CLASS_TYPE_ERROR, "a message is JSON, and % is not", data);
  return postText($toString(app), text);
}

export async function receiveMessage(): Promise<Value> {
  let message;
  while ((message = takeMessage()) === undefined) await nextSignal(KN_AWAITS_MESSAGE);
  return { from: message[0], data: parseMessage(message[1]) };
}
