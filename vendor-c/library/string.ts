// The parts of String that call back or meet objects. builtins/string*.c have the rest.

import { getMethod, iteratorResult, lengthOf, requireClass, requireCoercible } from "./abstract";

const enum IteratorField {
  String,
  Index,
}

export function stringRaw(template: Value, ...substitutions: Value[]): string {
  const literals = toObject(toObject(template).raw);
  const count = lengthOf(literals);
  let result = "";
  for (let i = 0; i < count; i++) {
    result += $toString(literals[i]);
    if (i + 1 < count && i < substitutions.length) result += $toString(substitutions[i]);
  }
  return result;
}

export function stringIterator(this: Value): Value {
  requireCoercible(this);
  const string = $toString(this);
  const iterator = newInstance(JS_CLASS_STRING_ITERATOR, undefined);
  $setField(iterator, IteratorField.String, string);
  $setField(iterator, IteratorField.Index, 0);
  return iterator;
}

/** The next character, or a hole at the end. */
export function stringIteratorStep(iterator: Value): Value {
  const string: string = $field(iterator, IteratorField.String);
  const index: number = $field(iterator, IteratorField.Index);
  if (index >= string.length) return $hole;
  const character = nextCharacter(string, index);
  $setField(iterator, IteratorField.Index, index + character.length);
  return character;
}

export function stringIteratorNext(this: Value): Value {
  const character = stringIteratorStep(requireClass(this, JS_CLASS_STRING_ITERATOR, "String Iterator"));
  return character === $hole ? iteratorResult(undefined, true) : iteratorResult(character, false);
}

export function isRegExp(value: Value): boolean {
  if (!$isObject(value)) return false;
  const matcher = value[symbolMatch];
  return matcher === undefined ? $classOf(value) === JS_CLASS_REGEXP : !!matcher;
}

/** includes, startsWith or endsWith, when what is sought is an object. */
export function stringContainsObject(this: string, sought: Value, position: Value, where: number): boolean {
  if (isRegExp(sought)) throw new TypeError("includes, startsWith and endsWith do not take a regular expression");
  const method = where === KN_STRING_START ? textStartsWith : where === KN_STRING_END ? textEndsWith : textIncludes;
  return $call(method, this, $toString(sought), position);
}

export function stringSplitByObject(this: Value, separator: Value, limit: Value): Value {
  requireCoercible(this);
  const splitter = getMethod(separator, symbolSplit);
  if (splitter !== undefined) return $call(splitter, separator, this, limit);
  return $call(textSplit, this, separator, limit);
}

function requireGlobal(pattern: Value, method: string): void {
  if (!isRegExp(pattern)) return;
  const flags = pattern.flags;
  requireCoercible(flags);
  if ($call(textIndexOf, flags, "g") < 0) throw new TypeError(method + " needs a regular expression with the g flag");
}

/** match, matchAll or search, by the symbol of its method. */
export function stringMatchBy(this: Value, pattern: Value, symbol: symbol): Value {
  requireCoercible(this);
  const all = symbol === symbolMatchAll;
  if ($isObject(pattern)) {
    if (all) requireGlobal(pattern, "matchAll");
    const matcher = getMethod(pattern, symbol);
    if (matcher !== undefined) return $call(matcher, pattern, this);
  }
  const subject = $toString(this);
  return newRegExp(pattern === undefined ? "" : $toString(pattern), all ? "g" : "")[symbol](subject);
}

export function stringMatchAll(this: Value, pattern: Value): Value {
  return $call(stringMatchBy, this, pattern, symbolMatchAll);
}

/** replace or replaceAll, when the pattern is an object. */
export function stringReplaceObject(this: Value, pattern: Value, replacement: Value, which: number): Value {
  requireCoercible(this);
  if (which === KN_STRING_EVERY_MATCH) requireGlobal(pattern, "replaceAll");
  const replacer = getMethod(pattern, symbolReplace);
  if (replacer !== undefined) return $call(replacer, pattern, this, replacement);
  const method = which === KN_STRING_EVERY_MATCH ? textReplaceAll : textReplace;
  return $call(method, $toString(this), $toString(pattern), replacement);
}

/** replace or replaceAll, with a string to look for and a function. */
export function stringReplaceByCalling(this: string, sought: string, replacer: Value, which: number): string {
  let result = "";
  let copied = 0;
  for (let from = 0; from <= this.length; from = copied + (sought === "" ? 1 : 0)) {
    const index: number = $call(textIndexOf, this, sought, from);
    if (index < 0) break;
    result += $call(textSlice, this, copied, index);
    result += $toString(replacer(sought, index, this));
    copied = index + sought.length;
    if (which === KN_STRING_FIRST_MATCH) break;
  }
  return result + $call(textSlice, this, copied);
}
