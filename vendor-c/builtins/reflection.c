/* What the library needs to describe errors and functions. */
#include "../engine/native.h"

KN_NATIVE(js_error_trace_text) {
    return kn_format_trace(ctx, kn_fields(ctx, argv[0])[0]);
}

/* Whether a value is a string of ASCII letters, digits, _ and $ that starts with no digit. */
KN_NATIVE(js_is_plain_name) {
    if (!kn_is_string(ctx, argv[0]))
        return JS_FALSE;
    KnText text = kn_text(ctx, argv[0]);
    kn_charge(ctx, text.length / 8);
    for (uint32_t i = 0; i < text.length; i++) {
        uint32_t unit = kn_text_at(text, i);
        bool letter = (unit | 0x20) - 'a' < 26 || unit == '_' || unit == '$';
        if (!letter && (i == 0 || unit - '0' >= 10))
            return JS_FALSE;
    }
    return JS_NewBool(text.length > 0);
}

KN_NATIVE(js_is_built_in) {
    return JS_NewBool(JS_IsPtr(argv[0]) && kn_in_rom(ctx, argv[0]));
}
