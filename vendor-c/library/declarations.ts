// The runtime functions behind declarations and assignments.

const METHOD = KN_WRITABLE | KN_CONFIGURABLE | KN_HAS_DATA;

export function throwTypeError(message: string): never {
  throw new TypeError(message);
}

export function throwReferenceError(message: string): never {
  throw new ReferenceError(message);
}

export function throwConstAssignment(name: string): never {
  return throwAbout(JS_CLASS_TYPE_ERROR, "assignment to the constant %", name);
}

function defineGlobal(name: string, flags: number, value: Value): void {
  if (!defineOwn(globalThis, name, flags, value)) throwAbout(JS_CLASS_TYPE_ERROR, "cannot declare the global %", name);
}

function globalFlags(configurable: boolean): number {
  return KN_HAS_DATA | (configurable ? KN_PLAIN : KN_WRITABLE | KN_ENUMERABLE);
}

export function declareGlobalVar(name: string, configurable: boolean): void {
  if (ownAttributes(globalThis, name) < 0) defineGlobal(name, globalFlags(configurable), undefined);
}

export function declareGlobalFunction(name: string, value: Value, configurable: boolean): void {
  const replaceable = (ownAttributes(globalThis, name) & KN_CONFIGURABLE) !== 0;
  defineGlobal(name, globalFlags(configurable && replaceable), value);
}

export function defineClass(constructor: Value, parent: Value): Value {
  let inherited: Value = parent === null ? null : ObjectPrototype;
  if (parent !== $hole && parent !== null) {
    if (!isConstructor(parent)) throwAbout(JS_CLASS_TYPE_ERROR, "cannot extend %, which is not a constructor", parent);
    inherited = parent.prototype;
    if (inherited !== null && !$isObject(inherited)) {
      throwAbout(JS_CLASS_TYPE_ERROR, "the prototype of % is neither an object nor null", parent);
    }
    setPrototypeOf(constructor, parent);
  }
  const prototype = newInstance(JS_CLASS_OBJECT, inherited);
  defineOwn(prototype, "constructor", METHOD, constructor);
  defineOwn(constructor, "prototype", KN_HAS_DATA, prototype);
  return prototype;
}

function nameFunction(target: Value, prefix: string, key: Value): void {
  if (typeof key === "symbol") {
    const description = descriptionOf(key);
    key = description === undefined ? "" : `[${description}]`;
  }
  // A class may have a static member called name, which stays.
  if (ownAttributes(target, "name") === KN_CONFIGURABLE) defineOwn(target, "name", KN_HAS_VALUE, `${prefix}${key}`);
}

export function setFunctionName(target: Value, key: Value): void {
  nameFunction(target, "", key);
}

export function defineNamedMethod(object: Value, key: Value, method: Value, flags: number): void {
  nameFunction(method, flags & KN_METHOD_GETTER ? "get " : flags & KN_METHOD_SETTER ? "set " : "", key);
  defineMethod(object, key, method, flags & ~KN_METHOD_NEEDS_NAME);
}

export function setLiteralProto(object: Value, prototype: Value): void {
  if (prototype === null || $isObject(prototype)) setPrototypeOf(object, prototype);
}
