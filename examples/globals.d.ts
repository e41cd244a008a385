// What the examples use of Kiln beyond ES2023.
declare const console: { log(...values: unknown[]): void };
