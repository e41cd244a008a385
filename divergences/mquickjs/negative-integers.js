// Reason: Error codes are negative, and shifting a negative integer left is undefined in C.
globalThis.status * 2;
