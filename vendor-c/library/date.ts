// Date where it converts a program's values. builtins/date.c has the calendar.
import { prototypeFor, requireClass, requireObject } from "./abstract";
import { ordinaryToPrimitive, toPrimitive } from "./operators";

/** TimeClip. */
function clipTime(time: number): number {
  return time >= -8.64e15 && time <= 8.64e15 ? dropFraction(time) + 0 : 0 / 0;
}

/** MakeDay, MakeTime, MakeDate and TimeClip, of seven numbers. */
function joinTime(parts: number[]): number {
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    if (part === (part | 0)) continue;
    if (part - part !== 0) return 0 / 0;
    parts[i] = dropFraction(part);
  }
  const month = ((parts[KN_DATE_MONTH] % 12) + 12) % 12;
  const year = parts[KN_DATE_YEAR] + (parts[KN_DATE_MONTH] - month) / 12;
  if (year < -1e6 || year > 1e6) return 0 / 0;
  const day = daysToMonth(year | 0, month | 0) + parts[KN_DATE_DAY] - 1;
  const clock =
    parts[KN_DATE_HOUR] * 3600000 +
    parts[KN_DATE_MINUTE] * 60000 +
    parts[KN_DATE_SECOND] * 1000 +
    parts[KN_DATE_MILLISECOND];
  return clipTime(day * 86400000 + clock);
}

function timeFromArguments(values: Value[]): number {
  const parts = [0 / 0, 0, 1, 0, 0, 0, 0];
  for (let i = 0; i < values.length && i < parts.length; i++) parts[i] = +values[i];
  const year = parts[KN_DATE_YEAR];
  if (year > -1 && year < 100) parts[KN_DATE_YEAR] = 1900 + (year | 0);
  return joinTime(parts);
}

function timeFromValue(value: Value): number {
  if ($classOf(value) === JS_CLASS_DATE) return $field(currentCell(value), 0);
  const primitive = $toPrimitive(value);
  return typeof primitive === "string" ? parseDate(primitive) : clipTime(+primitive);
}

export function dateConstructor(...values: Value[]): Value {
  const target: Value = new.target;
  const count = target ? values.length : 0;
  const time = count === 0 ? currentTime() : count === 1 ? timeFromValue(values[0]) : timeFromArguments(values);
  const date = newInstance(JS_CLASS_DATE, target && prototypeFor(target));
  $setField(date, 0, time);
  return target ? date : $call(dateToString, date);
}

export function dateUTC(...values: Value[]): number {
  return timeFromArguments(values);
}

/** Every setter but setTime: replaces the parts from `first` on. */
export function setDateParts(date: Value, first: number, values: Value[]): number {
  const before = $field(currentCell(date), 0);
  const parts = splitTime(before || 0);
  for (let i = 0; i < values.length; i++) parts[first + i] = +values[i];
  if (before !== before && first !== KN_DATE_YEAR) return before;
  const time = joinTime(parts);
  $setField(thawedCell(date), 0, time);
  return time;
}

export function dateSetTime(this: Value, value: Value): number {
  requireClass(this, JS_CLASS_DATE, "Date");
  const time = clipTime(+value);
  $setField(thawedCell(this), 0, time);
  return time;
}

export function dateToJSON(this: Value): Value {
  const object = toObject(this);
  const time = toPrimitive(object, "number");
  return typeof time === "number" && time - time !== 0 ? null : object.toISOString();
}

export function dateToPrimitive(this: Value, hint: Value): Value {
  requireObject(this);
  if (hint !== "number" && hint !== "string" && hint !== "default") {
    throwAbout(JS_CLASS_TYPE_ERROR, "% is not a valid hint", hint);
  }
  return ordinaryToPrimitive(this, hint === "number" ? hint : "string");
}
