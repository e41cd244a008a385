// kiln:kv and kiln:retained. Both hold CBOR. To the platform, a value is a file named after its key.
import { toUtf8 } from "./bytes";
import { cborDecode, cborEncode } from "./cbor";
import { checkFileResult, failFile } from "./fs";

const MAX_KEY_BYTES = 64;
const MAX_VALUE_BYTES = 4000;
const VALUES_QUOTA = 16384;
/** What a value costs beside its bytes: about what NVS spends on one. */
const VALUE_ENTRY_BYTES = 128;

function nameOfKey(key: Value): Uint8Array {
  if (typeof key !== "string" || key === "") throwAbout(JS_CLASS_TYPE_ERROR, "% is not a key: give some text", key);
  const name = key.length > MAX_KEY_BYTES ? undefined : escapeValueKey(key);
  // Text with nothing to escape is ASCII.
  if (name === undefined || (name !== key && validateTyped(toUtf8(key)) > MAX_KEY_BYTES)) {
    failFile("ENAMETOOLONG", `a key has at most ${MAX_KEY_BYTES} bytes`, key);
  }
  return toUtf8(name + "\0");
}

/** Negative if there is no such value. */
function sizeOfValue(name: Uint8Array, key: string): number {
  const size = fileOperation(KN_FILE_VALUES + KN_FILE_STAT, name);
  return size === KILN_FILE_NOT_FOUND ? size : checkFileResult(size, key);
}

/** Names and sizes in turn. */
function listValues(): Value[] {
  return checkFileResult(fileOperation(KN_FILE_VALUES + KN_FILE_LIST, toUtf8("\0")), "kiln:kv");
}

export function kvUsage(): Value {
  if (fileState.usedByValues === undefined) {
    const items = listValues();
    let used = 0;
    for (let i = 1; i < items.length; i += 2) used += VALUE_ENTRY_BYTES + items[i];
    fileState.usedByValues = used;
  }
  return { used: fileState.usedByValues, quota: VALUES_QUOTA };
}

/** Writes a value, or with no bytes removes it. Gives whether there was one. */
function changeValue(key: string, name: Uint8Array, bytes?: Uint8Array): boolean {
  const old = sizeOfValue(name, key);
  const growth = (bytes ? VALUE_ENTRY_BYTES + validateTyped(bytes) : 0) - (old < 0 ? 0 : VALUE_ENTRY_BYTES + old);
  const used = growth > 0 ? kvUsage().used : fileState.usedByValues;
  if (growth > 0 && used + growth > VALUES_QUOTA) failFile("EDQUOT", `the quota of ${VALUES_QUOTA} bytes would be exceeded`, key);
  if (bytes || old >= 0) {
    fileState.usedByValues = undefined;
    checkFileResult(fileOperation(KN_FILE_VALUES + (bytes ? KN_FILE_WRITE : KN_FILE_REMOVE), name, bytes), key);
    if (used !== undefined) fileState.usedByValues = used + growth;
  }
  return old >= 0;
}

export function kvGet(key: string): Value {
  const name = nameOfKey(key);
  const size = sizeOfValue(name, key);
  if (size < 0) return undefined;
  if (size > MAX_VALUE_BYTES) failFile("EIO", "what is stored is not a value", key);
  const bytes = new Uint8Array(size);
  checkFileResult(fileOperation(KN_FILE_VALUES + KN_FILE_READ, name, bytes, 0), key);
  return cborDecode(bytes);
}

export function kvSet(key: string, value: Value): void {
  const name = nameOfKey(key);
  const bytes = value === undefined ? undefined : cborEncode(value);
  if (bytes && validateTyped(bytes) > MAX_VALUE_BYTES) {
    failFile("EFBIG", `the value takes ${validateTyped(bytes)} bytes, and the limit is ${MAX_VALUE_BYTES}`, key);
  }
  changeValue(key, name, bytes);
}

export function kvHas(key: string): boolean {
  return sizeOfValue(nameOfKey(key), key) >= 0;
}

export function kvRemove(key: string): boolean {
  return changeValue(key, nameOfKey(key));
}

export function kvKeys(): string[] {
  const items = listValues();
  const keys: string[] = [];
  for (let i = 0; i < items.length; i += 2) $append(keys, unescapeValueKey(items[i]));
  return $call(sortValueKeys, keys);
}

export function kvClear(): void {
  const keys = kvKeys();
  for (let i = 0; i < keys.length; i++) kvRemove(keys[i]);
}

export function retainedGet(): Value {
  const bytes = retainedBytes();
  return bytes && cborDecode(bytes);
}

export function retainedSet(value: Value): void {
  retainedBytes(value === undefined ? new Uint8Array(0) : cborEncode(value));
}
