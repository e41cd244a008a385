import { drive, level, reset, watch } from "kiln:board";
import { assertEqual, test } from "kiln:test";
import { BUTTON, RELAY, startLight, TIME_LIMIT } from "./light";

const sleep = (milliseconds: number) => new Promise<void>((resolve) => setTimeout(resolve, milliseconds));

/** The contacts open and close a few times before they come to rest. */
async function move(pressed: boolean): Promise<void> {
  for (let i = 0; i < 7; i++) {
    drive(BUTTON, (i % 2 === 0) === pressed ? 0 : undefined);
    await sleep(1);
  }
  await sleep(50);
}

async function click(): Promise<void> {
  await move(true);
  await move(false);
}

/** The body gets a list of the changes of the relay's pin. */
function testLight(name: string, body: (changes: unknown[]) => Promise<void>, setUp?: () => void): void {
  test(name, async () => {
    reset();
    setUp?.();
    const light = startLight();
    const changes: unknown[] = [];
    watch(RELAY, (change) => changes.push(change));
    try {
      await body(changes);
    } finally {
      light.close();
    }
  });
}

testLight("each press switches the relay once, however it bounces", async (changes) => {
  assertEqual(level(RELAY), 0);
  await click();
  assertEqual(changes, [1]);
  await click();
  assertEqual(changes, [1, 0]);
});

testLight("a spike is no press", async (changes) => {
  drive(BUTTON, 0);
  await sleep(5);
  drive(BUTTON, undefined);
  await sleep(100);
  assertEqual(changes, []);
});

testLight("it switches off when the time is up", async (changes) => {
  await click();
  await sleep(TIME_LIMIT - 1000);
  assertEqual(changes, [1]);
  await sleep(1000);
  assertEqual(changes, [1, 0]);
});

testLight(
  "a button that is held at the start is no press",
  async (changes) => {
    await move(false);
    assertEqual(changes, []);
    await click();
    assertEqual(changes, [1]);
  },
  () => drive(BUTTON, 0),
);
