// The app of check_runtime.c. It waits for ticks from a native module, and then does as it is told.
import { listen } from "native:ticker";

const { ENDING } = import.meta.env;
const ticks = [];
await new Promise((resolve) => listen((tick) => ticks.push(tick) === 3 && resolve()));
await new Promise((resolve) => setTimeout(resolve, 1000));
console.log(ticks.join());
if (ENDING === "throw") throw new Error("told to");
while (ENDING === "spin") ticks.reverse();
