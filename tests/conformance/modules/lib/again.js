export * from "./counter.js";
export { count as total } from "./counter.js";
