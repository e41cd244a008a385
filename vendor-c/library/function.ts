// Function.prototype, and the ways to make code from text: the Function constructors and eval.
import { prototypeFor, requireCallable, toInteger } from "./abstract";
import { hasOwnKey } from "./object";
import { ordinaryHasInstance } from "./operators";

/** The fields of a KnBoundFunction. */
const enum Bound {
  Target,
  Receiver,
  Arguments,
}

export function functionBind(this: Value, receiver: Value, ...args: Value[]): Value {
  const bound = newInstance(JS_CLASS_BOUND_FUNCTION, getPrototypeOf(requireCallable(this)));
  $setField(bound, Bound.Target, this);
  $setField(bound, Bound.Receiver, receiver);
  $setField(bound, Bound.Arguments, args);
  const length = hasOwnKey(this, "length") ? this.length : 0;
  const unbound = typeof length === "number" ? toInteger(length) - args.length : 0;
  addReadOnly(bound, "length", unbound > 0 ? unbound : 0);
  const name = this.name;
  addReadOnly(bound, "name", typeof name === "string" ? "bound " + name : "bound ");
  return bound;
}

export function functionHasInstance(this: Value, value: Value): boolean {
  return ordinaryHasInstance(this, value);
}

/** Images hold no source text, so every function has the form of a native one. */
export function functionToString(this: Value): string {
  requireCallable(this);
  const own = $classOf(this) === JS_CLASS_PROXY ? undefined : ownDescriptor(this, "name");
  const name = own !== undefined && isPlainName(own.value) ? own.value : "";
  return `function ${name}() { [native code] }`;
}

export function indirectEval(source: Value): Value {
  return typeof source === "string" ? $call(compileScript(source), globalThis) : source;
}

/** CreateDynamicFunction. `prefix` is "async" or empty, and `star` is "*" or empty. */
function compileFunction(newTarget: Value, args: Value[], prefix: string, star: string): Value {
  let parameters = "";
  for (let i = 0; i < args.length - 1; i++) parameters += (i > 0 ? "," : "") + $toString(args[i]);
  const body = args.length > 0 ? $toString(args[args.length - 1]) : "";
  // Each part must be valid alone. One that reaches out of its brackets, or into the other, cannot
  // parse both in this setting and in the real one.
  compileScript(
    `(class { ${prefix} ${star}a() {\n${body}\n} ${prefix} ${star}b(${parameters}\n) {} })`,
  );
  const result = indirectEval(`(${prefix} function${star} (${parameters}\n) {\n${body}\n})`);
  defineOwn(result, "name", KN_HAS_VALUE, "anonymous");
  const prototype = newTarget === undefined ? undefined : prototypeFor(newTarget);
  if (prototype !== undefined) setPrototypeOf(result, prototype);
  return result;
}

export function constructFunction(...args: Value[]): Value {
  return compileFunction(new.target, args, "", "");
}

export function constructGeneratorFunction(...args: Value[]): Value {
  return compileFunction(new.target, args, "", "*");
}

export function constructAsyncFunction(...args: Value[]): Value {
  return compileFunction(new.target, args, "async", "");
}

export function constructAsyncGeneratorFunction(...args: Value[]): Value {
  return compileFunction(new.target, args, "async", "*");
}

/** %ThrowTypeError%. */
export function throwRestricted(): never {
  throw new TypeError("caller, callee and arguments cannot be used in strict mode");
}
