const counter = new Counter();
console.log(`${counter}`, counter.step(), counter.flags(), counter.minus, twice(1.25));
console.log(Counter.name, Counter.length, counter.constructor === Counter, counter.join === [].join);
console.log(Object.getOwnPropertyDescriptor(Counter.prototype, "minus").get.name);
for (const [key, value] of Object.entries(values)) console.log(key, String(value));
values.big++;
console.log(values.big, 1 / values.zero, values["度"], values[values["度"]], Reflect.set(values, "half", 1));
