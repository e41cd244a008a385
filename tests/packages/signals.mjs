import { batch, computed, effect, signal, untracked } from "@preact/signals-core";

// A sheet in which each cell depends on two of the row above.
let evaluations = 0;
const inputs = Array.from({ length: 8 }, (_, index) => signal(index));
let row = inputs;
for (let depth = 0; depth < 12; depth++) {
  const above = row;
  row = above.map((cell, index) => computed(() => (evaluations++, (cell.value * 3 + above[(index + 1) % 8].value) % 101)));
}
const history = [];
const stop = effect(() => {
  history.push(row.map((cell) => cell.value).join());
  return () => history.push("-");
});
for (let step = 0; step < 20; step++) {
  batch(() => {
    inputs[step % 8].value += step;
    inputs[(step * 3) % 8].value ^= 5;
  });
}
stop();
inputs[0].value = 99;
console.log(history.join(" "), evaluations);

const enabled = signal(false);
const level = signal(1, { watched: () => console.log("watched"), unwatched: () => console.log("unwatched") });
const unit = signal("%");
effect(() => console.log(enabled.value ? level + untracked(() => unit.value) : "off"));
for (const [target, value] of [[level, 2], [enabled, true], [unit, "dB"], [level, 3], [enabled, false]]) target.value = value;

const ratio = computed(() => {
  if (level.value === 0) throw new RangeError("no level");
  return 12 / level.value;
});
const loop = computed(() => loop.value);
for (const attempt of [() => JSON.stringify({ ratio }), () => ((level.value = 0), ratio.value), () => loop.value]) {
  try {
    console.log(attempt());
  } catch (error) {
    console.log(error.name, error.message);
  }
}
