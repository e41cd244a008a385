/* kiln:sys and kiln:stdio. */
#include "../builtins/console.h"
#include "runtime.h"

#define STDIO_READ_BYTES 256

KN_NATIVE(js_list_system_figures) {
    const KilnApp *app = kn_need_app(ctx);
    if (!app)
        return JS_EXCEPTION;
    const KilnOptions *options = &app->runtime->options;
    KilnFigures machine = {0};
    if (options->platform->figures)
        options->platform->figures(options->host, &machine);
    JSMemoryUsage heap;
    JS_GetMemoryUsage(ctx, &heap);
    const uint64_t figures[] = {
        (uint64_t)kn_whole_milliseconds(kiln_now(app->runtime)),
        heap.heap_size,
        heap.used,
        machine.total_memory,
        machine.free_memory,
        machine.least_free_memory,
        machine.largest_free_block,
        machine.total_storage,
        machine.used_storage,
    };
    JSValue *list = this_val;
    *list = kn_new_array(ctx, sizeof figures / sizeof *figures);
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        kn_collect_item(ctx, list, JS_NewInt64(ctx, (int64_t)figures[i]));
    return *list;
}

void kn_format_device_id(const KilnOptions *options, char id[KN_DEVICE_ID_CHARS]) {
    uint8_t bytes[6];
    options->platform->device_id(options->host, bytes);
    uint64_t number = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        number = number << 8 | bytes[i];
    for (size_t i = KN_DEVICE_ID_CHARS; i-- > 0; number >>= 5)
        id[i] = "0123456789abcdefghjkmnpqrstvwxyz"[number & 31];
}

KN_NATIVE(js_sys_device_id) {
    const KilnApp *app = kn_need_app(ctx);
    if (!app)
        return JS_EXCEPTION;
    const KilnOptions *options = &app->runtime->options;
    if (!options->platform->device_id)
        return JS_UNDEFINED;
    char id[KN_DEVICE_ID_CHARS];
    kn_format_device_id(options, id);
    return JS_NewStringLen(ctx, id, sizeof id);
}

KN_NATIVE(js_sys_reset_reason) {
    const KilnApp *app = kn_need_app(ctx);
    if (!app)
        return JS_EXCEPTION;
    const KilnOptions *options = &app->runtime->options;
    const char *reason = app->runtime->reset_reason;
    if (!reason && options->platform->reset_reason)
        reason = options->platform->reset_reason(options->host);
    return JS_NewString(ctx, reason ? reason : "unknown");
}

/* The magic says whether to sleep first. */
KN_NATIVE_MAGIC(js_sys_reset) {
    double duration = 0;
    KilnApp *app = kn_need_app(ctx);
    if (!app || (magic && kn_number_argument(ctx, &argv[0], &duration) < 0))
        return JS_EXCEPTION;
    if (!kn_has_right(app, KILN_RIGHT_DEVICE))
        return JS_ThrowError(ctx, JS_CLASS_ERROR, "%s lacks the right \"device\"",
                             app->options.name);
    if (!kn_float_at_most(0, duration) || !kn_float_at_most(duration, UINT32_MAX))
        return JS_ThrowRangeError(ctx, "a sleep takes 0 to 4294967295 milliseconds");
    kn_reset_device(app, magic ? (uint32_t)kn_wrap_int32(duration) * 1000LL : -1);
    return kn_throw_fault(ctx, KN_INTERRUPTED);
}

/* The magic is a KN_CONSOLE constant. */
KN_NATIVE_MAGIC(js_stdio_write) {
    JSWriteFunc *write = ctx->write;
    if (magic == KN_CONSOLE_ERRORS && ctx->hooks && ctx->hooks->write_error)
        write = ctx->hooks->write_error;
    size_t size;
    if (kn_is_string(ctx, argv[0])) {
        size = kn_string_length(ctx, argv[0]);
        if (write)
            kn_write_string(ctx, argv[0], write, ctx->opaque);
    } else {
        const uint8_t *bytes = JS_GetArrayBuffer(ctx, &size, argv[0]);
        if (!bytes)
            return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is neither text nor bytes", argv[0]);
        if (write)
            write(ctx->opaque, bytes, size);
    }
    kn_charge(ctx, (uint32_t)size / 8);
    return JS_UNDEFINED;
}

KN_NATIVE(js_read_input) {
    const KilnApp *app = kn_need_app(ctx);
    if (!app)
        return JS_EXCEPTION;
    const KilnOptions *options = &app->runtime->options;
    uint8_t bytes[STDIO_READ_BYTES];
    int32_t size =
        options->platform->read ? options->platform->read(options->host, bytes, sizeof bytes) : -1;
    if (size <= 0)
        return size < 0 ? JS_NULL : JS_UNDEFINED;
    return JS_NewArrayBufferCopy(ctx, bytes, (size_t)size);
}
