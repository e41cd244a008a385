// I2C and SPI. A transfer is synchronous for its app, and other apps run while it lasts.
import { isBufferOrView } from "./bytes";
import {
  newPeripheral, openPeripheral, operatePeripheral, optionalPin, type Peripheral, peripheralOf, requireOptions, requirePin,
} from "./io";
import { requireWhole } from "./socket";

interface I2CState extends Peripheral {
  /** What was written without a stop. */
  held: Uint8Array | undefined;
}

interface SPIState extends Peripheral {
  canWrite: boolean;
  canRead: boolean;
}

const LEAST_BUS_HZ = 10000;
/** The field of a typed array. */
const VIEW_OFFSET = 2;

export function requireByteBuffer(value: Value): Uint8Array {
  if (!isBufferOrView(value)) throwAbout(JS_CLASS_TYPE_ERROR, "% is not an ArrayBuffer or a view of one, such as a Uint8Array", value);
  return bytesOf(value);
}

export function byteCountOf(bytes: Uint8Array): number {
  return validateTyped(bytes);
}

/** A view of some of the bytes. */
export function byteRange(bytes: Uint8Array, start: number, end: number): Uint8Array {
  if (start === 0 && end === byteCountOf(bytes)) return bytes;
  return new Uint8Array(bufferOfView(bytes), $field(bytes, VIEW_OFFSET) + start, end - start);
}

/** Where a read goes: the caller's buffer, or a new one of the length that was asked for. */
function readTarget(wanted: Value): Uint8Array {
  return typeof wanted === "number" ? new Uint8Array(requireWhole(wanted, "the length", 0, 0x3fffffff)) : requireByteBuffer(wanted);
}

export function readResult(wanted: Value, bytes: Uint8Array): Value {
  return $isObject(wanted) ? byteCountOf(bytes) : bufferOfView(bytes);
}

function exchangeBytes(state: Peripheral, output: Uint8Array | undefined, input: Uint8Array | undefined): void {
  operatePeripheral(state, KN_IO_SEND, output, input === undefined ? 0 : byteCountOf(input));
  operatePeripheral(state, KN_IO_RECEIVE, input);
}

// ---- I2C ----

export function constructI2C(options: Value): Value {
  const settings = {
    kind: KILN_IO_I2C,
    pins: [requirePin(requireOptions(options).clock, "clock"), requirePin(options.data, "data")],
    hz: requireWhole(options.hz, "hz", LEAST_BUS_HZ, 1000000),
    address: requireWhole(options.address, "address", 0, 0x7f),
  };
  return openPeripheral(new.target, options, settings, newPeripheral(undefined, { held: undefined }));
}

function fitTransaction(bytes: Uint8Array): Uint8Array {
  requireWhole(byteCountOf(bytes), "the length of an I2C transfer", 0, KILN_IO_MAX_TRANSFER);
  return bytes;
}

/** The state of an instance that has no write waiting for its read. */
function idleI2C(instance: Value): I2CState {
  const state: I2CState = peripheralOf(instance, KILN_IO_I2C);
  if (state.held === undefined) return state;
  state.held = undefined;
  throw new Error("only a read can follow an I2C write without a stop");
}

function readFromDevice(state: I2CState, output: Uint8Array | undefined, wanted: Value): Value {
  const input = fitTransaction(readTarget(wanted));
  exchangeBytes(state, output, input);
  return readResult(wanted, input);
}

export function i2cRead(this: Value, wanted: Value, stop: Value = true): Value {
  const state: I2CState = peripheralOf(this, KILN_IO_I2C);
  const held = state.held;
  state.held = undefined;
  if (!stop) throw new Error("an I2C read must end with a stop");
  return readFromDevice(state, held, wanted);
}

export function i2cWrite(this: Value, buffer: Value, stop: Value = true): void {
  const state = idleI2C(this);
  const output = fitTransaction(requireByteBuffer(buffer));
  if (stop) exchangeBytes(state, output, undefined);
  else state.held = new Uint8Array(output);
}

export function i2cWriteRead(this: Value, buffer: Value, wanted: Value): Value {
  return readFromDevice(idleI2C(this), fitTransaction(requireByteBuffer(buffer)), wanted);
}

// ---- SPI ----

export function constructSPI(options: Value): Value {
  const clock = requirePin(requireOptions(options).clock, "clock");
  const output = optionalPin(options.out, "out");
  const input = optionalPin(options.in, "in");
  if (output < 0 && input < 0) throw new TypeError("SPI needs the pin out, the pin in or both");
  const settings = {
    kind: KILN_IO_SPI,
    pins: [clock, output, input, optionalPin(options.select, "select")],
    hz: requireWhole(options.hz, "hz", LEAST_BUS_HZ, 80000000),
    mode: requireWhole(options.mode ?? 0, "mode", 0, 3),
    level: 1 - requireWhole(options.active ?? 0, "active", 0, 1),
  };
  return openPeripheral(new.target, options, settings, newPeripheral(undefined, { canWrite: output >= 0, canRead: input >= 0 }));
}

function shiftBytes(instance: Value, buffer: Value, bytes: Uint8Array, writes: boolean, reads: boolean): void {
  const state: SPIState = peripheralOf(instance, KILN_IO_SPI);
  if (writes && !state.canWrite) throw new Error("this SPI cannot write: it has no pin out");
  if (reads && !state.canRead) throw new Error("this SPI cannot read: it has no pin in");
  if (buffer.bitLength !== undefined) throw new Error("SPI moves whole bytes, and bitLength is not supported");
  const length = byteCountOf(bytes);
  // A read keeps the output high, which SD cards need and other devices ignore.
  if (!writes) $call(ioFill, bytes, 0xff);
  for (let start = 0; start < length; start += KILN_IO_MAX_TRANSFER) {
    const piece = byteRange(bytes, start, length - start < KILN_IO_MAX_TRANSFER ? length : start + KILN_IO_MAX_TRANSFER);
    exchangeBytes(state, piece, reads ? piece : undefined);
  }
}

export function spiRead(this: Value, wanted: Value): Value {
  const input = readTarget(wanted);
  shiftBytes(this, wanted, input, false, true);
  return readResult(wanted, input);
}

export function spiWrite(this: Value, buffer: Value): void {
  shiftBytes(this, buffer, requireByteBuffer(buffer), true, false);
}

export function spiTransfer(this: Value, buffer: Value): void {
  shiftBytes(this, buffer, requireByteBuffer(buffer), true, true);
}

export function spiFlush(this: Value, deselect: Value): void {
  const state = peripheralOf(this, KILN_IO_SPI);
  if (deselect) operatePeripheral(state, KN_IO_DESELECT);
}
