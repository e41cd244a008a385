#include "host/probe.h"

void probe(JSContext *ctx, const uint8_t *image, size_t size) {
    /* The audit builds the engine so that undefined behaviour traps. */
    JS_SetPropertyStr(ctx, JS_GetGlobalObject(ctx), "status", JS_NewInt32(ctx, -5));
    EXPECT(JS_VALUE_GET_INT(run_image(ctx, image, size)) == -10);
}
