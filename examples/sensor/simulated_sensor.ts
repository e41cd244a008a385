import { attachI2C } from "kiln:board";
import { ADDRESS, checksum, type Reading } from "./sht3x";

/** Puts an SHT3x on the simulated board. A reading of undefined is answered with a damaged reply. */
export function attachSensor(measure: () => Reading | undefined): void {
  attachI2C({
    address: ADDRESS,
    onRead() {
      const reading = measure();
      if (!reading) return new Uint8Array(6);
      const words = [(reading.temperature + 45) / 175, reading.humidity / 100].map((share) => Math.round(share * 0xffff));
      return Uint8Array.from(words.flatMap((word) => [word >> 8, word & 0xff, checksum(word)]));
    },
  });
}
