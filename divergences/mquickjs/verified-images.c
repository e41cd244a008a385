#include "host/probe.h"

void probe(JSContext *ctx, const uint8_t *image, size_t size) {
    uint8_t *damaged = memcpy(malloc(size), image, size);
    for (size_t i = 0; i < size; i++) {
        damaged[i] ^= 0x10;
        EXPECT(JS_IsException(JS_LoadImage(ctx, damaged, size, NULL)));
        EXPECT(JS_IsException(JS_LoadImage(ctx, image, i, NULL)));
        damaged[i] ^= 0x10;
    }
    free(damaged);
    EXPECT(JS_VALUE_GET_INT(run_image(ctx, image, size)) == 8);
}
