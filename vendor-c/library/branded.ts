// Classes whose instances keep their state in a record that no program can see, and DOMException.
import { prototypeFor } from "./abstract";
import { requireNew } from "./array_buffer";

export function newBranded(newTarget: Value, brand: Value, state: Value): Value {
  requireNew(newTarget, brand.name);
  const instance = newInstance(JS_CLASS_BRANDED, prototypeFor(newTarget) ?? brand.prototype);
  $setField(instance, 0, brand);
  $setField(instance, 1, state);
  return instance;
}

export function stateOf(instance: Value, brand: Value): Value {
  if ($classOf(instance) !== JS_CLASS_BRANDED || $field(instance, 0) !== brand) {
    throwAbout(JS_CLASS_TYPE_ERROR, "% is not an instance of " + brand.name, instance);
  }
  return $field(instance, 1);
}

export function constructDOMException(message: Value = "", name: Value = "Error"): Value {
  requireNew(new.target, "DOMException");
  const error = newError(JS_CLASS_ERROR, prototypeFor(new.target) ?? DOMExceptionPrototype);
  addHidden(error, "message", $toString(message));
  addHidden(error, "name", $toString(name));
  return error;
}

export function domException(name: string, message: string): Value {
  return new (constructDOMException as Value)(message, name);
}

/** The legacy codes, of the names that are still in use outside a document. */
export function domExceptionCode(this: Value): number {
  const codes: Value = {
    IndexSizeError: 1, InvalidCharacterError: 5, NotFoundError: 8, NotSupportedError: 9,
    InvalidStateError: 11, SyntaxError: 12, InvalidAccessError: 15, TypeMismatchError: 17,
    SecurityError: 18, NetworkError: 19, AbortError: 20, QuotaExceededError: 22, TimeoutError: 23,
    DataCloneError: 25,
  };
  const code = codes[this.name];
  return typeof code === "number" ? code : 0;
}
