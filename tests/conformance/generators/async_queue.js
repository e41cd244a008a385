// An async generator answers its requests in order, and awaits what it yields and returns.
async function* readings() {
  try {
    yield Promise.resolve(1);
    yield* [2, Promise.resolve(3)];
  } finally {
    await null;
    console.log("cleanup");
  }
}
const generator = readings();
const requests = [generator.next(), generator.next(), generator.return(Promise.resolve("end"))];
requests.push(generator.next(), generator.throw("late"), generator.next.call({}));
requests.forEach((request, index) =>
  request.then(
    (result) => console.log(index, JSON.stringify(result)),
    (error) => console.log(index, "rejected", error.name ?? error),
  ),
);
