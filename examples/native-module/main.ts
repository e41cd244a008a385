import { crc8, step } from "native:checksum";

console.log("one byte:", step(0, 1));
console.log("a message:", crc8(new TextEncoder().encode("123456789")).toString(16));
