// kiln:board: the world outside a simulated chip.
import { requireCallable } from "./abstract";
import { isBufferOrView, toUtf8 } from "./bytes";
import {
  addAttachment, type Attachment, closePeripheral, optionalCallback, optionalPin, removeAttachment, requireOptions, requirePin,
} from "./io";
import { byteCountOf, byteRange } from "./io_buses";
import { requireLevel } from "./io_pins";
import { millisecondsOnWire } from "./io_serial";
import { startTimeout } from "./loop";
import { requireWhole } from "./socket";

/** What a serial port gets at once, as from its hardware's queue. */
const SERIAL_BURST = 128;

/** Gives what goes back, or undefined so as not to acknowledge. */
type Responder = (bytes: Uint8Array, readSize: number) => Uint8Array | undefined;

interface Part extends Attachment {
  respond: Responder;
}

// ---- Pins ----

export function boardDrive(pin: Value, level: Value): void {
  boardOperate(KN_BOARD_DRIVE, requirePin(pin, "the pin"), level === undefined ? undefined : requireLevel(level, "the level"));
}

export function boardLevel(pin: Value): number | undefined {
  return boardOperate(KN_BOARD_LEVEL, requirePin(pin, "the pin"));
}

export function boardSetAnalog(pin: Value, fraction: Value): void {
  if (typeof fraction !== "number" || !(fraction >= 0 && fraction <= 1)) {
    throwAbout(JS_CLASS_RANGE_ERROR, "an analog level is from 0 to 1, not %", fraction);
  }
  boardOperate(KN_BOARD_SET_ANALOG, requirePin(pin, "the pin"), (fraction * ((1 << KILN_IO_ANALOG_BITS) - 1) + 0.5) | 0);
}

export function boardPWM(pin: Value): Value {
  const figures = boardOperate(KN_BOARD_PWM, requirePin(pin, "the pin"));
  return figures && { hz: figures[0], duty: figures[1] / figures[2] };
}

export function boardUseChip(name: Value): void {
  boardOperate(KN_BOARD_USE_CHIP, 0, $toString(name));
}

export function boardReset(): void {
  while (ioState.parts !== undefined) detachPart(ioState.parts);
  while (ioState.open !== undefined) closePeripheral(ioState.open);
  boardOperate(KN_BOARD_RESET, 0);
}

// ---- Parts ----

function servePart(part: Part): boolean {
  const request = boardOperate(KN_BOARD_TAKE, part.handle);
  if (request === undefined) return false;
  let reply;
  try {
    reply = part.respond(new Uint8Array(request[0] as ArrayBuffer), request[1]);
  } finally {
    if (part.handle >= 0) boardOperate(KN_BOARD_ANSWER, part.handle, reply);
  }
  return true;
}

function attachPart(kind: number, pin: number, key: number, respond: Responder): Part {
  const part = { handle: -1, next: undefined, serve: servePart, respond };
  part.handle = boardOperate(KN_BOARD_ATTACH, pin, kind, key);
  addAttachment("parts", part);
  return part;
}

function detachPart(part: Part | undefined): void {
  if (part === undefined || part.handle < 0) return;
  boardOperate(KN_BOARD_DETACH, part.handle);
  removeAttachment("parts", part);
}

function copyOfBytes(data: Value): Uint8Array {
  if (!$isObject(data)) throwAbout(JS_CLASS_TYPE_ERROR, "% is not a buffer or an array of bytes", data);
  return new Uint8Array(isBufferOrView(data) ? bytesOf(data) : data);
}

function watchPin(pin: number, onChange: Value): Part {
  const look = () => boardPWM(pin)?.duty ?? boardLevel(pin);
  let last = look();
  return attachPart(KILN_IO_DIGITAL, pin, 0, () => {
    if (last !== (last = look())) onChange(last);
    return undefined;
  });
}

export function boardWatch(pin: Value, onChange: Value): Value {
  const part = watchPin(requirePin(pin, "the pin"), requireCallable(onChange));
  return { close: () => detachPart(part) };
}

export function boardAttachI2C(device: Value): Value {
  const address = requireWhole(requireOptions(device).address, "address", 0, 0x7f);
  const onWrite = optionalCallback(device.onWrite);
  const onRead = optionalCallback(device.onRead);
  const part = attachPart(KILN_IO_I2C, optionalPin(device.data, "data"), address, (bytes, readSize) => {
    if (byteCountOf(bytes) > 0 && onWrite !== undefined && $call(onWrite, device, bytes) === false) return undefined;
    if (readSize === 0) return new Uint8Array(0);
    const reply = onRead && $call(onRead, device, readSize);
    return reply === undefined ? undefined : copyOfBytes(reply);
  });
  return { close: () => detachPart(part) };
}

export function boardAttachSPI(device: Value): Value {
  const select = optionalPin(requireOptions(device).select, "select");
  const active = requireLevel(device.active ?? 0, "active");
  const onTransfer = requireCallable(device.onTransfer);
  const onDeselect = optionalCallback(device.onDeselect);
  let selected = false;
  const part = attachPart(KILN_IO_SPI, select, active, (bytes) => {
    selected = true;
    const reply = $call(onTransfer, device, bytes);
    return reply === undefined ? undefined : copyOfBytes(reply);
  });
  const watcher = select < 0 || onDeselect === undefined ? undefined : watchPin(select, (level: Value) => {
    if (!selected || level === active) return;
    selected = false;
    $call(onDeselect, device);
  });
  return {
    close() {
      detachPart(part);
      detachPart(watcher);
    },
  };
}

interface Burst {
  bytes: Uint8Array;
  sent: number;
  next: Burst | undefined;
}

interface Wire {
  part: Part;
  pin: number;
  /** What has yet to go. It is undefined when the wire is idle. */
  first: Burst | undefined;
  last: Burst | undefined;
}

/** Sends a burst, and the next one after the time that it takes at the receiver's baud rate. */
function feedWire(wire: Wire): void {
  let burst = wire.first;
  while (burst !== undefined && burst.sent === byteCountOf(burst.bytes)) burst = burst.next;
  wire.first = burst;
  if (burst === undefined || wire.part.handle < 0) return;
  const left = byteCountOf(burst.bytes) - burst.sent;
  const size = left < SERIAL_BURST ? left : SERIAL_BURST;
  const baud = boardOperate(KN_BOARD_FEED, wire.pin, byteRange(burst.bytes, burst.sent, (burst.sent += size)));
  if (baud === undefined) wire.first = undefined;
  else startTimeout(feedWire, millisecondsOnWire(size, baud), wire);
}

export function boardAttachSerial(device: Value): Value {
  const pin = optionalPin(requireOptions(device).receive, "receive");
  const onData = optionalCallback(device.onData);
  const part = attachPart(KILN_IO_SERIAL, optionalPin(device.transmit, "transmit"), 0, (bytes) => {
    if (onData !== undefined) $call(onData, device, bytes);
    return undefined;
  });
  const wire: Wire = { part, pin, first: undefined, last: undefined };
  return {
    close: () => detachPart(part),
    send(data: Value) {
      if (pin < 0 || part.handle < 0) throw new Error(pin < 0 ? "sending needs the pin receive" : "the part is closed");
      const burst = { bytes: typeof data === "string" ? toUtf8(data) : copyOfBytes(data), sent: 0, next: undefined };
      if (wire.first === undefined) {
        wire.first = wire.last = burst;
        feedWire(wire);
      } else {
        wire.last = wire.last!.next = burst;
      }
    },
  };
}
