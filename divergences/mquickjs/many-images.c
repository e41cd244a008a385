#include "host/probe.h"

void probe(JSContext *ctx, const uint8_t *image, size_t size) {
    for (int run = 1; run <= 20; run++)
        EXPECT(JS_VALUE_GET_INT(run_image(ctx, copy_to_flash(image, size), size)) == run);
}
