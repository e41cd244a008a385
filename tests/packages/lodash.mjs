// The default export is the whole library, chaining included.
import _, { cloneDeep, isEqual, merge } from "lodash-es";

const show = (label, value) => console.log(label, JSON.stringify(value));

let seed = 7;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const rooms = ["kitchen", "hall", "Büro", "cellar"];
const readings = _.times(300, (index) => ({
  id: index,
  room: rooms[Math.floor(random() * rooms.length)],
  celsius: _.round(15 + random() * 10, 2),
  tags: _.range(index % 4).map((tag) => `t${tag}`),
}));

show(
  "rooms",
  _(readings)
    .groupBy("room")
    .mapValues((list) => ({ count: list.length, mean: _.round(_.meanBy(list, "celsius"), 3), top: _.maxBy(list, "celsius").id }))
    .toPairs()
    .sortBy(0)
    .value(),
);
show("warmest", _.orderBy(readings, ["celsius", "id"], ["desc", "asc"]).slice(0, 4));
show("lazy", _(readings).filter({ room: "hall" }).map("id").reject((id) => id % 2).take(6).value());
show("tags", _.countBy(_.flatMap(readings, "tags")));
show("sets", [_.xor([1, 2, 3], [3, 4]), _.uniqBy([2.1, 1.2, 2.3], Math.floor), _.difference(_.range(400), _.range(2, 399))]);
show("shapes", [_.chunk(_.range(7), 3), _.zipObjectDeep(["a.b[0].c", "a.b[1].d"], [1, 2]), _.flattenDeep([1, [2, [3, [4]]]])]);

const settings = { net: { hosts: ["a"], retry: { count: 3 } }, at: new Date(86400000), rule: /a+/gi, seen: new Set([1]) };
settings.byName = new Map([["self", settings]]);
settings.bytes = Uint8Array.of(1, 2, 3);
const copy = cloneDeep(settings);
show("clone", [isEqual(copy, settings), copy.byName.get("self") === copy, copy.bytes.buffer === settings.bytes.buffer]);
copy.bytes[1] = 9;
show("changed", isEqual(copy, settings));
show("merge", merge({ net: { hosts: ["a", "b"] } }, { net: { hosts: [undefined, "c"], retry: { wait: 5 } } }));
show("paths", [_.get(settings, "net.hosts[0]"), _.set({}, "a[1].b", 4), _.omit(settings.net, "retry.count"), _.has(settings, "x.y")]);

for (const text of ["déjà vu again", "XMLHttpRequest2", "__max_heap__", "🌡️ too hot"]) {
  show("words", [_.camelCase(text), _.kebabCase(text), _.startCase(text), _.truncate(text, { length: 8 }), _.pad(text, 17, "*")]);
}
show("escape", [_.escape("<a href='x'>&</a>"), _.escapeRegExp("1+1=(2)"), _.toNumber(" 0x1f ")]);
show("kinds", [[], {}, new Map(), new TypeError("x"), Math.max, async () => {}, Object.create(null)].map((value) =>
  ["isPlainObject", "isError", "isFunction", "isMap", "isEmpty"].filter((test) => _[test](value))));

let calls = 0;
const fibonacci = _.memoize((n) => (calls++, n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2)));
const volume = _.curry((a, b, c) => `${a}x${b}x${c}`);
show("functions", [fibonacci(70), calls, volume(1)(_, 3)(2), _.flow([_.add, String, _.partialRight(_.repeat, 2)])(4, 5)]);
