import { Heater } from "./thermostat";

const OUTSIDE = 4;

/** Stands in for a sensor and a relay. */
export class Room {
  celsius = 16;
  heater = Heater.Off;

  async *day(): AsyncGenerator<{ minute: number; celsius: number }> {
    for (let minute = 0; minute < 24 * 60; minute++) {
      this.celsius += (OUTSIDE - this.celsius) * 0.002 + (this.heater === Heater.On ? 0.09 : 0);
      yield { minute, celsius: this.celsius };
    }
  }
}
