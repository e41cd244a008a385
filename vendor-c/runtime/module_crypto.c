/* The platform's entropy, for crypto.getRandomValues. */
#include "runtime.h"

/* Fills a view, and returns whether the platform could. */
KN_NATIVE(js_fill_with_entropy) {
    const KilnApp *app = kn_need_app(ctx);
    size_t size;
    uint8_t *bytes = app ? JS_GetArrayBuffer(ctx, &size, argv[0]) : NULL;
    if (!bytes)
        return JS_EXCEPTION;
    const KilnOptions *options = &app->runtime->options;
    kn_charge(ctx, (uint32_t)size);
    return JS_NewBool(options->platform->entropy &&
                      options->platform->entropy(options->host, bytes, size));
}
