import Digital from "embedded:io/digital";
import { Button } from "./button";

/** These pins are free on the ESP32, S3, C3 and C6. */
export const BUTTON = 4;
export const RELAY = 5;
export const TIME_LIMIT = 10 * 60_000;

/** Each press switches the relay, and it switches itself off after a while. */
export function startLight(): { close(): void } {
  const relay = new Digital({ pin: RELAY, mode: Digital.Output });
  let on = false;
  let timer: number | undefined;

  function toggle(): void {
    on = !on;
    relay.write(on);
    console.log(on ? "on" : "off");
    clearTimeout(timer);
    if (on) timer = setTimeout(toggle, TIME_LIMIT);
  }

  const button = new Button(BUTTON, (pressed) => {
    if (pressed) toggle();
  });
  return {
    close() {
      clearTimeout(timer);
      button.close();
      relay.close();
    },
  };
}
