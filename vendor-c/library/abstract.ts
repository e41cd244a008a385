// The standard's abstract operations that the whole library shares.

const MAX_SAFE_INTEGER = 9007199254740991;

/** ToIntegerOrInfinity. */
export function toInteger(value: Value): number {
  const number = +value;
  const small = number | 0;
  if (small === number || number !== number) return small;
  const fraction = number % 1;
  // Only an infinity has a fraction that is NaN.
  return fraction === fraction ? number - fraction : number;
}

export function toLength(value: Value): number {
  const integer = toInteger(value);
  if (integer <= 0) return 0;
  return integer <= 0x3fffffff || integer < MAX_SAFE_INTEGER ? integer : MAX_SAFE_INTEGER;
}

/** LengthOfArrayLike. */
export function lengthOf(object: Value): number {
  return $classOf(object) === JS_CLASS_ARRAY ? object.length : toLength(object.length);
}

export function toIndex(value: Value): number {
  const integer = toInteger(value);
  if (integer < 0 || (integer > 0x3fffffff && integer > MAX_SAFE_INTEGER)) {
    throwAbout(JS_CLASS_RANGE_ERROR, "% is not a valid index or length", integer);
  }
  return integer;
}

/** A position in [0, length], counted from the end if negative; `absent` if undefined. */
export function relativeIndex(value: Value, length: number, absent: number): number {
  if (value === undefined) return absent;
  const index = toInteger(value);
  if (index < 0) return index + length > 0 ? index + length : 0;
  return index < length ? index : length;
}

// Each require function returns its value.

export function requireCallable(value: Value): Value {
  if (typeof value !== "function") throwAbout(JS_CLASS_TYPE_ERROR, "% is not a function", value);
  return value;
}

export function requireConstructor(value: Value): Value {
  if (!isConstructor(value)) throwAbout(JS_CLASS_TYPE_ERROR, "% is not a constructor", value);
  return value;
}

export function requireObject(value: Value): Value {
  if (!$isObject(value)) throwAbout(JS_CLASS_TYPE_ERROR, "% is not an object", value);
  return value;
}

export function requireCoercible(value: Value): Value {
  if (value === undefined || value === null) {
    throwAbout(JS_CLASS_TYPE_ERROR, "cannot convert % to an object", value);
  }
  return value;
}

export function requireClass(value: Value, classId: number, className: string): Value {
  if ($classOf(value) !== classId) {
    throwAbout(JS_CLASS_TYPE_ERROR, "% is not an instance of " + className, value);
  }
  return value;
}

export function getMethod(value: Value, key: Key): Value {
  const method = value[key];
  return method === undefined || method === null ? undefined : requireCallable(method);
}

export function speciesConstructor(object: Value, fallback: Value): Value {
  const constructor = object.constructor;
  if (constructor === undefined) return fallback;
  if (constructor !== fallback) requireObject(constructor);
  const species = constructor[symbolSpecies];
  if (species === fallback || species === undefined || species === null) return fallback;
  return requireConstructor(species);
}

/** The prototype for an instance that `newTarget` makes, or undefined for its class's own. */
export function prototypeFor(newTarget: Value): Value {
  const prototype = newTarget.prototype;
  if ($isObject(prototype)) return prototype;
  // The standard now looks through proxies for a realm, and like isArray fails at a revoked one.
  isArray(newTarget);
  return undefined;
}

export function iteratorResult(value: Value, done: boolean): Value {
  return { value, done };
}

/** CreateListFromArrayLike, as a new dense array without holes. */
export function listFromArrayLike(object: Value): Value[] {
  const length = lengthOf(requireObject(object));
  if (length > 0xffffff) throwAbout(JS_CLASS_RANGE_ERROR, "a list of % items is too long", length);
  const list: Value[] = [];
  for (let i = 0; i < length; i++) $append(list, object[i]);
  return list;
}

export function isArray(value: Value): boolean {
  let classId = $classOf(value);
  while (classId === JS_CLASS_PROXY) {
    if ($field(value, 1) === null) throw new TypeError("the proxy has been revoked");
    value = $field(value, 0);
    classId = $classOf(value);
  }
  return classId === JS_CLASS_ARRAY || classId === JS_CLASS_SPARSE_ARRAY;
}

export function returnThis(this: Value): Value {
  return this;
}
