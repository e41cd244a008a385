// A prelude: it lies in ROM, and takes nothing from an app's heap or image.
declare function checksumStep(crc: number, byte: number): number;

export function checksumOf(bytes: Iterable<number>): number {
  let crc = 0;
  for (const byte of bytes) crc = checksumStep(crc, byte);
  return crc;
}
