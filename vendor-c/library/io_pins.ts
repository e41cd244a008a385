// Digital, Analog and PWM.
import {
  constructPeripheral, newPeripheral, openPeripheral, operatePeripheral, optionalCallback, type Peripheral, peripheralOf, requireOptions,
  requirePin,
} from "./io";
import { requireWhole } from "./socket";

interface DigitalState extends Peripheral {
  output: boolean;
  /** 1 if it is active low. */
  inversion: number;
  onReadable: Value;
}

const LEAST_PWM_HZ = 5;
const MOST_PWM_BITS = 14;

export function requireLevel(value: Value, name: string): number {
  return value === 1 || value === true ? 1 : value === 0 || value === false ? 0 : requireWhole(value, name, 0, 1);
}

function serveEdges(state: DigitalState): boolean {
  const count = ioOperate(state.handle, KN_IO_TAKE_EVENTS, KILN_IO_READABLE);
  for (let i = 0; i < count && state.handle >= 0; i++) $call(state.onReadable, state.instance);
  return count > 0;
}

export function constructDigital(options: Value): Value {
  const pin = requirePin(requireOptions(options).pin, "pin");
  const mode = options.mode;
  if (mode !== (KILN_IO_OUTPUT | KILN_IO_OPEN_DRAIN) && (typeof mode !== "number" || (mode & 7) !== mode || mode > KILN_IO_OUTPUT)) {
    throwAbout(JS_CLASS_TYPE_ERROR, "mode must be one of Digital's, such as Digital.Input, not %", mode);
  }
  const output = mode >= KILN_IO_OUTPUT;
  const inversion = options.activeLow ? 1 : 0;
  const onReadable = optionalCallback(options.onReadable);
  if (output && onReadable !== undefined) throw new TypeError("an output cannot have onReadable");
  let edges = onReadable === undefined ? 0 : requireWhole(options.edge, "edge (Digital.Rising, Digital.Falling or their sum)", 1, 3);
  if (inversion) edges = (edges >> 1) | ((edges & 1) << 1);
  const level = output ? requireLevel(options.initialValue ?? 0, "initialValue") ^ inversion : 0;
  const state = newPeripheral(onReadable && serveEdges, { output, inversion, onReadable });
  return openPeripheral(new.target, options, { kind: KILN_IO_DIGITAL, pins: [pin], mode: mode | 0, edges, level }, state);
}

function refuseDigital(instance: Value, reason: string): never {
  peripheralOf(instance, KILN_IO_DIGITAL);
  throw new Error(reason);
}

// Programs clock bits through these two, so they call nothing but the native unless something is amiss.

export function digitalRead(this: Value): number {
  const state: DigitalState | undefined = $classOf(this) === JS_CLASS_BRANDED && $field(this, 0) === constructPeripheral ? $field(this, 1) : undefined;
  if (state === undefined || state.kind !== KILN_IO_DIGITAL || state.handle < 0 || state.output) refuseDigital(this, "an output cannot be read");
  return ioReadPin(state.handle) ^ state.inversion;
}

export function digitalWrite(this: Value, value: Value): void {
  const state: DigitalState | undefined = $classOf(this) === JS_CLASS_BRANDED && $field(this, 0) === constructPeripheral ? $field(this, 1) : undefined;
  if (state === undefined || state.kind !== KILN_IO_DIGITAL || state.handle < 0 || !state.output) refuseDigital(this, "an input cannot be written");
  // As in C, any number but 0 is high: drivers write `byte & mask`.
  if (typeof value !== "number" && typeof value !== "boolean") requireLevel(value, "the value");
  const level = (value ? 1 : 0) ^ state.inversion;
  if (ioWritePin(state.handle, level) < 0) operatePeripheral(state, KN_IO_WRITE, level);
}

export function constructAnalog(options: Value): Value {
  const pin = requirePin(requireOptions(options).pin, "pin");
  const resolution = requireWhole(options.resolution ?? KILN_IO_ANALOG_BITS, "resolution", 1, 16);
  return openPeripheral(new.target, options, { kind: KILN_IO_ANALOG, pins: [pin] }, newPeripheral(undefined, { resolution }));
}

export function analogResolution(this: Value): number {
  return peripheralOf(this, KILN_IO_ANALOG).resolution;
}

export function analogRead(this: Value): number {
  const state = peripheralOf(this, KILN_IO_ANALOG);
  const sample = operatePeripheral(state, KN_IO_READ);
  // Repeating the sample's bits makes full scale come out as full scale.
  return ((sample << KILN_IO_ANALOG_BITS) | sample) >> (2 * KILN_IO_ANALOG_BITS - state.resolution);
}

export function constructPWM(options: Value): Value {
  const pin = requirePin(requireOptions(options).pin, "pin");
  const hz = requireWhole(options.hz ?? 1000, "hz", LEAST_PWM_HZ, KILN_IO_PWM_CLOCK >> 1);
  let most = MOST_PWM_BITS;
  while (hz > KILN_IO_PWM_CLOCK >> most) most--;
  const resolution = requireWhole(options.resolution ?? (most < 10 ? most : 10), `resolution at ${hz} Hz`, 1, most);
  const state = newPeripheral(undefined, { hz, resolution });
  return openPeripheral(new.target, options, { kind: KILN_IO_PWM, pins: [pin], hz, resolution }, state);
}

export function pwmResolution(this: Value): number {
  return peripheralOf(this, KILN_IO_PWM).resolution;
}

export function pwmFrequency(this: Value): number {
  return peripheralOf(this, KILN_IO_PWM).hz;
}

export function pwmWrite(this: Value, duty: Value): void {
  const state = peripheralOf(this, KILN_IO_PWM);
  const most = (1 << state.resolution) - 1;
  // A duty is often worked out, so a fraction is dropped.
  const whole = typeof duty === "number" && duty >= 0 && duty <= most ? duty | 0 : requireWhole(duty, "the duty", 0, most);
  operatePeripheral(state, KN_IO_WRITE, whole);
}
