// kiln:test. It reports to internal/testrun in lines that start with a record separator.
import { isArray, requireCallable } from "./abstract";
import { listEntries } from "./clone";
import { joinPieces } from "./inspect_layout";
import { promiseThen } from "./promise";
import { inspect, inspectToDepth } from "./inspect";
import { startTimeout } from "./loop";
import { hasOwnKey, isErrorObject } from "./object";

const MAX_DIFFERENCES = 10;

async function runTests(tests: Value[]): Promise<void> {
  for (let i = 0; i < tests.length; i += 2) {
    writeOutputLine("\x1estart " + originalStringify(tests[i]));
    try {
      await $call(tests[i + 1], undefined);
      writeOutputLine("\x1epass");
    } catch (error) {
      writeOutputLine("\x1efail " + originalStringify(inspect(error)));
    }
  }
  writeOutputLine("\x1eend");
}

export function declareTest(name: Value, body: Value): void {
  if (testState.tests === undefined) startTimeout(runTests, 0, (testState.tests = []));
  $append(testState.tests, $toString(name), requireCallable(body));
}

/** What an object holds beside its properties. */
function contentsOf(object: Value): Value {
  const classId = $classOf(object);
  if (classId === JS_CLASS_MAP || classId === JS_CLASS_SET) return listEntries(object);
  if (classId === JS_CLASS_DATE) return $call(originalGetTime, object);
  if (classId === JS_CLASS_REGEXP) return $call(originalRegExpToString, object);
  if (classId === JS_CLASS_ARRAY_BUFFER || classId === JS_CLASS_DATA_VIEW) return bytesOf(object);
  if (classId === JS_CLASS_STRING || (classId >= JS_CLASS_NUMBER && classId <= JS_CLASS_BIGINT)) return $field(object, 0);
  if (isErrorObject(object)) return object.name + ": " + object.message;
  if (isArray(object)) return object.length;
  // What cannot be looked into equals only itself.
  if (classId === JS_CLASS_BRANDED) return $field(object, 1) === undefined ? undefined : $hole;
  return classId === JS_CLASS_OBJECT || (classId >= JS_CLASS_PROXY && classId <= JS_CLASS_BIGUINT64_ARRAY) ? undefined : $hole;
}

function showSide(value: Value): string {
  return value === $hole ? "nothing" : inspectToDepth(value, 1);
}

/** Adds a line for each difference. `open` has the pairs that are being compared. */
function compareValues(actual: Value, expected: Value, path: string, lines: string[], open: Value): void {
  if (actual !== $hole && expected !== $hole && isSameValue(actual, expected)) return;
  if (lines.length === MAX_DIFFERENCES) return;
  let inner;
  let wanted;
  if (
    actual === $hole || expected === $hole || !$isObject(actual) || !$isObject(expected) || typeof actual === "function" ||
    getPrototypeOf(actual) !== getPrototypeOf(expected) || (inner = contentsOf(actual)) === $hole || (wanted = contentsOf(expected)) === $hole
  ) {
    return $append(lines, `\n  ${path}: expected ${showSide(expected)}, got ${showSide(actual)}`);
  }
  for (let pair = open; pair; pair = pair.open) if (pair.actual === actual && pair.expected === expected) return;
  open = { actual, expected, open };
  compareValues(inner, wanted, path + (isArray(actual) ? ".length" : "'s contents"), lines, open);
  for (let side = 0; side < 2; side++) {
    const keys = ownKeys(side ? actual : expected, KN_LIST_STRINGS | KN_LIST_ENUMERABLE_ONLY | KN_LIST_AS_KEYS);
    for (let i = 0; i < keys.length; i++) {
      const key = keys[i];
      if (side && hasOwnKey(expected, key)) continue;
      const step = isPlainName(key) ? "." + key : `[${originalStringify(key)}]`;
      compareValues(hasOwnKey(actual, key) ? actual[key] : $hole, side ? $hole : expected[key], path + step, lines, open);
    }
  }
}

function failAssertion(message: string): never {
  const error = new Error(message);
  addHidden(error, "name", "AssertionError");
  throw error;
}

export function assertTrue(value: Value, message: Value): void {
  if (!value) failAssertion(message ?? `expected a true value, got ${showSide(value)}`);
}

export function assertEqual(actual: Value, expected: Value): void {
  const lines: string[] = [];
  compareValues(actual, expected, "value", lines, undefined);
  if (lines.length > 0) failAssertion("the values differ" + joinPieces(lines, ""));
}

export function assertThrows(action: Value): Value {
  requireCallable(action);
  try {
    action();
  } catch (error) {
    return error;
  }
  failAssertion("nothing was thrown");
}

export function assertRejects(promise: Value): Value {
  return $call(promiseThen, promise, () => failAssertion("the promise was fulfilled"), (reason: Value) => reason);
}
