// TestTypingsMatchROM adds a call of visit for each module and global. See agreement.d.ts.
const seen = new Set([globalThis, Object.prototype, Function.prototype]);
let count = 0;

/** An object's own and inherited names, without those that the language gives it. */
function namesOf(object) {
  const names = [];
  for (; object && ![Object.prototype, Function.prototype, Error, Error.prototype].includes(object); object = Object.getPrototypeOf(object)) {
    const implied = typeof object === "function" ? ["length", "name", "prototype"] : ["constructor"];
    names.push(...Object.getOwnPropertyNames(object).filter((name) => !implied.includes(name)));
  }
  return names;
}

function check(kind, type, object) {
  const names = namesOf(object).map((name) => JSON.stringify(name));
  console.log(`type Check${count++} = Agree<${kind}<${type}, ${names.join(" | ") || "never"}>>;`);
}

// oxlint-disable-next-line no-unused-vars
function visit(value, type) {
  if (Object(value) !== value || seen.has(value)) return;
  seen.add(value);
  if (typeof value === "function") console.log(`type Check${count++} = Agree<${type} extends Function ? never : "it is a function">;`);
  if (typeof value === "function" && value.prototype) check("Members", `(${type})["prototype"]`, value.prototype);
  if (!(value.prototype instanceof Error)) check("Statics", type, value);
  for (const name of namesOf(value)) visit(Object.getOwnPropertyDescriptor(value, name)?.value, `(${type})["${name}"]`);
}
