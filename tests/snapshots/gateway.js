// A gateway that builds its tables and a schema at start-up, and then checks one message.
import * as z from "zod";

const crcTable = Uint32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
  return byte;
});
const gamma = Uint8Array.from({ length: 256 }, (_, level) => Math.round(255 * (level / 255) ** 2.2));
const thermistor = Array.from({ length: 128 }, (_, i) => 1 / (1 / 298.15 + Math.log((i + 1) / (129 - i)) / 3950) - 273.15);
const registers = new Map(Array.from({ length: 64 }, (_, i) => [`register${i}`, { address: 0x40 + i, scale: 1 << i % 4 }]));

const Reading = z.object({
  device: z.string().regex(/^[a-z]+-\d+$/),
  kind: z.enum(["temperature", "light"]),
  register: z.string().min(1),
  raw: z.number().int().min(0).max(127),
  tags: z.array(z.string()).max(4).default([]),
  place: z.object({ room: z.string(), floor: z.number().int().optional() }),
});

function checksum(text) {
  let crc = ~0;
  for (let i = 0; i < text.length; i++) crc = crcTable[(crc ^ text.charCodeAt(i)) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

function handle(text) {
  const { device, kind, register, raw } = Reading.parse(JSON.parse(text));
  const value = kind === "light" ? gamma[raw * 2] : thermistor[raw].toFixed(1);
  return `${device} ${registers.get(register).address} ${value} ${checksum(text)}`;
}

export function main() {
  // The test that measures start-up alone sets this.
  if (import.meta.env.IDLE) return;
  console.log(handle('{"device":"porch-1","kind":"temperature","register":"register9","raw":70,"place":{"room":"hall"}}'));
}
