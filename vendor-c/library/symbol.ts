// The registry of Symbol.for. builtins/symbol.c has the rest of Symbol.

let symbolRegistry: Value;

export function symbolFor(name: Value): symbol {
  const key = $toString(name);
  symbolRegistry ??= newInstance(JS_CLASS_OBJECT, null);
  return (symbolRegistry[key] ??= newRegisteredSymbol(key));
}
