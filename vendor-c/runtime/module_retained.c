/* kiln:retained. A part of the pool is free unless its checksum is right. */
#include "../engine/image.h"
#include "runtime.h"

/* The format's version. */
#define RETAINED_SEED 1

static uint32_t retained_checksum(const KilnRetained *part) {
    return kn_crc32(RETAINED_SEED, &part->size,
                    offsetof(KilnRetained, bytes) - offsetof(KilnRetained, size) + part->size);
}

static bool retained_is_whole(const KilnRetained *part) {
    return part->size <= KILN_RETAINED_BYTES && part->checksum == retained_checksum(part);
}

static KilnRetained *retained_find(KilnRetained *pool, size_t count, const char *app) {
    for (KilnRetained *part = pool; part < pool + count; part++) {
        if (retained_is_whole(part) && strncmp(part->app, app, sizeof part->app) == 0)
            return part;
    }
    return NULL;
}

KilnRetained *kiln_claim_retained(KilnRetained *pool, size_t count, const char *app) {
    if (count == 0 || strlen(app) >= sizeof pool->app)
        return NULL;
    KilnRetained *own = retained_find(pool, count, app);
    for (KilnRetained *part = pool; !own && part < pool + count; part++) {
        if (retained_is_whole(part))
            continue;
        memset(own = part, 0, sizeof *part);
        strcpy(own->app, app);
        own->checksum = retained_checksum(own);
    }
    return own;
}

void kiln_forget_retained(KilnRetained *pool, size_t count, const char *app) {
    KilnRetained *own = count > 0 ? retained_find(pool, count, app) : NULL;
    if (own)
        memset(own, 0, sizeof *own);
}

/* With no argument, gives the app's bytes as an ArrayBuffer, or undefined if it has none. With a
 * Uint8Array, replaces them. */
KN_NATIVE(js_retained_bytes) {
    const KilnApp *app = kn_need_app(ctx);
    if (!app)
        return JS_EXCEPTION;
    KilnRetained *part = app->options.retained;
    if (!part)
        return JS_ThrowError(ctx, JS_CLASS_ERROR, "%s has no retained memory", app->options.name);
    if (argv[0] == JS_UNDEFINED)
        return retained_is_whole(part) && part->size > 0
                   ? JS_NewArrayBufferCopy(ctx, part->bytes, part->size)
                   : JS_UNDEFINED;
    size_t size;
    const uint8_t *bytes = JS_ReadArrayBuffer(ctx, &size, argv[0]);
    if (!bytes)
        return JS_EXCEPTION;
    if (size > KILN_RETAINED_BYTES)
        return JS_ThrowRangeError(ctx, "the value takes %u bytes, and retained memory has %d",
                                  (unsigned)size, KILN_RETAINED_BYTES);
    memcpy(part->bytes, bytes, size);
    part->size = (uint32_t)size;
    part->checksum = retained_checksum(part);
    return JS_UNDEFINED;
}
