/* The methods of String that programs call for each character or token. */
#include "string_methods.h"
#include "unicode.h"

KN_INLINE JSValue string_of_unit(JSContext *ctx, uint32_t unit) {
    return unit < 256 ? kn_latin1_character(ctx, (uint8_t)unit) : kn_unit_string(ctx, unit);
}

KN_NATIVE(js_string_from_char_code) {
    if (argc == 1 && JS_IsInt(argv[0]))
        return string_of_unit(ctx, argv[0] >> 1 & 0xffff);
    return kn_string_from_units(ctx, argc, argv);
}

KN_NATIVE(js_string_char_code_at) {
    int32_t unit = kn_string_unit_at(ctx, *this_val, argv[0]);
    return KN_LIKELY(unit >= 0) ? kn_int(unit) : kn_code_at_slow(ctx, this_val, argv);
}

KN_NATIVE(js_string_char_at) {
    int32_t unit = kn_string_unit_at(ctx, *this_val, argv[0]);
    return KN_LIKELY(unit >= 0) ? string_of_unit(ctx, (uint32_t)unit)
                                : kn_char_at_slow(ctx, this_val, argv);
}

/* nextCharacter(string, index): the code point at an index within a string, as a string. */
KN_NATIVE(js_string_next_character) {
    KnText text = kn_text(ctx, argv[0]);
    uint32_t index = argv[1] >> 1;
    if (kn_splits_pair(&text, index + 1))
        return kn_substring(ctx, argv[0], index, index + 2);
    return string_of_unit(ctx, kn_text_at(text, index));
}

KN_NATIVE(js_string_slice) {
    if (kn_this_string(ctx, this_val))
        return JS_EXCEPTION;
    uint32_t length = kn_string_length(ctx, *this_val), start, end;
    if (kn_string_position(ctx, &argv[0], length, 0, &start) ||
        kn_string_position(ctx, &argv[1], length, length, &end))
        return JS_EXCEPTION;
    return start < end ? kn_substring(ctx, *this_val, start, end) : kn_empty_string(ctx);
}

KN_NATIVE(js_string_substring) {
    if (kn_this_string(ctx, this_val))
        return JS_EXCEPTION;
    uint32_t length = kn_string_length(ctx, *this_val), start, end;
    if (kn_clamped_argument(ctx, &argv[0], length, 0, &start) ||
        kn_clamped_argument(ctx, &argv[1], length, length, &end))
        return JS_EXCEPTION;
    return kn_substring(ctx, *this_val, start < end ? start : end, start < end ? end : start);
}
