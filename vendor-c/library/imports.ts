// What an image imports from the device: modules in ROM, virtual modules and import.meta.env.
import { objectFreeze } from "./object";

/** What the embedder has given, by specifier. The environment is under the empty one. */
let imported: Value;

function remembered(): Value {
  return (imported ??= newInstance(JS_CLASS_OBJECT, null));
}

export function importNative(specifier: string, name: string | undefined): Value {
  const module =
    romModules[specifier] ?? (remembered()[specifier] ??= findVirtualModule($toString(specifier)));
  if (!$isObject(module)) throwAbout(JS_CLASS_ERROR, "this firmware has no module %", specifier);
  if (name === undefined) return module;
  if (ownAttributes(module, $toKey(name)) >= 0) return module[name];
  if (name === "default") return module;
  throw new SyntaxError(`${specifier} does not export ${name}`);
}

function makeEnvironment(): Value {
  const environment = newInstance(JS_CLASS_OBJECT, undefined);
  const entries = listEnvironment();
  for (let i = 0; i < entries.length; i += 2) $define(environment, entries[i], entries[i + 1]);
  return objectFreeze(environment);
}

export function importEnvironment(): Value {
  return (remembered()[""] ??= makeEnvironment());
}
