// A dashboard of derived values, on @preact/signals-core and lodash-es.
import { batch, computed, effect, signal } from "@preact/signals-core";
import { chunk, clamp, isEqual, maxBy, meanBy } from "lodash-es";

const rooms = Array.from({ length: 24 }, (_, id) => signal({ id, temperature: 20, open: false }));
const floors = chunk(rooms, 6).map((floor) =>
  computed(() => {
    const states = floor.map((room) => room.value);
    return { mean: Math.round(meanBy(states, "temperature")), warmest: maxBy(states, (s) => s.temperature).id };
  }),
);
const demand = computed(() => floors.map(({ value: { mean } }) => clamp(22 - mean, 0, 3)));

let last;
let changes = 0;
effect(() => {
  if (!isEqual(demand.value, last)) changes++;
  last = demand.value;
});
for (let step = 0; step < 6000; step++) {
  batch(() => {
    for (const room of [rooms[(step * 5) % 24], rooms[(step * 11) % 24]]) {
      room.value = { ...room.value, temperature: 15 + ((step * 7) % 11) };
    }
  });
}
console.log(changes, last.join());
