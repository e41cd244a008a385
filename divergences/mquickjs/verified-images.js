// Reason: An image arrives over the air, and a damaged one must be refused rather than run.
// API: JS_BYTECODE_MAGIC
"verified".length;
