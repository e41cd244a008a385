// Runs a line of a device's REPL as a job of the app, so that it can be preempted.
import { inspect } from "./inspect";

/** The exports stay live: a global reads the module's binding each time. */
function exposeExports(exports: Value): void {
  if (!$isObject(exports)) return;
  const names = ownKeys(exports, KN_LIST_STRINGS | KN_LIST_AS_KEYS);
  const flags = KN_HAS_GETTER | KN_HAS_CONFIGURABLE | KN_CONFIGURABLE;
  for (let i = 0; i < names.length; i++) {
    const name = names[i];
    if (ownAttributes(globalThis, name) < 0) defineOwn(globalThis, name, flags, () => exports[name]);
  }
}

/** device/line.h has the items of `line`. */
export async function runLine(line: Value[]): Promise<void> {
  try {
    exposeExports(line[KN_LINE_EXPORTS]);
    const value = $call(line[KN_LINE_MAIN], globalThis);
    line[KN_LINE_TEXT] = inspect(line[KN_LINE_AWAITS] ? await value : value);
    line[KN_LINE_THREW] = false;
  } catch (error) {
    line[KN_LINE_TEXT] = "an error that cannot be shown";
    try {
      line[KN_LINE_TEXT] = inspect(error);
    } catch {
      // The heap is full, or a proxy's trap threw.
    }
    line[KN_LINE_THREW] = true;
  }
}
