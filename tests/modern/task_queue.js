// A job scheduler: async workers take jobs from a channel under a semaphore, and retry failures.
class Channel {
  #items = [];
  #waiting = [];
  #closed = false;
  send(item) {
    const wake = this.#waiting.shift();
    if (wake) wake({ value: item, done: false });
    else this.#items.push(item);
  }
  close() {
    this.#closed = true;
    for (const wake of this.#waiting.splice(0)) wake({ done: true });
  }
  next() {
    if (this.#items.length > 0) return Promise.resolve({ value: this.#items.shift(), done: false });
    return this.#closed ? Promise.resolve({ done: true }) : new Promise((wake) => this.#waiting.push(wake));
  }
  [Symbol.asyncIterator]() {
    return this;
  }
}

class Semaphore {
  #queue = [];
  constructor(free) {
    this.free = free;
  }
  async use(work) {
    if (this.free > 0) this.free--;
    else await new Promise((resolve) => this.#queue.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.#queue.shift();
      if (next) next();
      else this.free++;
    }
  }
}

async function readSensor({ id, attempt }) {
  await null;
  if ((id + attempt) % 7 === 0) throw new Error(`sensor ${id} is busy`);
  return (id * 31) % 101;
}

async function withRetries(job, limit = 3) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await bus.use(() => readSensor({ ...job, attempt }));
    } catch (error) {
      if (attempt === limit) throw error;
    }
  }
}

const bus = new Semaphore(2);
const jobs = new Channel();
const workers = Array.from({ length: 4 }, async () => {
  let sum = 0;
  for await (const job of jobs) sum += await withRetries(job);
  return sum;
});
for (let id = 0; id < 30000; id++) {
  jobs.send({ id });
  if (id % 16 === 0) await undefined;
}
jobs.close();
console.log((await Promise.all(workers)).reduce((a, b) => a + b));
