// RegExp as the standard spells it out, for objects and prototypes that a program has changed.
// builtins/regexp.c has the quick paths, and checks that `this` is an object before it falls back.

import { iteratorResult, lengthOf, requireClass, requireObject, prototypeFor, speciesConstructor, toInteger, toLength } from "./abstract";
import { isRegExp } from "./string";

const enum IteratorField {
  /** Undefined once the iterator is done. */
  RegExp,
  Subject,
  Global,
  Unicode,
}

function hasFlag(flags: string, letter: string): boolean {
  return $call(textIndexOf, flags, letter) >= 0;
}

function originalFlags(regexp: Value): string {
  const bits = regExpFlagBits(regexp);
  let flags = "";
  for (let i = 0; bits >> i !== 0; i++) {
    if ((bits >> i) & 1) flags += "dgimsuy"[i];
  }
  return flags;
}

function regExpCreate(source: Value, flags: Value): Value {
  return newRegExp(source === undefined ? "" : $toString(source), flags === undefined ? "" : $toString(flags));
}

export function regExpConstructor(pattern: Value, flags: Value): Value {
  const patternIsRegExp = isRegExp(pattern);
  if (new.target === undefined && patternIsRegExp && flags === undefined && pattern.constructor === RegExp) {
    return pattern;
  }
  let source = pattern;
  if ($classOf(pattern) === JS_CLASS_REGEXP) {
    source = $field(pattern, KN_REGEXP_SOURCE_FIELD);
    if (flags === undefined) flags = originalFlags(pattern);
  } else if (patternIsRegExp) {
    source = pattern.source;
    if (flags === undefined) flags = pattern.flags;
  }
  const prototype = new.target === undefined ? undefined : prototypeFor(new.target);
  const regexp = regExpCreate(source, flags);
  if (prototype !== undefined && prototype !== RegExpPrototype) setPrototypeOf(regexp, prototype);
  return regexp;
}

// ---- Text ----

/** Escapes what would end a literal: a slash outside a class, or a line. */
export function regExpSource(this: Value): string {
  if (this === RegExpPrototype) return "(?:)";
  requireClass(this, JS_CLASS_REGEXP, "RegExp");
  const source: string = $field(this, KN_REGEXP_SOURCE_FIELD);
  if (source === "") return "(?:)";
  let result = "";
  let copied = 0;
  let inClass = false;
  let escaped = false;
  for (let i = 0; i < source.length; i++) {
    const unit = source[i];
    let spelling = unit === "\n" ? "n" : unit === "\r" ? "r" : unit === "\u2028" ? "u2028" : unit === "\u2029" ? "u2029" : "";
    if (!escaped) {
      if (unit === "[" || unit === "]") inClass = unit === "[";
      else if (unit === "/" && !inClass) spelling = "/";
    }
    if (spelling !== "") {
      result += $call(textSlice, source, copied, i) + (escaped ? "" : "\\") + spelling;
      copied = i + 1;
    }
    escaped = !escaped && unit === "\\";
  }
  return result + $call(textSlice, source, copied);
}

export function regExpFlags(this: Value): string {
  requireObject(this);
  let flags = "";
  if (this.hasIndices) flags += "d";
  if (this.global) flags += "g";
  if (this.ignoreCase) flags += "i";
  if (this.multiline) flags += "m";
  if (this.dotAll) flags += "s";
  if (this.unicode) flags += "u";
  if (this.sticky) flags += "y";
  return flags;
}

export function regExpToString(this: Value): string {
  requireObject(this);
  return "/" + $toString(this.source) + "/" + $toString(this.flags);
}

// ---- Helpers of the quick paths ----

/** The loop's edge is where a long match lets the context be suspended. */
export function regExpFinishJob(job: Value): Value {
  for (;;) {
    const result = resumeRegExpJob(job);
    if (result !== $hole) return result;
  }
}

