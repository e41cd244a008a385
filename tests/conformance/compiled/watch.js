// The scripts in this folder make code hot, change what it has seen, and print what it then gives.

const describe = (value) => (Object.is(value, -0) ? "-0" : String(value));

export function attempt(probe) {
  try {
    return describe(probe());
  } catch (error) {
    return error.name;
  }
}

// Prints the probe's results before and after each change, leaving out those that repeat.
export function watch(name, probe, ...changes) {
  const seen = [];
  for (const change of [() => {}, ...changes]) {
    change();
    let last;
    for (let turn = 0; turn < 12; turn++) {
      const result = attempt(probe);
      if (result !== last) seen.push((last = result));
    }
  }
  console.log(`${name}: ${seen.join(" | ")}`);
}

export const define = (object, key, descriptor) => () =>
  Object.defineProperty(object, key, { configurable: true, ...descriptor });
export const assign = (object, key, value) => () => Reflect.set(object, key, value);
export const remove = (object, key) => () => Reflect.deleteProperty(object, key);
export const restore = (object, key) => define(object, key, Object.getOwnPropertyDescriptor(object, key));
