export enum Heater {
  Off,
  On,
}

export interface Period {
  hour: number;
  celsius: number;
}

/** Switches only outside a band around the target, so that the relay does not chatter. */
export class Thermostat {
  #heater = Heater.Off;

  constructor(
    private readonly schedule: readonly Period[],
    private readonly band = 0.5,
  ) {}

  target(hour: number): number {
    return (this.schedule.findLast((period) => period.hour <= hour) ?? this.schedule[0]).celsius;
  }

  update(hour: number, celsius: number): Heater {
    const error = celsius - this.target(hour);
    if (Math.abs(error) > this.band) this.#heater = error < 0 ? Heater.On : Heater.Off;
    return this.#heater;
  }
}
