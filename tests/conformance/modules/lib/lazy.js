console.log("lazy runs");
export const answer = await Promise.resolve(42);
export default class {}
