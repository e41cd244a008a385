import { assertEqual, test } from "kiln:test";
import { formatUptime } from "./uptime";

test("an uptime has minutes and seconds", () => {
  assertEqual(formatUptime(0), "0:00");
  assertEqual(formatUptime(65_400), "1:05");
});
