import I2C from "embedded:io/i2c";

export const ADDRESS = 0x44;
/** One measurement, with high repeatability and no clock stretching. It takes at most 15 ms. */
const MEASURE = Uint8Array.of(0x24, 0x00);

export interface Reading {
  /** In degrees Celsius, and in per cent. */
  temperature: number;
  humidity: number;
}

export const sleep = (milliseconds: number) => new Promise<void>((resolve) => setTimeout(resolve, milliseconds));

/** The CRC that follows each 16-bit word. */
export function checksum(word: number): number {
  let crc = word ^ 0xff00;
  for (let bit = 0; bit < 16; bit++) crc = crc & 0x8000 ? (crc << 1) ^ 0x3100 : crc << 1;
  return (crc >> 8) & 0xff;
}

/** A Sensirion SHT30, SHT31 or SHT35. */
export class Sht3x {
  readonly #bus: I2C;

  constructor(pins: { data: number; clock: number }) {
    this.#bus = new I2C({ ...pins, hz: 100_000, address: ADDRESS });
  }

  async read(): Promise<Reading> {
    this.#bus.write(MEASURE);
    await sleep(16);
    const reply = new DataView(this.#bus.read(6));
    const share = (offset: number) => {
      const word = reply.getUint16(offset);
      if (checksum(word) !== reply.getUint8(offset + 2)) throw new Error("the sensor's checksum is wrong");
      return word / 0xffff;
    };
    return { temperature: Math.round(share(0) * 1750 - 450) / 10, humidity: Math.round(share(3) * 1000) / 10 };
  }

  close(): void {
    this.#bus.close();
  }
}
