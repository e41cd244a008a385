#include "host/probe.h"

void probe(JSContext *ctx, const uint8_t *image, size_t size) {
    EXPECT(JS_VALUE_GET_INT(run_image(ctx, image, size)) == 8);
    EXPECT(JS_VALUE_GET_INT(run_image(ctx, copy_to_flash(image, size), size)) == 8);
}
