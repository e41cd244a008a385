import { count } from "./lib/counter.js";

const limit = count + 1;
function change() {
  const inner = 1;
  inner++;
}
for (const attempt of [() => (limit = 2), change]) {
  try {
    attempt();
  } catch (error) {
    console.log(error.name, limit);
  }
}
