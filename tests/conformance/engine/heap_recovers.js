// A full heap is an error that can be caught, and dropping the data makes room again.
function fill(grow) {
  let held = [];
  try {
    for (;;) held = grow(held);
  } catch (error) {
    const filled = held.length > 0;
    held = null;
    const again = Array.from({ length: 200 }, (_, i) => ({ i }));
    console.log(filled, error instanceof Error, error.message, again.length);
  }
}
fill((list) => (list.push({ text: "item " + list.length }), list));
fill((list) => [list, list.length + 0.5]);
fill((list) => (list.push(new Uint8Array(1000)), list));
