// Finished jobs and handled rejections take no memory.
async function main() {
  let caught = 0;
  let previous = Promise.reject(0);
  for (let i = 1; i <= 2000; i++) {
    const current = Promise.reject(i);
    try {
      await previous;
    } catch (error) {
      caught += error;
    }
    previous = current;
  }
  previous.catch(() => console.log(caught));
}
main();
