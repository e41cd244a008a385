// crypto.getRandomValues.
import { domException } from "./branded";

export function getRandomValues(array: Value): Value {
  const classId = $classOf(array);
  const isFloat = classId === JS_CLASS_FLOAT32_ARRAY || classId === JS_CLASS_FLOAT64_ARRAY;
  if (classId < JS_CLASS_UINT8C_ARRAY || classId > JS_CLASS_BIGUINT64_ARRAY || isFloat) {
    throw domException("TypeMismatchError", "getRandomValues takes a typed array of integers");
  }
  if (validateTyped(bytesOf(array)) > 65536) throw domException("QuotaExceededError", "getRandomValues fills at most 65536 bytes");
  if (!fillWithEntropy(array)) throw domException("NotSupportedError", "this platform has no source of entropy");
  return array;
}