/** exec, when lastIndex is no small integer. */
export function regExpExecFromAnyIndex(this: Value, subject: string): Value {
  const index = toLength(this.lastIndex);
  return runRegExp(KN_REGEXP_EXEC, this, subject, index > subject.length ? subject.length + 1 : index);
}

function advance(subject: string, index: number, unicode: boolean): number {
  return index + (unicode && index < subject.length ? nextCharacter(subject, index).length : 1);
}

/** The standard finds all the matches first, but these searches have no effect that a replacer could see. */
export function regExpReplaceByCalling(this: Value, subject: string, replacer: Value, flags: number): string {
  let result = "";
  let copied = 0;
  let from = 0;
  do {
    const args = runRegExp(KN_REGEXP_ARGUMENTS, this, subject, from);
    if (args === null) break;
    const count = args.length;
    const index = args[typeof args[count - 1] === "string" ? count - 2 : count - 3];
    result += $call(textSlice, subject, copied, index);
    copied = index + args[0].length;
    result += $toString(applyArray(replacer, undefined, args));
    from = copied > index ? copied : advance(subject, index, (flags & KN_REGEXP_UNICODE) !== 0);
  } while (flags & KN_REGEXP_GLOBAL);
  return result + $call(textSlice, subject, copied);
}

// ---- The general protocol ----

function execute(regexp: Value, subject: string): Value {
  const exec = regexp.exec;
  const result = $call(typeof exec === "function" ? exec : regExpBuiltinExec, regexp, subject);
  if (result !== null && !$isObject(result)) throwAbout(JS_CLASS_TYPE_ERROR, "exec returned %, not an object or null", result);
  return result;
}

/** Returns the text of a global search's match, having stepped on if it is empty. */
function passMatch(regexp: Value, subject: string, match: Value, unicode: boolean): string {
  const text = $toString(match[0]);
  if (text === "") regexp.lastIndex = advance(subject, toLength(regexp.lastIndex), unicode);
  return text;
}

export function regExpTest(this: Value, string: Value): boolean {
  return execute(this, $toString(string)) !== null;
}

export function regExpMatch(this: Value, string: Value): Value {
  const subject = $toString(string);
  const flags = $toString(this.flags);
  if (!hasFlag(flags, "g")) return execute(this, subject);
  const unicode = hasFlag(flags, "u");
  this.lastIndex = 0;
  const texts: string[] = [];
  for (let match; (match = execute(this, subject)) !== null; ) {
    $append(texts, passMatch(this, subject, match, unicode));
  }
  return texts.length === 0 ? null : texts;
}

export function regExpSearch(this: Value, string: Value): Value {
  const subject = $toString(string);
  const previous = this.lastIndex;
  if (!isSameValue(previous, 0)) this.lastIndex = 0;
  const match = execute(this, subject);
  if (!isSameValue(this.lastIndex, previous)) this.lastIndex = previous;
  return match === null ? -1 : match.index;
}

/** GetSubstitution. This does $<name>, and leaves what lies between to C. */
function substituteNamed(template: string, subject: string, position: number, groups: Value[], named: Value): string {
  let result = "";
  let copied = 0;
  for (let i = 0; named !== undefined && i + 1 < template.length; i++) {
    if (template[i] !== "$") continue;
    if (template[i + 1] === "$") {
      i++;
    } else if (template[i + 1] === "<") {
      const close: number = $call(textIndexOf, template, ">", i);
      if (close < 0) break;
      result += substitute($call(textSlice, template, copied, i), subject, position, groups);
      const group = named[$call(textSlice, template, i + 2, close)];
      if (group !== undefined) result += $toString(group);
      i = close;
      copied = close + 1;
    }
  }
  return result + substitute($call(textSlice, template, copied), subject, position, groups);
}

