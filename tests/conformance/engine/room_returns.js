// In a 64k heap, none of these has room for what it has finished with as well.
function emptiedDictionary() {
  const table = { first: 1 };
  for (let i = 0; i < 500; i++) table["key" + i] = i;
  Object.defineProperty(table, "fixed", { value: 2 });
  for (let i = 0; i < 498; i++) delete table["key" + i];
  table.last = new Uint8Array(50000).length;
  console.log(JSON.stringify(table), table.fixed);
}

function suspendedGenerator() {
  function* steps(kept, first, second, third, buffer) {
    kept.size = first + second + third;
    buffer[0] = kept.size;
    yield;
    yield kept.size;
  }
  const running = steps({}, 1, 2, 3, new Uint8Array(35000));
  running.next();
  console.log(new Uint8Array(35000).length, running.next().value);
}

async function awaitedResult() {
  const read = async () => new Uint8Array(35000);
  let total = 0;
  for (let turn = 0; turn < 3; turn++) total += (await read()).length;
  console.log(total);
}

function longArray() {
  const samples = [];
  while (samples.length < 13000) samples.push(1, 2, 3, 4, 5, 6, 7, 8);
  console.log(samples.length);
}

for (const run of [emptiedDictionary, suspendedGenerator, longArray, awaitedResult]) run();
