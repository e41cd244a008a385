import snapshot, { count, increment } from "./lib/counter.js";
import * as again from "./lib/again.js";

increment();
again.increment();
console.log(count, again.count, again.total, snapshot);
