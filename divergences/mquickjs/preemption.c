#include "host/probe.h"

void probe(JSContext *ctx, const uint8_t *image, size_t size) {
    JSValue result = JS_RunBudget(ctx, JS_LoadImage(ctx, image, size, NULL), 100);
    EXPECT(result == JS_SUSPENDED);
    while (result == JS_SUSPENDED)
        result = JS_Resume(ctx, 100);
    EXPECT(JS_VALUE_GET_INT(result) == 499500);
}
