// The scripts of this folder also run with each allocation failing in turn, so they catch no errors
// but their own.
class Sensor {
  static count = 0;
  #readings = [];
  constructor(name) {
    this.name = name;
    Sensor.count++;
  }
  record(...values) {
    this.#readings.push(...values);
    return this;
  }
  get mean() {
    return this.#readings.reduce((sum, value) => sum + value, 0) / this.#readings.length;
  }
}
class Probe extends Sensor {
  constructor(name, options = { scale: 1.5 }) {
    super(name);
    Object.assign(this, options);
  }
}
const probe = new Probe("oven").record(1.25, 2.5, 3e9);
const { name, ...rest } = probe;
const table = Object.create(rest);
for (let i = 0; i < 24; i++) table[`key${i}`] = i;
delete table.key3;
table[7] = "seven";
Object.defineProperty(table, Symbol("hidden"), { get: () => name });
Math.tau = 2 * Math.PI;
const keys = [];
for (const key in Object.freeze(table)) keys.push(key);
const counters = [1, 2].map((step) => () => (step += 0.5));
const watched = new Proxy({ ...table }, { get: (target, key) => `${target[key]}?` });
console.log(probe.mean, keys.length, counters[1](), watched.key5, probe.record.bind(probe, 4)().name);
