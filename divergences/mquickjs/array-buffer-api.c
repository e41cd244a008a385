#include "host/probe.h"

void probe(JSContext *ctx, const uint8_t *image, size_t size) {
    JSValue packet = JS_NewArrayBufferCopy(ctx, (const uint8_t[]){1, 2, 3}, 3);
    JS_SetPropertyStr(ctx, JS_GetGlobalObject(ctx), "packet", packet);
    size_t length;
    const uint8_t *bytes = JS_GetArrayBuffer(ctx, &length, run_image(ctx, image, size));
    EXPECT(bytes && length == 2 && bytes[0] == 4 && bytes[1] == 6);
}
