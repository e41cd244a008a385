/* The console's output, and the clock. library/console.ts formats whatever is not plain text. */
#include "console.h"
#include "../engine/native.h"

static bool has_percent_sign(const JSContext *ctx, JSValue string) {
    KnText text = kn_text(ctx, string);
    for (uint32_t i = 0; i < text.length; i++) {
        if (kn_text_at(text, i) == '%')
            return true;
    }
    return false;
}

static bool prints_as_text(const JSContext *ctx, int argc, const JSValue *argv) {
    for (int i = 0; i < argc; i++) {
        if (JS_IsPtr(argv[i]) && !kn_is_string(ctx, argv[i]) && !kn_is_double(ctx, argv[i]))
            return false;
    }
    return argc < 2 || !kn_is_string(ctx, argv[0]) || !has_percent_sign(ctx, argv[0]);
}

/* Allocates nothing, so that a program can still report a full heap. */
static void write_printable(JSContext *ctx, JSWriteFunc *write, JSValue value) {
    char digits[KN_NUMBER_CHARS];
    if (JS_IsInt(value)) {
        write(ctx->opaque, digits, kn_format_int(digits, kn_int_value(value)));
    } else if (!kn_is_double(ctx, value)) {
        /* The words for true, false, null and undefined are in ROM. */
        JSValue text = kn_primitive_to_string(ctx, value);
        kn_write_string(ctx, text, write, ctx->opaque);
        kn_charge(ctx, kn_string_length(ctx, text) / 8);
    } else if (kn_double_bits(kn_double_value(ctx, value)) == kn_double_bits(-0.0)) {
        write(ctx->opaque, "-0", 2);
    } else {
        write(ctx->opaque, digits, kn_format_double(digits, kn_double_value(ctx, value)));
    }
}

/* The magic is a KN_CONSOLE constant. */
KN_NATIVE_MAGIC(js_console_write) {
    bool errors = magic == KN_CONSOLE_ERRORS;
    if (!prints_as_text(ctx, argc, argv))
        return kn_fall_back(ctx, errors ? KN_ROM(formatToErrors) : KN_ROM(formatToOutput));
    JSWriteFunc *write = ctx->write;
    if (errors && ctx->hooks && ctx->hooks->write_error)
        write = ctx->hooks->write_error;
    if (!write)
        return JS_UNDEFINED;
    for (int i = 0; i < argc; i++) {
        if (i > 0)
            write(ctx->opaque, " ", 1);
        write_printable(ctx, write, argv[i]);
    }
    write(ctx->opaque, "\n", 1);
    return JS_UNDEFINED;
}

KN_NATIVE(js_performance_now) {
    if (!ctx->hooks || !ctx->hooks->monotonic)
        return JS_ThrowInternalError(ctx, "performance.now needs a clock: set the monotonic hook");
    return kn_new_number(ctx, ctx->hooks->monotonic(ctx->opaque));
}
