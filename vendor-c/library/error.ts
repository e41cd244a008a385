// The Error classes. An error holds its trace in a compact form until `stack` is read.
import { prototypeFor, requireObject } from "./abstract";
import { defineHidden } from "./descriptors";
import { hasOwnKey, isErrorObject } from "./object";

function makeError(classId: number, newTarget: Value, message: Value, options: Value): Value {
  const error = newError(classId, newTarget === undefined ? undefined : prototypeFor(newTarget));
  if (message !== undefined) addHidden(error, "message", $toString(message));
  if ($isObject(options) && "cause" in options) addHidden(error, "cause", options.cause);
  return error;
}

export function constructError(message: Value, options: Value): Value {
  return makeError(JS_CLASS_ERROR, new.target, message, options);
}

export function constructEvalError(message: Value, options: Value): Value {
  return makeError(JS_CLASS_EVAL_ERROR, new.target, message, options);
}

export function constructRangeError(message: Value, options: Value): Value {
  return makeError(JS_CLASS_RANGE_ERROR, new.target, message, options);
}

export function constructReferenceError(message: Value, options: Value): Value {
  return makeError(JS_CLASS_REFERENCE_ERROR, new.target, message, options);
}

export function constructSyntaxError(message: Value, options: Value): Value {
  return makeError(JS_CLASS_SYNTAX_ERROR, new.target, message, options);
}

export function constructTypeError(message: Value, options: Value): Value {
  return makeError(JS_CLASS_TYPE_ERROR, new.target, message, options);
}

export function constructURIError(message: Value, options: Value): Value {
  return makeError(JS_CLASS_URI_ERROR, new.target, message, options);
}

export function constructInternalError(message: Value, options: Value): Value {
  return makeError(JS_CLASS_INTERNAL_ERROR, new.target, message, options);
}

export function constructAggregateError(errors: Value, message: Value, options: Value): Value {
  const error = makeError(JS_CLASS_AGGREGATE_ERROR, new.target, message, options);
  addHidden(error, "errors", [...errors]);
  return error;
}

/** What Promise.any rejects with. */
export function newAggregateError(errors: Value[]): Value {
  const error = makeError(
    JS_CLASS_AGGREGATE_ERROR,
    undefined,
    "All promises were rejected",
    undefined,
  );
  addHidden(error, "errors", errors);
  return error;
}

export function errorToString(this: Value): string {
  let name = requireObject(this).name;
  name = name === undefined ? "Error" : $toString(name);
  let message = this.message;
  message = message === undefined ? "" : $toString(message);
  return name === "" || message === "" ? name + message : `${name}: ${message}`;
}

export function errorGetStack(this: Value): Value {
  // A proxy for an error, or an object that inherits from one, shows that error's trace.
  let error = this;
  while (!isErrorObject(error)) {
    if (!$isObject(error)) return undefined;
    error = $classOf(error) === JS_CLASS_PROXY ? $field(error, 0) : getPrototypeOf(error);
  }
  return $call(errorToString, this) + errorTraceText(error);
}

export function errorSetStack(this: Value, stack: Value): void {
  defineHidden(requireObject(this), "stack", stack);
}

export function errorCaptureStackTrace(object: Value): void {
  // An error's own trace already starts outside its constructors, which is what callers ask for.
  if (isErrorObject(requireObject(object)) && !hasOwnKey(object, "stack")) return;
  const trace = errorTraceText(newError(JS_CLASS_ERROR, undefined));
  defineHidden(object, "stack", $call(errorToString, object) + trace);
}
