// Writes each kind of frozen cell, both where it can move and where it gets a twin. It catches nothing.
function makeAll() {
  let count = 0;
  class Base {
    #secret = 1;
    bump() {
      return ++this.#secret;
    }
  }
  return {
    record: { a: 1, get b() { return count; } },
    list: [1, 2],
    bytes: Uint8Array.of(1, 2),
    map: new Map(Array.from({ length: 10 }, (_, i) => [i, i])),
    date: new Date(0),
    pattern: /a/g,
    next: () => ++count,
    instance: new Base(),
  };
}
function* steps() {
  yield [1, yield];
}

const moving = makeAll();
const staying = Object.create(makeAll());
const suspended = { generator: steps() };
suspended.generator.next();
Array.prototype.added = 1;

export function main() {
  for (const all of [moving, staying]) {
    all.record.c = 2;
    all.list.push(3);
    all.bytes.subarray(1)[0] = 4;
    all.bytes[0] = 5;
    all.map.delete(3);
    all.date.setTime(6);
    all.pattern.test("a");
    Object.getPrototypeOf(all.instance).extra = all.next() + all.instance.bump();
  }
  suspended.generator.next(7);
}
