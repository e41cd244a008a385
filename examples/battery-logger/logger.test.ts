import { setAnalog } from "kiln:board";
import { appendFile, readText, stat } from "kiln:fs";
import * as kv from "kiln:kv";
import { assert, assertEqual, test } from "kiln:test";
import { LOG, MAX_LOG_BYTES, OLD_LOG, PIN, record, timeToSleep } from "./logger";

test("a reading is logged in millivolts", () => {
  setAnalog(PIN, 0.6);
  assertEqual(record(), { wake: 1, millivolts: 3720 });
  assert(/^\d{4}-\d\d-\d\dT[\d:.]+Z,1,3720\n$/.test(readText(LOG)));
});

test("a stored calibration is used", () => {
  kv.set("fullScaleMillivolts", 5000);
  assertEqual(record().millivolts, 3000);
  kv.clear();
});

test("a low battery sleeps longer", () => {
  assertEqual(timeToSleep(record()), 600_000);
  setAnalog(PIN, 0.5);
  assertEqual(timeToSleep(record()), 3_600_000);
});

test("a full log is set aside", () => {
  const filler = "\n".repeat(1024);
  while (stat(LOG).size < MAX_LOG_BYTES) appendFile(LOG, filler);
  const { wake } = record();
  assertEqual(readText(LOG).split(",").slice(1), [`${wake}`, "3101\n"]);
  assertEqual(readText(OLD_LOG, { offset: 24, length: 7 }), ",1,3720");
});
