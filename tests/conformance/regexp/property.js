// Seeded random patterns agree with a matcher that follows the standard's definitions directly.
let seed = 2024;
const random = (n) => (seed = (seed * 75 + 74) % 65537) % n;
const pick = (items) => items[random(items.length)];
const classes = { a: "a", b: "b", "€": "€", "[ab]": "ab", "[^a]": "b€ ", ".": "ab€ ", "\\s": " " };
const counts = [["*", 0, Infinity], ["+", 1, Infinity], ["?", 0, 1], ["{2}", 2, 2], ["{1,3}", 1, 3]];
let text;
let groupCount;

// Each generator gives [source, matcher]. A matcher takes a position, the groups and a continuation.
function sequence(depth, step) {
  const [first, second] = [term(depth, step), term(depth, step)];
  const [near, far] = step > 0 ? [first[1], second[1]] : [second[1], first[1]];
  return [first[0] + second[0], (at, groups, next) => near(at, groups, (to, held) => far(to, held, next))];
}

function disjunction(depth, step) {
  const [source, first] = sequence(depth, step);
  if (random(2)) return [source, first];
  const [other, second] = term(depth, step);
  return [source + "|" + other, (...state) => first(...state) ?? second(...state)];
}

function atom(depth, step) {
  const kind = depth > 0 ? random(4) : 0;
  if (kind < 2) {
    const source = pick(Object.keys(classes));
    const accepts = (at) => classes[source].includes(text[step > 0 ? at : at - 1] ?? "none");
    return [source, (at, groups, next) => (accepts(at) ? next(at + step, groups) : null)];
  }
  const number = kind === 2 ? ++groupCount : 0;
  const [source, body] = disjunction(depth - 1, step);
  if (number === 0) return [`(?:${source})`, body];
  const capture = (from, to) => text.slice(Math.min(from, to), Math.max(from, to));
  return [`(${source})`, (at, groups, next) => body(at, groups, (to, held) => next(to, { ...held, [number]: capture(at, to) }))];
}

function assertion(depth) {
  if (depth === 0 || random(3) === 0) {
    const source = pick("^$");
    return [source, (at, groups, next) => (at === (source === "^" ? 0 : text.length) ? next(at, groups) : null)];
  }
  const sign = pick(["=", "!", "<=", "<!"]);
  const [source, body] = disjunction(depth - 1, sign[0] === "<" ? -1 : 1);
  const look = (at, groups, next) => {
    const held = body(at, groups, (to, inner) => inner);
    return sign.endsWith("=") ? held && next(at, held) : held ? null : next(at, groups);
  };
  return [`(?${sign}${source})`, look];
}

function term(depth, step) {
  if (random(7) === 0) return assertion(depth);
  const firstGroup = groupCount + 1;
  const [source, body] = atom(depth, step);
  if (random(2)) return [source, body];
  const [sign, least, greatest] = pick(counts);
  const lazy = random(3) === 0;
  const unset = {};
  for (let number = firstGroup; number <= groupCount; number++) unset[number] = undefined;
  const repeat = (count) => (at, groups, next) => {
    if (count === greatest) return next(at, groups);
    const again = () => body(at, { ...groups, ...unset }, (to, held) => (count >= least && to === at ? null : repeat(count + 1)(to, held, next)));
    return count < least ? again() : lazy ? (next(at, groups) ?? again()) : (again() ?? next(at, groups));
  };
  return [source + sign + (lazy ? "?" : ""), repeat(0)];
}

let matched = 0;
for (let round = 0; round < 60; round++) {
  groupCount = 0;
  const [source, matcher] = disjunction(2, 1);
  const regexp = new RegExp(source);
  for (const alphabet of ["aab ", "ab€"]) {
    text = Array.from({ length: random(6) }, () => pick(alphabet)).join("");
    let expected = null;
    for (let start = 0; !expected && start <= text.length; start++) {
      expected = matcher(start, {}, (end, groups) => [start, ...Array.from({ ...groups, 0: text.slice(start, end), length: groupCount + 1 })]);
    }
    const match = regexp.exec(text);
    if (JSON.stringify(match && [match.index, ...match]) !== JSON.stringify(expected)) console.log("differs:", source, text);
    matched += match !== null;
  }
}
console.log(matched, "of 120 matched");
