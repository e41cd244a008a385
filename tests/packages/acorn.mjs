import { Parser, parse, tokenizer } from "acorn";

const source = String.raw`
import base, * as all from "./base.js";
/** A queue. */
export default class Queue extends base.List {
  static #made = 0n;
  größe = 0x1f + 1_000.5e-2;
  static { Queue.#made ||= 1n; }
  async *drain({ limit = Infinity, ...rest } = {}, [, second]) {
    outer: for await (const item of this.items?.[Symbol.asyncIterator]() ?? []) {
      switch (typeof item) {
        case "string": if (/^(?<word>\p{L}+)\s[^\]\u{1F600}]*$/u.test(item)) continue outer;
        default: try { yield* super.map((x) => x ** -limit) } catch { break outer } finally { rest.done = "\u{1F600}\n" }
      }
    }
  }
}
export const tagged = all.html${"`<p>${1 + 2}\\u</p>`"}; // the end
`;
const options = { ecmaVersion: 2023, sourceType: "module", locations: true };
const plain = (key, value) => (typeof value === "bigint" || value instanceof RegExp ? String(value) : value);
// A literal's value is null where the engine cannot compile it, so only its text is compared.
const withoutValue = (key, value) => (value?.regex ? { ...value, value: undefined } : plain(key, value));

const comments = [];
const tree = parse(source, { ...options, onComment: comments });
for (const statement of tree.body) console.log(JSON.stringify(statement, withoutValue));
console.log(JSON.stringify(comments));
console.log([...tokenizer(source, options)].map((token) => token.type.label).join(" "));

let functions = 0;
const Counting = Parser.extend(
  (Base) =>
    class extends Base {
      parseFunctionBody(...details) {
        functions++;
        return super.parseFunctionBody(...details);
      }
    },
);
const long = Array.from({ length: 200 }, (_, index) => `function f${index}(a) { return a.map(b => b * ${index}) }`).join("\n");
console.log(Counting.parse(long, { ecmaVersion: 2023 }).body.length, functions);

for (const bad of ["let a; let a", "x = {a = 1}", "/(?<n>a)(?<n>b)/", "class A { m() { this.#x } }", "'open", "010", "a ?? b || c"]) {
  try {
    parse(bad, options);
  } catch (error) {
    console.log(error.name, error.message, error.pos);
  }
}
