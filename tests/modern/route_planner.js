// Shortest paths over a mesh of nodes, with Map, Set and a binary heap.
class Heap {
  constructor(before) {
    this.before = before;
    this.items = [];
  }
  get size() {
    return this.items.length;
  }
  push(item) {
    const { items, before } = this;
    for (let i = items.push(item) - 1; i > 0 && before(items[i], items[(i - 1) >> 1]); i = (i - 1) >> 1) {
      [items[i], items[(i - 1) >> 1]] = [items[(i - 1) >> 1], items[i]];
    }
  }
  pop() {
    const { items, before } = this;
    const [top] = items;
    items[0] = items.at(-1);
    items.pop();
    for (let i = 0, child; (child = 2 * i + 1) < items.length; i = child) {
      if (child + 1 < items.length && before(items[child + 1], items[child])) child++;
      if (!before(items[child], items[i])) break;
      [items[i], items[child]] = [items[child], items[i]];
    }
    return top;
  }
}

const SIDE = 30;
const links = new Map();
for (let y = 0; y < SIDE; y++) {
  for (let x = 0; x < SIDE; x++) {
    const near = [[1, 0], [0, 1], [-1, 0], [0, -1]]
      .map(([dx, dy]) => ({ x: x + dx, y: y + dy }))
      .filter((to) => [to.x, to.y].every((at) => at >= 0 && at < SIDE));
    links.set(`${x}:${y}`, new Map(near.map((to) => [`${to.x}:${to.y}`, 1 + ((to.x * 7 + y * 13) % 9)])));
  }
}

function distancesFrom(start) {
  const distances = new Map([[start, 0]]);
  const settled = new Set();
  const frontier = new Heap((a, b) => a.cost < b.cost);
  frontier.push({ node: start, cost: 0 });
  while (frontier.size > 0) {
    const { node, cost } = frontier.pop();
    if (settled.has(node)) continue;
    settled.add(node);
    for (const [next, weight] of links.get(node)) {
      if (cost + weight < (distances.get(next) ?? Infinity)) {
        distances.set(next, cost + weight);
        frontier.push({ node: next, cost: cost + weight });
      }
    }
  }
  return distances;
}

let total = 0;
for (let i = 0; i < 50; i++) total += Math.max(...distancesFrom(`${i % SIDE}:${(i * 7) % SIDE}`).values());
console.log(total);
