// A day of a simulated room: kiln run --heap 16k examples/thermostat/main.ts
import { Room } from "./room";
import schedule from "./schedule.json";
import { Heater, Thermostat } from "./thermostat";

const room = new Room();
const thermostat = new Thermostat(schedule);
let heatedMinutes = 0;

for await (const { minute, celsius } of room.day()) {
  const hour = Math.floor(minute / 60);
  room.heater = thermostat.update(hour, celsius);
  if (room.heater === Heater.On) heatedMinutes++;
  if (minute % 240 === 0) {
    const time = `${hour}:00`.padStart(5, "0");
    console.log(`${time}  ${celsius.toFixed(1)} °C, target ${thermostat.target(hour)}, heater ${Heater[room.heater]}`);
  }
}
console.log(`Heated for ${heatedMinutes} minutes.`);
