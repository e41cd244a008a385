// The second image of check_api.c. It is loaded when lateKey is already an atom in the heap, and
// firstImageKey one in the first image.
export function describe() {
  const literal = { lateKey: 4 };
  return [shared.firstImageKey, shared.lateKey, literal[Object.keys(shared)[1]]].join();
}
