#include "host/probe.h"

static double read_clock(void *opaque) {
    return 1234;
}

void probe(JSContext *ctx, const uint8_t *image, size_t size) {
    static const JSHostHooks hooks = {.now = read_clock};
    JS_SetHostHooks(ctx, &hooks);
    JSCStringBuf buffer;
    const char *text = JS_ToCString(ctx, JS_Inspect(ctx, run_image(ctx, image, size)), &buffer);
    EXPECT(text && !strcmp(text, "{ now: 1234 }"));
}
