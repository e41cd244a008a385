// Reason: A prelude, an app and a REPL's lines are separate images, and load after others have run.
globalThis["run " + (globalThis.runs = (globalThis.runs ?? 0) + 1)] = true;
globalThis.runs;
