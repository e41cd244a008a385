// What Kiln leaves out or limits says so. Node accepts all of these.
const attempts = [
  () => new RegExp("\\p{L}", "u"),
  () => new RegExp("[a]", "v"),
  () => RegExp.$1,
];
for (const attempt of attempts) {
  try {
    attempt();
  } catch (error) {
    console.log(error.name, error.message.includes("leaves out"));
  }
}
