// Peripherals in the shape of ECMA-419, and the simulated board. docs/peripherals.md explains them.
// A pin is a GPIO number. A constructor claims its pins until close() or the end of the app.

declare module "embedded:io/digital" {
  export interface DigitalOptions {
    pin: number;
    mode: number;
    /** Rising, Falling or their sum. onReadable needs it. */
    edge?: number;
    /** Inverts values and edges, so that 1 and Rising mean that the pin is low. */
    activeLow?: boolean;
    /** What an output starts with: 0. */
    initialValue?: number;
    /** Called once for each edge. It keeps the app alive. */
    onReadable?(this: Digital): void;
    format?: "number";
    target?: unknown;
  }
  export default class Digital {
    constructor(options: DigitalOptions);
    static readonly Input: number;
    static readonly InputPullUp: number;
    static readonly InputPullDown: number;
    static readonly InputPullUpDown: number;
    static readonly Output: number;
    static readonly OutputOpenDrain: number;
    static readonly Rising: number;
    static readonly Falling: number;
    format: "number";
    target?: unknown;
    read(): 0 | 1;
    write(value: number | boolean): void;
    close(): void;
  }
}

declare module "embedded:io/analog" {
  export interface AnalogOptions {
    pin: number;
    /** From 1 to 16 bits: 12. */
    resolution?: number;
    format?: "number";
    target?: unknown;
  }
  export default class Analog {
    constructor(options: AnalogOptions);
    readonly resolution: number;
    format: "number";
    target?: unknown;
    /** From 0 to 2 ** resolution - 1. */
    read(): number;
    close(): void;
  }
}

declare module "embedded:io/pwm" {
  export interface PWMOptions {
    pin: number;
    /** 1,000 unless it is given. */
    hz?: number;
    /** From 1 to 14 bits: 10, or fewer if the frequency needs that. */
    resolution?: number;
    format?: "number";
    target?: unknown;
  }
  export default class PWM {
    constructor(options: PWMOptions);
    readonly resolution: number;
    readonly hz: number;
    format: "number";
    target?: unknown;
    /** From 0, which is always low, to 2 ** resolution - 1, which is always high. */
    write(duty: number): void;
    close(): void;
  }
}

declare module "embedded:io/i2c" {
  export interface I2COptions {
    data: number;
    clock: number;
    hz: number;
    /** Seven bits. */
    address: number;
    format?: "buffer";
    target?: unknown;
  }
  /** Each method throws if the device does not acknowledge. */
  export default class I2C {
    constructor(options: I2COptions);
    format: "buffer";
    target?: unknown;
    read(byteLength: number, stop?: true): ArrayBuffer;
    read(buffer: BufferSource, stop?: true): number;
    /** Without a stop, the bytes are sent with the read that must follow. */
    write(buffer: BufferSource, stop?: boolean): void;
    writeRead(buffer: BufferSource, byteLength: number): ArrayBuffer;
    writeRead(buffer: BufferSource, into: BufferSource): number;
    close(): void;
  }
}

declare module "embedded:io/spi" {
  export interface SPIOptions {
    clock: number;
    out?: number;
    in?: number;
    select?: number;
    /** The level of `select` that selects the device: 0. */
    active?: 0 | 1;
    hz: number;
    /** The clock's polarity times two, plus its phase: 0. */
    mode?: 0 | 1 | 2 | 3;
    format?: "buffer";
    target?: unknown;
  }
  /** The device is selected from a read, write or transfer until flush(true). */
  export default class SPI {
    constructor(options: SPIOptions);
    format: "buffer";
    target?: unknown;
    read(byteLength: number): ArrayBuffer;
    read(buffer: BufferSource): number;
    write(buffer: BufferSource): void;
    /** Replaces the bytes with those that came in while they went out. */
    transfer(buffer: BufferSource): void;
    flush(deselect?: boolean): void;
    close(): void;
  }
}

declare module "embedded:io/serial" {
  export interface SerialOptions<Format> {
    receive?: number;
    transmit?: number;
    baud: number;
    /** "hardware" needs requestToSend, clearToSend or both. */
    flowControl?: "none" | "hardware";
    requestToSend?: number;
    clearToSend?: number;
    /** Called when bytes have come, with the number that can be read. It keeps the app alive. */
    onReadable?(this: Serial<Format>, bytes: number): void;
    /** Called at first and whenever room has been freed, with the number that can be written. */
    onWritable?(this: Serial<Format>, bytes: number): void;
    /** Called when input has been lost, because nobody read it in time. */
    onError?(this: Serial<Format>, error: Error): void;
    format?: Format;
    target?: unknown;
  }
  export default class Serial<Format = "buffer"> {
    constructor(options: SerialOptions<Format> & { format?: "buffer" | "number" });
    format: "buffer" | "number";
    target?: unknown;
    /** Undefined if nothing has come. It does not wait. */
    read(byteLength?: number): (Format extends "number" ? number : ArrayBuffer) | undefined;
    read(buffer: BufferSource): number | undefined;
    /** Throws, and sends nothing, unless there is room for all of it. */
    write(data: Format extends "number" ? number : BufferSource): void;
    /** Drops the input that has come, and waits until the output has gone. */
    flush(): void;
    flush(input: boolean, output: boolean): void;
    close(): void;
  }
}

/** The world outside the chip, on a simulated board. A test uses it, or a second app. */
declare module "kiln:board" {
  type Bytes = BufferSource | readonly number[];
  /** It stays on the board until close(), reset() or the end of the app that attached it. */
  export interface Part {
    close(): void;
  }
  /** Drives a pin from outside, or with undefined lets go of it. */
  export function drive(pin: number, level: 0 | 1 | undefined): void;
  /** Undefined if the pin floats. */
  export function level(pin: number): 0 | 1 | undefined;
  /** Sets what an Analog reads, from 0 to 1 of its range. */
  export function setAnalog(pin: number, fraction: number): void;
  /** The duty is from 0 to 1. Undefined unless a PWM has the pin. */
  export function pwm(pin: number): { hz: number; duty: number } | undefined;
  /** Calls back at each change of a pin's level, or of its PWM's duty. */
  export function watch(pin: number, onChange: (level: number | undefined) => void): Part;
  export function attachI2C(device: {
    address: number;
    /** The data pin of its bus. Without it the device is on every bus. */
    data?: number;
    /** False refuses to acknowledge. */
    onWrite?(bytes: Uint8Array): unknown;
    /** Undefined refuses to acknowledge. Missing bytes read as 0xff. */
    onRead?(count: number): Bytes | undefined;
  }): Part;
  export function attachSPI(device: {
    /** Without it the device is always selected. */
    select?: number;
    active?: 0 | 1;
    /** Gives the bytes that go back meanwhile. Missing ones read as 0xff. */
    onTransfer(bytes: Uint8Array): Bytes | void;
    onDeselect?(): void;
  }): Part;
  /** The other end of a serial port. The pins have the names that the app's Serial gives them. */
  export function attachSerial(device: {
    receive?: number;
    transmit?: number;
    onData?(bytes: Uint8Array): void;
  }): Part & { send(data: string | Bytes): void };
  /** Applies a chip's rules to the peripherals that are opened from now on. */
  export function useChip(chip: "esp32" | "esp32s3" | "esp32c3" | "esp32c6"): void;
  /** Closes this app's peripherals and parts, lets go of every pin, and forgets the chip. */
  export function reset(): void;
}
