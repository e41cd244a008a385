// A device's manual rendered from Markdown with marked.
import { marked } from "marked";

const section = (n) => `## Step ${n}

Hold the **reset** button for _${n + 2} seconds_, then open [the set-up page](/setup?step=${n}) and type \`pair ${n}\`.

- The LED blinks ~~red~~ green
- The relay clicks
  1. once for *ready*
  2. twice for an error

> Keep the lid & the seal dry.

| Pin | Use |
|---|---|
| ${n} | Relay |
`;
const manual = Array.from({ length: 20 }, (_, n) => section(n)).join("\n");

let bytes = 0;
for (let round = 0; round < 25; round++) bytes += marked.parse(manual).length;
console.log(bytes);
