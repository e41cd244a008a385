// The html tag of kiln:http, which keeps text as text in a page.
import { isArray } from "./abstract";
import { newBranded, stateOf } from "./branded";
import { cut } from "./web_text";

export function constructHtml(markup: Value): Value {
  return newBranded(new.target, constructHtml, $toString(markup));
}

export function htmlToString(this: Value): string {
  return stateOf(this, constructHtml);
}

function markupOf(value: Value, escaped: string): string {
  if (value === undefined || value === null || value === false) return "";
  if ($classOf(value) === JS_CLASS_BRANDED && $field(value, 0) === constructHtml) return $field(value, 1);
  let markup = "";
  if (isArray(value)) {
    for (let i = 0; i < value.length; i++) markup += markupOf(value[i], escaped);
    return markup;
  }
  const text = $toString(value);
  for (let start = 0, stop; ; start = stop + 1) {
    markup += cut(text, start, (stop = spanText(text, start, escaped)));
    if (stop === text.length) return markup;
    const character = text[stop];
    markup += `&${character === "&" ? "amp" : character === "<" ? "lt" : character === ">" ? "gt" : character === '"' ? "quot" : "#" + $call(originalCharCodeAt, text, stop)};`;
  }
}

export function htmlTag(strings: Value, ...values: Value[]): Value {
  if (!isArray(strings) || !isArray(strings.raw)) throw new TypeError("html is a tag for a template, as in html`<p>${text}</p>`");
  let markup = "";
  for (let i = 0; i < strings.length; i++) {
    const literal: string = strings[i] ?? strings.raw[i];
    markup += literal;
    // A value right after "=" may be an attribute without quotes, which a space would end.
    if (i < values.length) markup += markupOf(values[i], literal[literal.length - 1] === "=" ? "&<>\"' \t\n\f\r`=" : "&<>\"'");
  }
  return new (constructHtml as Value)(markup);
}
