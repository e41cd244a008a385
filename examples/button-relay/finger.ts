// A second app, which presses the button on a simulated board and watches the relay.
import { drive, watch } from "kiln:board";
import { BUTTON, RELAY } from "./light";

watch(RELAY, (level) => console.log(`the relay's pin is ${level ?? "floating"}`));
setInterval(() => {
  drive(BUTTON, 0);
  setTimeout(() => drive(BUTTON, undefined), 100);
}, 1000);
