// Reason: Date and console are the engine's own and reach the host through hooks, and an embedder in
// another language needs to inspect any value.
// API: JS_SetHostHooks JS_CFUNCTION_host JS_GetContextOpaque JS_GetMemoryUsage JS_IsOutOfMemory JS_WriteError
// API: JS_GetKeys JS_GetProperty JS_SetProperty JS_IsArray JS_IsObject JS_ToBool JS_Inspect
// API: JS_Dump* JS_DUMP_NOQUOTE JS_DUMP_RAW __js_printf_like
({ now: Date.now() });
