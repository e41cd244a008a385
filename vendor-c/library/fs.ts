// kiln:fs.
import { fromUtf8, sliceBytes, toUtf8 } from "./bytes";

/** What a file or folder costs beside its contents, so that empty ones are limited too. */
const ENTRY_BYTES = 64;

export function failFile(code: string, cause: string, path: string): never {
  const error = new Error(`${path}: ${cause}`);
  $define(error, "code", code);
  throw error;
}

/** The path as the platform takes it: with a NUL, and no empty or "." part. */
function checkPath(path: Value, mayBeRoot?: boolean): Uint8Array {
  if (typeof path !== "string") throwAbout(JS_CLASS_TYPE_ERROR, "% is not a path", path);
  const parts = $call(textSplit, path, "/");
  let clean = "";
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    if (part === ".." || path[0] === "/" || $call(textIncludes, part, "\\") || $call(textIncludes, part, "\0")) {
      failFile("EACCES", 'a path is relative to the data folder, and has no "..", backslash or NUL', path);
    }
    if (part !== "" && part !== ".") clean += clean === "" ? part : "/" + part;
  }
  if (clean === "" && !mayBeRoot) failFile("EACCES", "this is the data folder itself", path);
  const bytes = toUtf8(clean + "\0");
  if (validateTyped(bytes) > KN_FILE_MAX_PATH + 1) failFile("ENAMETOOLONG", `a path has at most ${KN_FILE_MAX_PATH} bytes`, path);
  return bytes;
}

function perform(operation: number, path: string, bytes?: Uint8Array, offset?: number): Value {
  const mayBeRoot = operation === KN_FILE_LIST || operation === KN_FILE_STAT;
  return checkFileResult(fileOperation(operation, checkPath(path, mayBeRoot), bytes, offset), path);
}

/** Throws if the result is a KilnFileError. */
export function checkFileResult(result: Value, path: string): Value {
  if (typeof result !== "number" || result >= 0) return result;
  // In the order of KilnFileError.
  const codes = ["ENOENT", "EEXIST", "EKIND", "ENOTEMPTY", "ENOSPC", "EACCES"];
  const causes = ["no such file or folder", "it exists already", "a file where a folder must be, or the reverse", "the folder is not empty", "the storage is full", "access is denied"];
  return failFile(codes[~result] ?? "EIO", causes[~result] ?? "the operation failed", path);
}

function costOfSize(size: number): number {
  return size < 0 ? 0 : size === KN_FILE_FOLDER ? ENTRY_BYTES : ENTRY_BYTES + size;
}

function costOf(path: string): number {
  return costOfSize(fileOperation(KN_FILE_STAT, checkPath(path)));
}

function costOfFolder(path: string): number {
  const items = perform(KN_FILE_LIST, path);
  let cost = 0;
  for (let i = 0; i < items.length; i += 2) {
    cost += costOfSize(items[i + 1]);
    if (items[i + 1] === KN_FILE_FOLDER) cost += costOfFolder(path + "/" + items[i]);
  }
  return cost;
}

export function fsUsage(): Value {
  return { used: (fileState.used ??= costOfFolder(".")), quota: fileOperation(KN_FILE_QUOTA) };
}

/** Performs an operation that changes the use by `growth`. */
function change(growth: number, operation: number, path: string, bytes?: Uint8Array): void {
  checkPath(path);
  const used = growth > 0 ? fsUsage().used : fileState.used;
  if (growth > 0 && used + growth > fileOperation(KN_FILE_QUOTA)) {
    failFile("EDQUOT", `the quota of ${fileOperation(KN_FILE_QUOTA)} bytes would be exceeded`, path);
  }
  // After a failure the use is counted afresh: part may have been written.
  fileState.used = undefined;
  perform(operation, path, bytes);
  if (used !== undefined) fileState.used = used + growth;
}

function checkExtent(count: Value, otherwise: number): number {
  if (count === undefined) return otherwise;
  if (typeof count !== "number" || !(count >= 0) || count % 1 > 0) throwAbout(JS_CLASS_RANGE_ERROR, "% is not a count of bytes", count);
  return count;
}

export function fsReadFile(path: string, part?: Value): Uint8Array {
  const skipped = checkExtent(part?.offset, 0);
  const length = checkExtent(part?.length, KN_FILE_FOLDER);
  const whole = perform(KN_FILE_STAT, path);
  const offset = skipped < whole ? skipped | 0 : whole;
  const size = length < whole - offset ? length : whole - offset;
  const limit = fileOperation(KN_FILE_READ_LIMIT);
  if (whole === KN_FILE_FOLDER) failFile("EKIND", "it is a folder", path);
  if (size > limit) failFile("EFBIG", `it has ${size} bytes, and the read limit is ${limit}`, path);
  const bytes = new Uint8Array(size);
  const count = perform(KN_FILE_READ, path, bytes, offset);
  return count < size ? sliceBytes(bytes, 0, count) : bytes;
}

export function fsReadText(path: string, part?: Value): string {
  const bytes = fsReadFile(path, part);
  return fromUtf8(bytes, 0, validateTyped(bytes), false)!;
}

export function fsWriteFile(path: string, data: Value): void {
  const bytes = typeof data === "string" ? toUtf8(data) : bytesOf(data);
  change(ENTRY_BYTES + validateTyped(bytes) - costOf(path), KN_FILE_WRITE, path, bytes);
}

export function fsAppendFile(path: string, data: Value): void {
  const bytes = typeof data === "string" ? toUtf8(data) : bytesOf(data);
  change((costOf(path) === 0 ? ENTRY_BYTES : 0) + validateTyped(bytes), KN_FILE_APPEND, path, bytes);
}

export function fsMakeFolder(path: string): void {
  change(ENTRY_BYTES, KN_FILE_MAKE_FOLDER, path);
}

export function fsRemove(path: string): void {
  change(-costOf(path), KN_FILE_REMOVE, path);
}

export function fsRename(path: string, newPath: string): void {
  const replaced = costOf(newPath);
  change(0, KN_FILE_RENAME, path, checkPath(newPath));
  // The two paths may name one file, so what was freed is not known.
  if (replaced > 0) fileState.used = undefined;
}

export function fsExists(path: string): boolean {
  return fileOperation(KN_FILE_STAT, checkPath(path, true)) >= 0;
}

export function fsStat(path: string): Value {
  const size = perform(KN_FILE_STAT, path);
  return { size: size === KN_FILE_FOLDER ? 0 : size, isFolder: size === KN_FILE_FOLDER };
}

export function fsList(path = "."): string[] {
  const items = perform(KN_FILE_LIST, path);
  const names: string[] = [];
  for (let i = 0; i < items.length; i += 2) $append(names, items[i]);
  return names;
}
