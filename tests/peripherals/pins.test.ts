import Analog from "embedded:io/analog";
import Digital from "embedded:io/digital";
import PWM from "embedded:io/pwm";
import * as board from "kiln:board";
import { assertEqual } from "kiln:test";
import { onBoard, refuses, sleep } from "./support";

onBoard("an input follows its pull until it is driven", () => {
  const up = new Digital({ pin: 1, mode: Digital.InputPullUp });
  const down = new Digital({ pin: 2, mode: Digital.InputPullDown });
  assertEqual([up.read(), down.read()], [1, 0]);
  board.drive(1, 0);
  board.drive(2, 1);
  assertEqual([up.read(), down.read()], [0, 1]);
  refuses(() => up.write(1), /an input cannot be written/);
});

onBoard("an output is seen at each change, and floats once it is closed", async () => {
  const seen: unknown[] = [];
  board.watch(3, (level) => seen.push(level));
  const output = new Digital({ pin: 3, mode: Digital.Output, activeLow: true });
  for (const value of [1, 1, false, 0x80]) output.write(value);
  assertEqual(seen, [1, 0, 1, 0]);
  refuses(() => output.read(), /an output cannot be read/);
  refuses(() => output.write("0" as never), /the value is a whole number/);
  output.close();
  output.close();
  refuses(() => output.write(1), /closed/);
  await sleep(1);
  assertEqual(seen.slice(4), [undefined]);
});

onBoard("an open drain lets the outside decide", () => {
  const line = new Digital({ pin: 3, mode: Digital.OutputOpenDrain, initialValue: 1 });
  assertEqual(board.level(3), undefined);
  board.drive(3, 1);
  assertEqual(board.level(3), 1);
  line.write(0);
  assertEqual(board.level(3), 0);
});

onBoard("a watcher can play a clocked device", () => {
  let bits = 0b1011;
  board.watch(1, (level) => level && board.drive(2, (bits >>= 1) & 1 ? 1 : 0));
  const clock = new Digital({ pin: 1, mode: Digital.Output });
  const data = new Digital({ pin: 2, mode: Digital.Input });
  assertEqual([0, 0, 0].map(() => (clock.write(1), clock.write(0), data.read())), [1, 0, 1]);
});

onBoard("edges are queued, and called back later", async () => {
  const counts = [0, 0, 0, 0];
  const edges = [Digital.Rising, Digital.Falling, Digital.Rising + Digital.Falling, Digital.Rising];
  edges.forEach((edge, pin) => {
    new Digital({ pin, mode: Digital.InputPullDown, edge, activeLow: pin === 3, target: pin, onReadable() { counts[this.target as number]++; } });
    for (const level of [1, 0, 1] as const) board.drive(pin, level);
  });
  assertEqual(counts, [0, 0, 0, 0]);
  await sleep(1);
  assertEqual(counts, [2, 1, 3, 1]);
});

onBoard("a storm of edges is bounded, and none comes after close", async () => {
  let count = 0;
  const input = new Digital({ pin: 1, mode: Digital.Input, edge: Digital.Rising, onReadable() { if (++count === 66) input.close(); } });
  for (const expected of [64, 66]) {
    for (let i = 0; i < 1000; i++) board.drive(1, i & 1 ? 1 : 0);
    await sleep(1);
    assertEqual(count, expected);
  }
});

onBoard("an analog input has the resolution that is asked for", () => {
  for (const [resolution, middle] of [[undefined, 2048], [8, 128], [16, 32776]]) {
    const input = new Analog({ pin: 2, resolution });
    const readings = [0, 0.5, 1].map((level) => (board.setAnalog(2, level), input.read()));
    assertEqual(readings, [0, middle, 2 ** input.resolution - 1]);
    input.close();
  }
  refuses(() => board.setAnalog(2, NaN), /from 0 to 1/);
});

onBoard("PWM", () => {
  const seen: unknown[] = [];
  const led = new PWM({ pin: 4, hz: 50, resolution: 4 });
  board.watch(4, (duty) => seen.push(duty));
  assertEqual(board.pwm(4), { hz: 50, duty: 0 });
  led.write(3.9);
  led.write(15);
  assertEqual(seen, [0.2, 1]);
  for (const duty of [16, -1, NaN]) refuses(() => led.write(duty), /RangeError: the duty/);
  assertEqual([new PWM({ pin: 5 }).resolution, new PWM({ pin: 6, hz: 1e6 }).resolution], [10, 6]);
  refuses(() => new PWM({ pin: 7, hz: 1e6, resolution: 7 }), /resolution at 1000000 Hz/);
  new PWM({ pin: 7, hz: 60 });
  refuses(() => new PWM({ pin: 8, hz: 70 }), /PWM frequencies .* all in use: it has 4/);
  new PWM({ pin: 8, hz: 60 });
});

onBoard("a pin has one holder", () => {
  const first = new Digital({ pin: 4, mode: Digital.Input });
  refuses(() => new PWM({ pin: 4 }), /pin 4 is held by test, for Digital/);
  first.close();
  new PWM({ pin: 4 });
  for (let pin = 5; pin < 36; pin++) new Analog({ pin });
  refuses(() => new Analog({ pin: 40 }), /at most 32 peripherals/);
});

onBoard("a chip's rules", () => {
  const open = (pin: number, mode = Digital.Output) => () => new Digital({ pin, mode });
  board.useChip("esp32c3");
  refuses(open(14), /pin 14 of the esp32c3 is reserved for its flash/);
  refuses(open(18), /pin 18 of the esp32c3 is reserved for its link/);
  refuses(open(22), /the esp32c3 has no pin 22/);
  refuses(() => new Analog({ pin: 6 }), /not an analog input/);
  for (let pin = 0; pin < 6; pin++) new PWM({ pin });
  refuses(() => new PWM({ pin: 6 }), /PWM channels of the esp32c3 are all in use: it has 6/);
  board.useChip("esp32");
  refuses(open(34), /only an input/);
  refuses(open(34, Digital.InputPullUp), /no pull resistors/);
  open(34, Digital.Input)();
  refuses(() => board.useChip("z80" as never), /the chips are/);
});

onBoard("bad options claim nothing", () => {
  const mode = Digital.Input;
  const cases: [unknown, RegExp][] = [
    [undefined, /must be an object/],
    [{ mode }, /pin is a whole number/],
    [{ pin: "1", mode }, /pin is a whole number/],
    [{ pin: 1.5, mode }, /pin is a whole number/],
    [{ pin: 1 }, /mode must be/],
    [{ pin: 1, mode: 5 }, /mode must be/],
    [{ pin: 1, mode, onReadable() {} }, /edge/],
    [{ pin: 1, mode, edge: 1, onReadable: 1 }, /not a function/],
    [{ pin: 1, mode, format: "buffer" }, /no format/],
  ];
  for (const [options, pattern] of cases) refuses(() => new Digital(options as never), pattern);
  refuses(() => Reflect.apply(Digital, undefined, [{ pin: 1, mode }]), /new/);
  refuses(() => Digital.prototype.read.call(new Analog({ pin: 2 })), /another kind/);
  class Lamp extends Digital {}
  assertEqual(new Lamp(Object.freeze({ pin: 1, mode })) instanceof Lamp, true);
});
