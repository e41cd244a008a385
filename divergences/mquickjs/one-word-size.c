#include "host/probe.h"

void probe(JSContext *ctx, const uint8_t *image, size_t size) {
    JSValue large = run_image(ctx, image, size);
    EXPECT(sizeof large == 4 && JS_IsNumber(ctx, large) && JS_IsPtr(large));
}
