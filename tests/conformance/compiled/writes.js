// A store by name follows setters, frozen objects and new prototypes.
import { define, remove, watch } from "./watch.js";

const parent = {};
let log = "";
const setter = { set(value) { log = "set " + value; } };
const add = () => { const made = Object.create(parent); log = ""; made.v = 1; return [Object.keys(made), log]; };
watch("adding", add, define(parent, "v", setter), define(parent, "v", { value: 2, writable: false }), remove(parent, "v"),
  () => Object.setPrototypeOf(parent, new Proxy({}, { set: (_, key) => (log = "trap " + key) })), () => Object.setPrototypeOf(parent, null));

const addPlain = () => { const made = { a: 1 }; log = ""; globalThis.escaped = made; made.late = 1; return [Object.keys(made), log]; };
watch("Object.prototype", addPlain, define(Object.prototype, "late", setter), remove(Object.prototype, "late"));

const store = (object, value) => { object.n = value; return object.n; };
for (const lock of ["freeze", "seal", "preventExtensions"]) {
  const object = { n: 0 };
  watch(lock, () => store(object, lock), () => Object[lock](object));
  let make = () => ({});
  watch(lock + " when new", () => store(make(), 1), () => (make = () => Object[lock]({})));
}

const changing = { m: 0, n: 0 };
watch("changing", () => store(changing, 5), define(changing, "n", { writable: false }), define(changing, "n", setter),
  remove(changing, "n"), remove(changing, "m"));

let target = {};
watch("receivers", () => store(target, 1), ...[[], () => {}, "text", 1, null, new Uint8Array(1), new Map()].map((kind) => () => (target = kind)));

// A store to a prototype shows through its instances.
const shared = { n: 0, get: null };
const heir = Object.create(shared);
const base = Object.create(shared);
const reader = Object.create(base);
let count = 0;
const shadow = (object) => { object.n = "shadow"; };
watch("prototypes", () => [store(shared, ++count) === heir.n, typeof reader.n, shadow(Object.create(shared))], () => shadow(base));

class Fields { a = 1; b = 2; }
class Stamp extends function (object) { return object; } { a = 3; }
let stamped = () => ({});
watch("fields", () => [JSON.stringify(new Fields()), new Stamp(stamped()).a], define(Fields.prototype, "a", setter),
  () => (stamped = () => ({ a: 0 })), () => (stamped = () => Object.freeze({})), () => (stamped = () => []));
