import Analog from "embedded:io/analog";
import { appendFile, exists, rename, stat } from "kiln:fs";
import * as kv from "kiln:kv";
import * as retained from "kiln:retained";

/** The battery reaches this pin through two equal resistors. */
export const PIN = Number(import.meta.env.BATTERY_PIN ?? 3);
export const LOG = "battery.csv";
export const OLD_LOG = "battery.old.csv";
/** Two logs of this size fit in the quota. */
export const MAX_LOG_BYTES = 64 * 1024;
const SAMPLES = 8;

export interface Reading {
  /** Counts from 1 since the power came on. */
  wake: number;
  millivolts: number;
}

function measure(): number {
  const input = new Analog({ pin: PIN });
  try {
    let sum = 0;
    for (let i = 0; i < SAMPLES; i++) sum += input.read();
    // What the battery has when the pin reads its most. Each board's differs a little.
    const fullScale = kv.get<number>("fullScaleMillivolts") ?? 6200;
    return Math.round((sum / SAMPLES / (2 ** input.resolution - 1)) * fullScale);
  } finally {
    input.close();
  }
}

/** Takes one reading, and adds it to the log. */
export function record(): Reading {
  const reading = { wake: (retained.get<number>() ?? 0) + 1, millivolts: measure() };
  retained.set(reading.wake);
  if (exists(LOG) && stat(LOG).size >= MAX_LOG_BYTES) rename(LOG, OLD_LOG);
  appendFile(LOG, `${new Date().toISOString()},${reading.wake},${reading.millivolts}\n`);
  return reading;
}

/** In milliseconds. A low battery is spared. */
export function timeToSleep({ millivolts }: Reading): number {
  return (millivolts < 3400 ? 60 : 10) * 60_000;
}
