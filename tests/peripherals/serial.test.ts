import Serial from "embedded:io/serial";
import * as board from "kiln:board";
import { assert, assertEqual } from "kiln:test";
import { list, onBoard, refuses, sleep } from "./support";

const pins = { receive: 1, transmit: 2 };

onBoard("a request and its reply", async () => {
  const modem = board.attachSerial({ ...pins, onData: (bytes) => modem.send(`${new TextDecoder().decode(bytes)} ÖK`) });
  const reply = await new Promise((resolve) => {
    const port = new Serial({ ...pins, baud: 9600, onReadable(count) { resolve([count, new TextDecoder().decode(this.read())]); } });
    port.write(new TextEncoder().encode("AT"));
  });
  assertEqual(reply, [6, "AT ÖK"]);
});

onBoard("every form of read", () => {
  const other = board.attachSerial(pins);
  const port = new Serial({ ...pins, baud: 9600 });
  assertEqual([port.read(), port.read(1), port.read(new ArrayBuffer(1))], [undefined, undefined, undefined]);
  other.send([1, 2, 3, 4, 5, 6, 7]);
  assertEqual(list(port.read(2)), [1, 2]);
  const into = new Uint8Array(2);
  assertEqual([port.read(into), ...into], [2, 3, 4]);
  port.format = "number";
  assertEqual<unknown>(port.read(), 5);
  refuses(() => (port.format = "string" as never), /no format/);
  refuses(() => port.write(256 as never), /a byte/);
  port.flush(true, false);
  assertEqual(port.read(), undefined);
});

onBoard("long streams keep their order, and take the time of the wire", async () => {
  const data = Uint8Array.from({ length: 5000 }, (_, i) => i % 251);
  const echo = board.attachSerial({ ...pins, onData: (bytes) => echo.send(bytes) });
  const start = Date.now();
  let sent = 0;
  let received = 0;
  await new Promise<void>((resolve, reject) => {
    new Serial({
      ...pins,
      baud: 10_000,
      onError: reject,
      onWritable(room) {
        this.write(data.subarray(sent, (sent += room)));
      },
      onReadable() {
        for (const byte of new Uint8Array(this.read()!)) if (byte !== data[received++]) reject(received);
        if (received === data.length) resolve();
      },
    });
  });
  assert(Date.now() - start > 4800 && Date.now() - start < 5500, `it took ${Date.now() - start} simulated ms`);
});

onBoard("a write that does not fit sends nothing", async () => {
  let count = 0;
  board.attachSerial({ ...pins, onData: (bytes) => (count += bytes.length) });
  const port = new Serial({ ...pins, baud: 10_000 });
  port.write(new ArrayBuffer(1000));
  refuses(() => port.write(new ArrayBuffer(1000)), /has room for \d+ bytes, not 1000/);
  port.flush();
  port.write(new ArrayBuffer(1024));
  await sleep(1);
  assertEqual(count, 2024);
});

onBoard("input that nobody reads is lost, and onError says so", async () => {
  let error;
  const port = new Serial({ receive: 1, baud: 115_200, onError: (cause) => (error = cause.message) });
  board.attachSerial(pins).send(new ArrayBuffer(2000));
  await sleep(1000);
  assertEqual([error, port.read()!.byteLength], ["serial input was lost or damaged", 1024]);
  refuses(() => port.write(new ArrayBuffer(1)), /no pin transmit/);
});

onBoard("a closed port keeps its pins until its output has gone", () => {
  const port = new Serial({ ...pins, baud: 10_000 });
  const start = Date.now();
  port.write(new ArrayBuffer(500));
  port.close();
  new Serial({ receive: 3, baud: 9600 });
  assert(Date.now() - start < 100);
  new Serial({ ...pins, baud: 9600 });
  assert(Date.now() - start >= 500);
});
