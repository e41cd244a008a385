import Digital from "embedded:io/digital";
import I2C from "embedded:io/i2c";
import SPI from "embedded:io/spi";
import * as board from "kiln:board";
import { assertEqual } from "kiln:test";
import { list, onBoard, refuses } from "./support";

const bus = { data: 1, clock: 2, hz: 100_000 };
const wires = { clock: 1, out: 2, in: 3, hz: 1e6 };

function attachMemory(address: number, data?: number) {
  const cells = new Uint8Array(16);
  let cursor = 0;
  return board.attachI2C({
    address,
    data,
    onWrite(bytes) {
      if ((cursor = bytes[0]) >= cells.length) return false;
      cells.set(bytes.subarray(1), cursor);
    },
    onRead: (count) => cells.subarray(cursor, (cursor += count)),
  });
}

onBoard("I2C writes and reads in every form", () => {
  attachMemory(0x50);
  const memory = new I2C({ ...bus, address: 0x50 });
  memory.write(new DataView(Uint8Array.of(9, 12, 1, 2, 3, 4, 9).buffer, 1, 5));
  assertEqual(list(memory.writeRead(Uint8Array.of(13), 4)), [2, 3, 4, 0xff]);
  const register = Uint8Array.of(12);
  memory.write(register, false);
  register[0] = 0;
  assertEqual(list(memory.read(2)), [1, 2]);
  const into = new Uint8Array(4);
  assertEqual(memory.read(into.subarray(1, 3)), 2);
  assertEqual([...into], [0, 3, 4, 0]);
  refuses(() => memory.write(Uint8Array.of(99)), /no I2C device answered at address 0x50 \(data pin 1, clock pin 2\)/);
  refuses(() => memory.write([1] as never), /not an ArrayBuffer/);
  refuses(() => memory.read(4097), /from 0 to 4096/);
  memory.write(register, false);
  refuses(() => memory.write(register), /only a read can follow/);
});

onBoard("an empty write finds the devices of its bus", () => {
  attachMemory(0x20);
  attachMemory(0x21, 7);
  attachMemory(0x22).close();
  attachMemory(0x77, 1);
  const found = [];
  for (let address = 8; address < 0x78; address++) {
    const device = new I2C({ ...bus, address });
    try {
      device.write(new ArrayBuffer(0));
      found.push(address);
    } catch {}
    device.close();
  }
  assertEqual(found, [0x20, 0x77]);
});

onBoard("devices share an I2C bus, whose pins are held until the last has gone", () => {
  const devices = [1, 2].map((address) => new I2C({ ...bus, address }));
  refuses(() => new I2C({ ...bus, address: 2 }), /address 0x02 is held by test/);
  refuses(() => new I2C({ ...bus, data: 3, address: 3 }), /pin 2 is held/);
  refuses(() => new I2C({ ...bus, data: 5, clock: 5, address: 3 }), /pin 5 is given twice/);
  new I2C({ ...bus, data: 3, clock: 4, address: 2 });
  refuses(() => new I2C({ ...bus, data: 5, clock: 6, address: 2 }), /I2C buses .* all in use/);
  for (const device of devices) {
    refuses(() => new Digital({ pin: 1, mode: Digital.Input }), /held by test, for I2C/);
    device.close();
  }
  new Digital({ pin: 1, mode: Digital.Input });
});

onBoard("what a stand-in throws reaches the caller, and the bus goes on", () => {
  let calls = 0;
  board.attachI2C({ address: 9, onRead() { if (calls++ === 0) throw new Error("not ready"); return [calls]; } });
  const device = new I2C({ ...bus, address: 9 });
  refuses(() => device.read(1), /not ready/);
  assertEqual(list(device.read(1)), [2]);
});

onBoard("an SPI device stays selected until a flush, another device or close", () => {
  const log: string[] = [];
  const [first, second] = ([[4, 0], [5, 1]] as const).map(([select, active]) => {
    board.attachSPI({
      select,
      active,
      onTransfer: (bytes) => (log.push(`${select}: ${bytes}`), bytes.map((byte) => ~byte)),
      onDeselect: () => log.push(`${select} ends`),
    });
    return new SPI({ ...wires, select, active });
  });
  first.write(Uint8Array.of(1, 2));
  assertEqual(list(first.read(1)), [0]);
  first.flush(true);
  const bytes = Uint8Array.of(3);
  first.transfer(bytes);
  second.write(bytes);
  second.close();
  assertEqual(log, ["4: 1,2", "4: 255", "4 ends", "4: 3", "4 ends", "5: 252", "5 ends"]);
  refuses(() => new SPI({ ...wires, select: 4 }), /pin 4 is held/);
});

onBoard("a long SPI transfer, with a select pin of the app's own", () => {
  board.attachSPI({ select: 4, onTransfer: (bytes) => bytes.map((byte) => byte + 1) });
  const select = new Digital({ pin: 4, mode: Digital.Output, initialValue: 1 });
  const device = new SPI(wires);
  assertEqual(list(device.read(2)), [0xff, 0xff]);
  select.write(0);
  const bytes = Uint8Array.from({ length: 9001 }, (_, i) => i % 251);
  device.transfer(bytes.subarray(1));
  assertEqual(bytes.findIndex((byte, i) => byte !== (i && (i % 251) + 1)), -1);
});

onBoard("SPI needs the pin of each direction", () => {
  refuses(() => new SPI({ clock: 1, hz: 1e6 }), /TypeError/);
  refuses(() => new SPI({ clock: 1, out: 2, hz: 1e6 }).read(1), /no pin in/);
  refuses(() => new SPI({ clock: 3, in: 4, hz: 1e6 }).write(new ArrayBuffer(1)), /no pin out/);
});
