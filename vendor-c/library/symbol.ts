// The registry of Symbol.for. builtins/symbol.c has the rest of Symbol.

let symbolRegistry: Value;

export function symbolFor(name: Value): symbol {
  const key = $toString(name);
  symbolRegistry ??= newInstance(JS_CLASS_OBJECT, null);
  return (symbolRegistry[key] ??= newRegisteredSymbol(key));
}

/** Runs a snapshot's main function, with the symbols that its start-up registered, if any. */
export function startSnapshot(main: Value, registry: Value): Value {
  if (registry !== undefined) {
    if (symbolRegistry !== undefined)
      throw new TypeError("a snapshot that has used Symbol.for must run before other code does");
    symbolRegistry = registry;
  }
  return main();
}
