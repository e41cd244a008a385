// Reason: A value is 32 bits on every machine, so there is one ROM, one image format and one heap figure.
// API: JSW JSValue_PRI JS_TAG_* JS_EX_* JS_VALUE_*SPECIAL* JS_CFUNC_* JS_HOST_OVERHEAD JS_M??_HEAP_SIZE
2 ** 30;
