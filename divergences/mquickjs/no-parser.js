// Reason: The compiler runs on the host, which saves flash and pays for real optimisation.
// API: JS_Eval JS_Parse JS_EVAL_* JS_NewContext2
var refused = false;
try {
  new Function("return 1");
} catch (error) {
  refused = error instanceof Error;
}
if (!refused) throw new Error("source was compiled without a compiler");
