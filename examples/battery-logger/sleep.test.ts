// A deep sleep starts the file afresh, so this test has one to itself.
import { setAnalog } from "kiln:board";
import { readText } from "kiln:fs";
import { resetReason, sleep } from "kiln:sys";
import { assert, assertEqual, test } from "kiln:test";
import { LOG, PIN, record, timeToSleep } from "./logger";

test("the count and the log outlast deep sleep", () => {
  setAnalog(PIN, 0.6);
  const reading = record();
  if (reading.wake < 3) sleep(timeToSleep(reading));

  assertEqual(resetReason, "deep-sleep");
  const rows = readText(LOG).trim().split("\n").map((line) => line.split(","));
  assertEqual(rows.map(([, wake]) => wake), ["1", "2", "3"]);
  assert(Date.parse(rows[2][0]) - Date.parse(rows[0][0]) >= 20 * 60_000);
});
