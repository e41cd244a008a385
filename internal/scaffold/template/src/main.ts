import { formatUptime } from "./uptime";

console.log(`Hello, ${import.meta.env.NAME ?? "world"}!`);

setInterval(() => console.log(`Up for ${formatUptime(performance.now())}`), 5000);
