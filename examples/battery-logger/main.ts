// Each wake from deep sleep runs this afresh.
import { sleep } from "kiln:sys";
import { record, timeToSleep } from "./logger";

const reading = record();
console.log(`wake ${reading.wake}: ${reading.millivolts} mV`);
sleep(timeToSleep(reading));
