// URLSearchParams and FormData, which share their methods, and the URL encoding of forms.
import { newBranded, stateOf } from "./branded";
import { iteratePairs, type Pair, readPairs, sortPairs, visitPairs } from "./pairs";
import { isBufferOrView } from "./bytes";
import { cut, hasAnyOf, percentDecode, percentEncode, throwUnsupported, toScalars } from "./web_text";

export interface Form {
  pairs: Pair[];
  /** For the URL that it belongs to. */
  changed: boolean;
}

export function parseForm(text: string): Pair[] {
  const pairs: Pair[] = [];
  if (hasAnyOf(text, "+")) text = $call(textReplaceAll, text, "+", " ");
  for (let start = 0, end; start < text.length; start = end + 1) {
    end = spanText(text, start, "&");
    const equals = spanText(text, start, "&=");
    if (end > start) $append(pairs, { name: percentDecode(cut(text, start, equals)), value: percentDecode(cut(text, equals + 1, end)) });
  }
  return pairs;
}

export function formatForm(pairs: Pair[]): string {
  const escaped = "!\"#$%&'()+,/:;<=>?@[\\]^`{|}~";
  let text = "";
  for (let i = 0; i < pairs.length; i++) {
    text += `${i > 0 ? "&" : ""}${percentEncode(pairs[i].name, escaped)}=${percentEncode(pairs[i].value, escaped)}`;
  }
  return $call(textReplaceAll, text, " ", "+");
}

export function constructSearchParams(init: Value = ""): Value {
  let pairs: Pair[] = [];
  if ($isObject(init)) {
    readPairs(init, (name, value) => $append(pairs, { name: toScalars(name), value: toScalars(value) }));
  } else {
    const text = toScalars(init);
    pairs = parseForm(text[0] === "?" ? cut(text, 1) : text);
  }
  return newBranded(new.target, constructSearchParams, { pairs, changed: false });
}

export function constructFormData(element: Value = undefined): Value {
  if (element !== undefined) throw new TypeError("FormData takes no arguments");
  return newBranded(new.target, constructFormData, { pairs: [], changed: false });
}

function isFormData(value: Value): boolean {
  return $classOf(value) === JS_CLASS_BRANDED && $field(value, 0) === constructFormData;
}

function formOf(instance: Value): Form {
  return isFormData(instance) ? $field(instance, 1) : stateOf(instance, constructSearchParams);
}

function newPair(instance: Value, name: Value, value: Value, fileName: Value): Pair {
  if (isFormData(instance) && (fileName !== undefined || isBufferOrView(value))) throwUnsupported("files in a FormData");
  return { name: toScalars(name), value: toScalars(value) };
}

function changePairs(instance: Value): Pair[] {
  const form = formOf(instance);
  form.changed = true;
  return form.pairs;
}

/** The index of the first pair with this name, and with this value if there is one, or else the length. */
function findPair(pairs: Pair[], name: Value, value: Value): number {
  name = toScalars(name);
  if (value !== undefined) value = toScalars(value);
  let index = 0;
  while (index < pairs.length && (pairs[index].name !== name || (value !== undefined && pairs[index].value !== value))) index++;
  return index;
}

function removePairs(pairs: Pair[], start: number, name: string, value: string | undefined): void {
  let kept = start;
  for (let i = start; i < pairs.length; i++) {
    if (pairs[i].name !== name || (value !== undefined && pairs[i].value !== value)) pairs[kept++] = pairs[i];
  }
  pairs.length = kept;
}

export function formAppend(this: Value, name: Value, value: Value, fileName?: Value): void {
  const pair = newPair(this, name, value, fileName);
  $append(changePairs(this), pair);
}

export function formSet(this: Value, name: Value, value: Value, fileName?: Value): void {
  const pair = newPair(this, name, value, fileName);
  const pairs = changePairs(this);
  const index = findPair(pairs, pair.name, undefined);
  $define(pairs, index, pair);
  removePairs(pairs, index + 1, pair.name, undefined);
}

export function formDelete(this: Value, name: Value, value?: Value): void {
  name = toScalars(name);
  if (value !== undefined) value = toScalars(value);
  removePairs(changePairs(this), 0, name, value);
}

export function formGet(this: Value, name: Value): string | null {
  const pairs = formOf(this).pairs;
  const index = findPair(pairs, name, undefined);
  return index < pairs.length ? pairs[index].value : null;
}

export function formGetAll(this: Value, name: Value): string[] {
  const pairs = formOf(this).pairs;
  const values: string[] = [];
  name = toScalars(name);
  for (let i = 0; i < pairs.length; i++) if (pairs[i].name === name) $append(values, pairs[i].value);
  return values;
}

export function formHas(this: Value, name: Value, value?: Value): boolean {
  const pairs = formOf(this).pairs;
  return findPair(pairs, name, value) < pairs.length;
}

export function formSize(this: Value): number {
  return formOf(this).pairs.length;
}

export function formSort(this: Value): void {
  sortPairs(changePairs(this));
}

export function formToString(this: Value): string {
  return formatForm(formOf(this).pairs);
}

function listerOfForm(instance: Value): () => Pair[] {
  const form = formOf(instance);
  return () => form.pairs;
}

export function formKeys(this: Value): Value {
  return iteratePairs(listerOfForm(this), KN_ITERATE_KEYS);
}

export function formValues(this: Value): Value {
  return iteratePairs(listerOfForm(this), KN_ITERATE_VALUES);
}

export function formEntries(this: Value): Value {
  return iteratePairs(listerOfForm(this), KN_ITERATE_ENTRIES);
}

export function formForEach(this: Value, callback: Value, receiver?: Value): void {
  visitPairs(listerOfForm(this), this, callback, receiver);
}
