// The console's format strings. builtins/console.c writes plain text without coming here.
import { inspect, inspectToDepth } from "./inspect";

/** Whether an object has been given a toString by a program. */
function describesItself(object: Value): boolean {
  const method = object.toString;
  return typeof method === "function" && !isBuiltIn(method);
}

/** The text for `%` and a letter, or undefined if that is no directive. */
function applyDirective(letter: string, value: Value): string | undefined {
  switch (letter) {
    case "s":
      if (typeof value === "string" || ($isObject(value) && describesItself(value)))
        return $toString(value);
      return inspectToDepth(value, 0);
    case "d":
    case "i":
    case "f":
      if (typeof value === "symbol") return "NaN";
      if (letter === "f") return inspect(parseFloat(value));
      return inspect(typeof value === "bigint" ? value : letter === "d" ? +value : parseInt(value));
    case "j":
      return $toString(originalStringify(value));
    case "o":
      return inspectToDepth(value, 4);
    case "O":
      return inspectToDepth(value, 2);
    case "c":
      return "";
  }
  return undefined;
}

function formatLine(args: Value[]): string {
  const format = args[0];
  let line = "";
  let used = 1;
  if (typeof format === "string" && args.length > 1) {
    for (let i = 0; i < format.length; i++) {
      let text;
      if (format[i] === "%" && i + 1 < format.length) {
        if (format[i + 1] === "%") text = "%";
        else if (
          used < args.length &&
          (text = applyDirective(format[i + 1], args[used])) !== undefined
        )
          used++;
      }
      line += text ?? format[i];
      if (text !== undefined) i++;
    }
  } else {
    line = inspect(format);
  }
  while (used < args.length) line += " " + inspect(args[used++]);
  return line;
}

export function formatToOutput(...args: Value[]): void {
  writeOutputLine(formatLine(args));
}

export function formatToErrors(...args: Value[]): void {
  writeErrorLine(formatLine(args));
}

export function consoleAssert(condition: Value, ...args: Value[]): void {
  if (!condition)
    writeErrorLine(args.length > 0 ? "Assertion failed: " + formatLine(args) : "Assertion failed");
}
