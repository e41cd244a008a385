declare module "native:checksum" {
  /** Adds one byte to a CRC-8. */
  export function step(crc: number, byte: number): number;
  export function crc8(bytes: Iterable<number>): number;
}
