// A cycle is a TypeError; a value that is only shared is not.
function attempt(action) {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
}

const shared = [1];
const loop = { list: [shared, shared] };
console.log(JSON.stringify(loop));
loop.list.push({ loop });
console.log(attempt(() => JSON.stringify(loop)), attempt(() => JSON.stringify(loop, (key, value) => value)));
