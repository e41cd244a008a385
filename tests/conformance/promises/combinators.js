// all, allSettled, any and race, with mixed outcomes and with nothing.
const slow = (value) =>
  Promise.resolve()
    .then()
    .then(() => value);
async function main() {
  const inputs = [
    () => [slow(1), 2],
    () => [slow(1), Promise.reject("no")],
    () => [Promise.reject("a"), Promise.reject("b")],
    () => 5,
  ];
  for (const name of ["all", "allSettled", "any", "race"]) {
    for (const input of name === "race" ? inputs : [...inputs, () => []]) {
      try {
        console.log(name, JSON.stringify(await Promise[name](input())));
      } catch (error) {
        console.log(name, "rejected", error.name ?? error, `${error.errors}`);
      }
    }
  }
}
main();
