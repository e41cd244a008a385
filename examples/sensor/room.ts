// A second app, which stands in for the sensor: the room warms from 20 to 22 degrees, over and over.
import { attachSensor } from "./simulated_sensor";

let count = 0;
attachSensor(() => ({ temperature: 20 + (count++ % 21) / 10, humidity: 45 }));
