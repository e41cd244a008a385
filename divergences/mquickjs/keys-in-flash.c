#include "host/probe.h"

void probe(JSContext *ctx, const uint8_t *image, size_t size) {
    EXPECT(JS_VALUE_GET_INT(run_image(ctx, image, size)) == 14);
}