export function regExpReplace(this: Value, string: Value, replacement: Value): string {
  const subject = $toString(string);
  const calls = typeof replacement === "function";
  if (!calls) replacement = $toString(replacement);
  const flags = $toString(this.flags);
  const global = hasFlag(flags, "g");
  if (global) this.lastIndex = 0;
  const matches: Value[] = [];
  for (let match; (match = execute(this, subject)) !== null; ) {
    $append(matches, match);
    if (!global) break;
    passMatch(this, subject, match, hasFlag(flags, "u"));
  }

  let result = "";
  let copied = 0;
  for (let i = 0; i < matches.length; i++) {
    const match = matches[i];
    const count = lengthOf(match);
    const text = $toString(match[0]);
    const index = toInteger(match.index);
    const position = index <= 0 ? 0 : index > subject.length ? subject.length : index;
    const groups: Value[] = [text];
    for (let number = 1; number < count; number++) {
      const group = match[number];
      $append(groups, group === undefined ? group : $toString(group));
    }
    const named = match.groups;
    let piece: string;
    if (calls) {
      $append(groups, position, subject);
      if (named !== undefined) $append(groups, named);
      piece = $toString(applyArray(replacement, undefined, groups));
    } else {
      piece = substituteNamed(replacement, subject, position, groups, named === undefined ? named : toObject(named));
    }
    if (position >= copied) {
      result += $call(textSlice, subject, copied, position) + piece;
      copied = position + text.length;
    }
  }
  return result + $call(textSlice, subject, copied);
}

export function regExpSplit(this: Value, string: Value, limit: Value): Value[] {
  const subject = $toString(string);
  const species = speciesConstructor(this, RegExp);
  const flags = $toString(this.flags);
  const unicode = hasFlag(flags, "u");
  const splitter = new species(this, hasFlag(flags, "y") ? flags : flags + "y");
  const most = limit === undefined ? 0xffffffff : limit >>> 0;
  const parts: Value[] = [];
  if (most === 0 || (subject === "" && execute(splitter, subject) !== null)) return parts;
  let start = 0;
  for (let index = 0; index < subject.length; ) {
    splitter.lastIndex = index;
    const match = execute(splitter, subject);
    let end = match === null ? start : toLength(splitter.lastIndex);
    if (end > subject.length) end = subject.length;
    if (end === start) {
      index = advance(subject, index, unicode);
      continue;
    }
    $append(parts, $call(textSlice, subject, start, index));
    if (parts.length === most) return parts;
    const count = lengthOf(match);
    for (let number = 1; number < count; number++) {
      $append(parts, match[number]);
      if (parts.length === most) return parts;
    }
    index = start = end;
  }
  $append(parts, $call(textSlice, subject, start));
  return parts;
}

export function regExpMatchAll(this: Value, string: Value): Value {
  requireObject(this);
  const subject = $toString(string);
  const species = speciesConstructor(this, RegExp);
  const flags = $toString(this.flags);
  const matcher = new species(this, flags);
  matcher.lastIndex = toLength(this.lastIndex);
  const iterator = newInstance(JS_CLASS_REGEXP_STRING_ITERATOR, undefined);
  $setField(iterator, IteratorField.RegExp, matcher);
  $setField(iterator, IteratorField.Subject, subject);
  $setField(iterator, IteratorField.Global, hasFlag(flags, "g"));
  $setField(iterator, IteratorField.Unicode, hasFlag(flags, "u"));
  return iterator;
}

export function regExpIteratorNext(this: Value): Value {
  requireClass(this, JS_CLASS_REGEXP_STRING_ITERATOR, "RegExp String Iterator");
  const regexp = $field(this, IteratorField.RegExp);
  const subject = $field(this, IteratorField.Subject);
  const match = regexp === undefined ? null : execute(regexp, subject);
  if (match !== null && $field(this, IteratorField.Global)) {
    passMatch(regexp, subject, match, $field(this, IteratorField.Unicode));
  } else {
    $setField(this, IteratorField.RegExp, undefined);
  }
  return match === null ? iteratorResult(undefined, true) : iteratorResult(match, false);
}
