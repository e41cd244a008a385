// Reason: Promises and async functions are native, with a queue of jobs that the embedder runs.
// API: JS_NewPromiseCapability JS_PromiseState JS_PROMISE_* JS_RunJobs JS_CLASS_PROMISE
(async () => (await globalThis.reading) + 1)();
