// Serial.
import {
  bideTime, newPeripheral, openPeripheral, operatePeripheral, optionalCallback, optionalPin, type Peripheral, peripheralOf, requireOptions,
} from "./io";
import { byteCountOf, requireByteBuffer } from "./io_buses";
import { startTimeout } from "./loop";
import { requireWhole } from "./socket";

interface SerialState extends Peripheral {
  baud: number;
  canWrite: boolean;
  canRead: boolean;
  onReadable: Value;
  onWritable: Value;
  onError: Value;
  /** Whether a timer is set for onWritable. */
  draining: boolean;
}

/** With a start bit and a stop bit for each byte. */
export function millisecondsOnWire(bytes: number, baud: number): number {
  return ((bytes * 10000 + baud - 1) / baud) | 0;
}

function serveSerial(state: SerialState): boolean {
  const lost = ioOperate(state.handle, KN_IO_TAKE_EVENTS, KILN_IO_LOSS);
  const arrived = ioOperate(state.handle, KN_IO_TAKE_EVENTS, KILN_IO_READABLE);
  if (lost > 0 && state.onError !== undefined) $call(state.onError, state.instance, new Error("serial input was lost or damaged"));
  const unread = arrived > 0 && state.handle >= 0 ? ioOperate(state.handle, KN_IO_COUNT, KILN_SERIAL_UNREAD) : 0;
  if (unread > 0 && state.onReadable !== undefined) $call(state.onReadable, state.instance, unread);
  return lost + arrived > 0;
}

function unsentBytes(state: SerialState): number {
  return operatePeripheral(state, KN_IO_COUNT, KILN_SERIAL_UNSENT);
}

/** Looks again when half of what is unsent should have gone, so that the wire need never be idle. */
function awaitRoom(state: SerialState): void {
  if (state.onWritable === undefined || state.draining) return;
  const unsent = unsentBytes(state);
  startTimeout(announceRoom, millisecondsOnWire(unsent > KILN_IO_SERIAL_BUFFER >> 1 ? unsent >> 1 : unsent, state.baud), state, unsent);
  state.draining = true;
}

function announceRoom(state: SerialState, unsentBefore: number): void {
  state.draining = false;
  if (state.handle < 0) return;
  const unsent = unsentBytes(state);
  if (unsent === 0 || unsent < unsentBefore) $call(state.onWritable, state.instance, KILN_IO_SERIAL_BUFFER - unsent);
  if (unsent > 0 && state.handle >= 0) awaitRoom(state);
}

export function constructSerial(options: Value): Value {
  const transmit = optionalPin(requireOptions(options).transmit, "transmit");
  const receive = optionalPin(options.receive, "receive");
  if (transmit < 0 && receive < 0) throw new TypeError("Serial needs the pin transmit, the pin receive or both");
  const request = optionalPin(options.requestToSend, "requestToSend");
  const clear = optionalPin(options.clearToSend, "clearToSend");
  if ((options.flowControl ?? "none") !== (request < 0 && clear < 0 ? "none" : "hardware")) {
    throw new TypeError('flowControl must be "hardware" with requestToSend or clearToSend, and "none" without');
  }
  const baud = requireWhole(options.baud, "baud", 300, 5000000);
  const onReadable = optionalCallback(options.onReadable);
  const onWritable = optionalCallback(options.onWritable);
  const onError = optionalCallback(options.onError);
  if (onReadable !== undefined && receive < 0) throw new TypeError("onReadable needs the pin receive");
  if (onWritable !== undefined && transmit < 0) throw new TypeError("onWritable needs the pin transmit");
  const state = newPeripheral(receive >= 0 && (onReadable ?? onError) !== undefined ? serveSerial : undefined, {
    baud, canWrite: transmit >= 0, canRead: receive >= 0, onReadable, onWritable, onError, draining: false,
  });
  const instance = openPeripheral(new.target, options, { kind: KILN_IO_SERIAL, pins: [transmit, receive, request, clear], hz: baud }, state);
  awaitRoom(state);
  return instance;
}

export function serialRead(this: Value, wanted: Value): Value {
  const state: SerialState = peripheralOf(this, KILN_IO_SERIAL);
  if (!state.canRead) throw new Error("this Serial cannot read: it has no pin receive");
  const unread = ioOperate(state.handle, KN_IO_COUNT, KILN_SERIAL_UNREAD);
  const single = state.format === "number";
  if (!single && $isObject(wanted)) {
    const target = requireByteBuffer(wanted);
    return unread === 0 ? undefined : operatePeripheral(state, KN_IO_RECEIVE, target);
  }
  const most = single ? 1 : requireWhole(wanted ?? unread, "the length", 0, 0x3fffffff);
  if (unread === 0) return undefined;
  const bytes = new Uint8Array(most < unread ? most : unread);
  operatePeripheral(state, KN_IO_RECEIVE, bytes);
  return single ? bytes[0] : bufferOfView(bytes);
}

export function serialWrite(this: Value, data: Value): void {
  const state: SerialState = peripheralOf(this, KILN_IO_SERIAL);
  if (!state.canWrite) throw new Error("this Serial cannot write: it has no pin transmit");
  const bytes = state.format === "number" ? new Uint8Array(1) : requireByteBuffer(data);
  if (state.format === "number") bytes[0] = requireWhole(data, "a byte", 0, 255);
  const size = byteCountOf(bytes);
  const room = KILN_IO_SERIAL_BUFFER - unsentBytes(state);
  if (size > room) throw new Error(`the serial port has room for ${room} bytes, not ${size}; onWritable tells when it has more`);
  if (size === 0) return;
  operatePeripheral(state, KN_IO_SEND, bytes, 0);
  awaitRoom(state);
}

export function serialFlush(this: Value, ...which: Value[]): void {
  const state: SerialState = peripheralOf(this, KILN_IO_SERIAL);
  if (which.length === 1) throw new TypeError("flush takes no argument, or both input and output");
  if (which.length === 0 || which[0]) {
    const scratch = new Uint8Array(64);
    let unread = ioOperate(state.handle, KN_IO_COUNT, KILN_SERIAL_UNREAD);
    for (let count = 1; unread > 0 && count > 0; unread -= count) count = operatePeripheral(state, KN_IO_RECEIVE, scratch);
  }
  if (which.length > 0 && !which[1]) return;
  // The patience starts afresh with each byte that goes.
  for (let unsent, before, deadline; (unsent = unsentBytes(state)) > 0; before = unsent) {
    deadline = bideTime(unsent === before ? deadline : undefined);
  }
}
