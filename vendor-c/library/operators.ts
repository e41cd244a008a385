// The halves of instructions and natives that can run a program's code. The engine calls these in
// an instruction's or a native's place.
import { getMethod, listFromArrayLike, prototypeFor, requireCallable, requireObject } from "./abstract";
import { proxyApply, proxyConstruct, proxyDelete } from "./proxy";

// ---- Conversions ----

export function ordinaryToPrimitive(object: Value, hint: string): Value {
  for (let attempt = 0; attempt < 2; attempt++) {
    const method = (hint === "string") === (attempt === 0) ? object.toString : object.valueOf;
    if (typeof method === "function") {
      const result = $call(method, object);
      if (!$isObject(result)) return result;
    }
  }
  return throwAbout(JS_CLASS_TYPE_ERROR, "cannot convert % to a primitive", object);
}

export function toPrimitive(value: Value, hint: string): Value {
  if (!$isObject(value)) return value;
  const method = getMethod(value, symbolToPrimitive);
  if (method === undefined) return ordinaryToPrimitive(value, hint);
  const result = $call(method, value, hint);
  if ($isObject(result)) throwAbout(JS_CLASS_TYPE_ERROR, "cannot convert % to a primitive", value);
  return result;
}

function convert(value: Value, conversion: number): Value {
  if (conversion === KN_CONVERT_DEFAULT) return toPrimitive(value, "default");
  if (conversion === KN_CONVERT_STRING) return $toString(toPrimitive(value, "string"));
  if (conversion === KN_CONVERT_KEY) return $toKey(toPrimitive(value, "string"));
  value = toPrimitive(value, "number");
  return conversion === KN_CONVERT_PRIMITIVE ? value : conversion === KN_CONVERT_NUMBER ? +value : $toNumeric(value);
}

export function convertOperands(opcode: number, left: Value, right: Value, conversion: number): Value {
  return execute(opcode, convert(left, conversion), convert(right, conversion));
}

export function convertKey(opcode: number, object: Value, key: Value, value: Value): Value {
  return execute(opcode, object, $toKey(key), value);
}

/** `request` has the conversion in its low bits, and above them 0 for `this` or an argument's number. */
export function convertAndRetry(native: Value, receiver: Value, args: Value[], newTarget: Value, request: number): Value {
  const index = (request >> KN_CONVERSION_BITS) - 1;
  const converted = convert(index < 0 ? receiver : args[index], request & ((1 << KN_CONVERSION_BITS) - 1));
  if (index < 0) receiver = converted;
  else args[index] = converted;
  return newTarget === undefined ? applyArray(native, receiver, args) : constructArray(native, args, newTarget);
}

// ---- Properties ----

export function getIfPresent(object: Value, key: Key): Value {
  return key in object ? object[key] : $hole;
}

export function callSetter(setter: Value, receiver: Value, value: Value): boolean {
  $call(setter, receiver, value);
  return true;
}

export function setOrThrow(set: Value, object: Value, key: Key, value: Value, receiver: Value): void {
  if (!set(object, key, value, receiver)) throwAbout(JS_CLASS_TYPE_ERROR, "cannot set property %", key);
}

export function createOrThrow(object: Value, key: Key, value: Value): void {
  if (!defineOwn(object, key, KN_PLAIN | KN_HAS_DATA, value)) {
    throwAbout(JS_CLASS_TYPE_ERROR, "cannot define property %", key);
  }
}

export function deleteOrThrow(proxy: Value, key: Key): boolean {
  return proxyDelete(proxy, key) || throwAbout(JS_CLASS_TYPE_ERROR, "cannot delete property %", key);
}

/** The end of a set that found no setter, where the receiver is not the object that was searched. */
export function setOnReceiver(receiver: Value, key: Key, value: Value): boolean {
  const attributes = ownAttributes(receiver, key);
  if (attributes < 0) return defineOwn(receiver, key, KN_PLAIN | KN_HAS_DATA, value);
  return (attributes & KN_WRITABLE) !== 0 && defineOwn(receiver, key, KN_HAS_VALUE, value);
}

/** What an array's length or a typed array's element makes of an object. */
function storedValue(target: Value, value: Value): Value {
  if ($classOf(target) > JS_CLASS_SPARSE_ARRAY) return toPrimitive(value, "number");
  const length = value >>> 0;
  return length === +value ? length : -1;
}

export function setConverted(object: Value, key: Key, value: Value): boolean {
  return setFor(object, key, storedValue(object, value), object);
}

export function defineConverted(object: Value, key: Key, flags: number, value: Value): boolean {
  // A typed array has accepted the element already, even if the conversion detaches its buffer.
  const accepted = $classOf(object) > JS_CLASS_SPARSE_ARRAY;
  return defineOwn(object, key, flags, storedValue(object, value)) || accepted;
}

// ---- Calls ----

export function applyArgumentsObject(method: Value, callee: Value, receiver: Value, args: Value[]): Value {
  return $call(method, callee, receiver, makeArguments(args));
}

export function applyArrayLike(callee: Value, receiver: Value, args: Value): Value {
  return applyArray(requireCallable(callee), receiver, listFromArrayLike(args));
}

export function callProxy(proxy: Value, receiver: Value, args: Value[], newTarget: Value): Value {
  return newTarget === undefined ? proxyApply(proxy, receiver, args) : proxyConstruct(proxy, args, newTarget);
}

export function constructSlowly(constructor: Value, _receiver: Value, args: Value[], newTarget: Value): Value {
  return constructWith(constructor, newInstance(JS_CLASS_OBJECT, prototypeFor(newTarget)), args, newTarget);
}

/** A native knows nothing of new.target, so its instance gets the subclass's prototype afterwards. */
export function constructNativeSubclass(native: Value, _receiver: Value, args: Value[], newTarget: Value): Value {
  const instance = constructArray(native, args, native);
  const prototype = prototypeFor(newTarget);
  if (prototype !== undefined) setPrototypeOf(instance, prototype);
  return instance;
}

export function ordinaryHasInstance(constructor: Value, value: Value): boolean {
  if (typeof constructor !== "function") return false;
  if ($classOf(constructor) === JS_CLASS_BOUND_FUNCTION) return value instanceof $field(constructor, 0);
  if (!$isObject(value)) return false;
  const prototype = requireObject(constructor.prototype);
  do value = getPrototypeOf(value);
  while (value !== null && value !== prototype);
  return value !== null;
}

export function instanceOf(value: Value, constructor: Value): boolean {
  const method = getMethod(requireObject(constructor), symbolHasInstance);
  if (method !== undefined) return !!$call(method, constructor, value);
  return ordinaryHasInstance(requireCallable(constructor), value);
}
