class Stop extends Error {}
function* numbers(limit) {
  for (let i = 0; i < limit; i++) yield { i };
}
function* twice(limit) {
  yield* numbers(limit);
  yield* numbers(limit);
}
function descend(depth) {
  if (depth === 0) throw new Stop("bottom", { cause: depth });
  return [descend(depth - 1)];
}
try {
  descend(40);
} catch (error) {
  if (!(error instanceof Stop)) throw error;
  console.log(error.message, typeof error.stack);
}
async function* slowly(items) {
  for (const { i } of items) yield await Promise.resolve(i + 0.5);
}
let sum = 0;
for await (const value of slowly(twice(2))) sum += value;
console.log(sum, (await Promise.all([1, (async () => "two")()])).join());
