/* String: the constructor, and the methods that read, cut and join text. The quickest are in
 * string_access.c. */
#include <math.h>

#include "string_methods.h"
#include "unicode.h"

int kn_this_string_slow(JSContext *ctx, JSValue *this_val) {
    if (!kn_is_nullish(*this_val))
        return kn_string_argument_slow(ctx, this_val);
    kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "a String method was called on %", *this_val);
    return -1;
}

static KN_COLD JSValue string_describe_symbol(JSContext *ctx, const JSValue *symbol) {
    KN_BUILDER(builder);
    kn_append_ascii(ctx, &builder, "Symbol(");
    JSValue description = KN_CELL(KnSymbol, *symbol)->description;
    if (description != JS_UNDEFINED)
        kn_append_value(ctx, &builder, description);
    kn_append_ascii(ctx, &builder, ")");
    return kn_builder_finish(ctx, &builder);
}

KN_NATIVE(js_string_constructor) {
    bool constructing = argc & FRAME_CF_CTOR;
    if ((argc & ~FRAME_CF_CTOR) == 0)
        argv[0] = kn_empty_string(ctx);
    if (!constructing && kn_is_symbol(ctx, argv[0]))
        return string_describe_symbol(ctx, &argv[0]);
    if (kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    return constructing ? kn_to_object(ctx, argv[0]) : argv[0];
}

KN_NATIVE(js_string_value_of) {
    if (kn_is_string(ctx, *this_val))
        return *this_val;
    if (*this_val == KN_ROM(StringPrototype))
        return kn_empty_string(ctx);
    if (kn_class_of(ctx, *this_val) == JS_CLASS_STRING)
        return kn_fields(ctx, *this_val)[0];
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a string", *this_val);
}

JSValue kn_string_from_units(JSContext *ctx, int argc, JSValue *argv) {
    uint32_t all_bits = 0;
    for (int i = 0; i < argc; i++) {
        if (!JS_IsInt(argv[i])) {
            int32_t unit;
            if (kn_int32_argument(ctx, &argv[i], &unit))
                return JS_EXCEPTION;
            argv[i] = kn_int(unit & 0xffff);
        }
        all_bits |= argv[i] >> 1;
    }
    bool wide = all_bits & 0xff00;
    JSValue result = kn_new_flat_string(ctx, (uint32_t)argc, wide);
    if (JS_IsException(result))
        return result;
    uint8_t *bytes = kn_flat_bytes(ctx, result);
    for (int i = 0; i < argc; i++) {
        if (wide)
            ((KnUnit *)bytes)[i] = (uint16_t)(argv[i] >> 1);
        else
            bytes[i] = (uint8_t)(argv[i] >> 1);
    }
    return result;
}

KN_COLD KN_NATIVE(js_string_from_code_point) {
    KN_BUILDER(builder);
    for (int i = 0; i < argc; i++) {
        JSValue code_point = argv[i];
        if (!JS_IsInt(code_point)) {
            double number;
            if (kn_number_argument(ctx, &argv[i], &number))
                return JS_EXCEPTION;
            int32_t integer = kn_wrap_int32(number);
            if (kn_fits_int(integer) && kn_float_equal(number, kn_float_from_int(integer)))
                code_point = kn_int(integer);
        }
        if (!JS_IsInt(code_point) || code_point >> 1 > KN_MAX_CODE_POINT)
            return kn_throw_about(ctx, JS_CLASS_RANGE_ERROR, "invalid code point %", argv[i]);
        kn_append_code_point(ctx, &builder, code_point >> 1);
    }
    return kn_builder_finish(ctx, &builder);
}

/* ---- Characters ---- */

/* Converts `this` and an index. A negative index reads as a large unsigned one. */
static KN_NOINLINE int string_index_argument(JSContext *ctx, JSValue *this_val, JSValue *argv) {
    int32_t index;
    if (kn_this_string(ctx, this_val) || kn_integer_argument(ctx, &argv[0], &index))
        return -1;
    argv[0] = kn_int(kn_fits_int(index) ? index : KN_INT_MAX);
    return 0;
}

JSValue kn_code_at_slow(JSContext *ctx, JSValue *this_val, JSValue *argv) {
    if (string_index_argument(ctx, this_val, argv))
        return JS_EXCEPTION;
    int32_t unit = kn_string_unit_at(ctx, *this_val, argv[0]);
    return unit < 0 ? kn_new_number(ctx, NAN) : kn_int(unit);
}

JSValue kn_char_at_slow(JSContext *ctx, JSValue *this_val, JSValue *argv) {
    if (string_index_argument(ctx, this_val, argv))
        return JS_EXCEPTION;
    int32_t unit = kn_string_unit_at(ctx, *this_val, argv[0]);
    return unit < 0 ? kn_empty_string(ctx) : kn_unit_string(ctx, (uint32_t)unit);
}

KN_NATIVE(js_string_at) {
    if (string_index_argument(ctx, this_val, argv))
        return JS_EXCEPTION;
    int32_t index = kn_int_value(argv[0]);
    if (index < 0)
        index += (int32_t)kn_string_length(ctx, *this_val);
    int32_t unit = kn_string_unit_at(ctx, *this_val, kn_int(index));
    return unit < 0 ? JS_UNDEFINED : kn_unit_string(ctx, (uint32_t)unit);
}

KN_NATIVE(js_string_code_point_at) {
    if (string_index_argument(ctx, this_val, argv))
        return JS_EXCEPTION;
    KnText text = kn_text(ctx, *this_val);
    uint32_t index = argv[0] >> 1;
    return index < text.length ? kn_int((int32_t)kn_next_code_point(&text, &index)) : JS_UNDEFINED;
}

KN_COLD KN_NATIVE(js_string_last_index_of) {
    if (kn_this_string(ctx, this_val) || kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    if (argv[1] != JS_UNDEFINED && !JS_IsInt(argv[1])) {
        double number;
        if (kn_number_argument(ctx, &argv[1], &number))
            return JS_EXCEPTION;
        if (kn_float_is_nan(number))
            argv[1] = JS_UNDEFINED;
    }
    uint32_t length = kn_string_length(ctx, *this_val), sought = kn_string_length(ctx, argv[0]),
             from;
    if (sought > length)
        return kn_int(-1);
    if (kn_clamped_argument(ctx, &argv[1], length - sought, length - sought, &from))
        return JS_EXCEPTION;
    return kn_int(kn_search_string_backwards(ctx, *this_val, argv[0], from));
}

/* ---- Parts ---- */

KN_NATIVE(js_string_substr) {
    if (kn_this_string(ctx, this_val))
        return JS_EXCEPTION;
    uint32_t length = kn_string_length(ctx, *this_val), start, count;
    if (kn_string_position(ctx, &argv[0], length, 0, &start) ||
        kn_clamped_argument(ctx, &argv[1], length - start, length - start, &count))
        return JS_EXCEPTION;
    return kn_substring(ctx, *this_val, start, start + count);
}

KN_INLINE bool string_is_space(uint32_t unit) {
    bool printable_ascii = unit - '!' <= '~' - '!';
    return !printable_ascii && (unit == ' ' || kn_is_space(unit));
}

KN_NATIVE_MAGIC(js_string_trim) {
    if (kn_this_string(ctx, this_val))
        return JS_EXCEPTION;
    KnText text = kn_text(ctx, *this_val);
    uint32_t start = 0, end = text.length;
    if (magic & KN_STRING_START) {
        while (start < end && string_is_space(kn_text_at(text, start)))
            start++;
    }
    if (magic & KN_STRING_END) {
        while (start < end && string_is_space(kn_text_at(text, end - 1)))
            end--;
    }
    kn_charge_units(ctx, text.length - (end - start));
    return kn_substring(ctx, *this_val, start, end);
}

/* ---- Joining ---- */

KN_COLD KN_NATIVE(js_string_concat) {
    if (kn_this_string(ctx, this_val))
        return JS_EXCEPTION;
    for (int i = 0; i < argc; i++) {
        if (kn_string_argument(ctx, &argv[i]))
            return JS_EXCEPTION;
    }
    JSValue result = *this_val;
    for (int i = 0; i < argc && !JS_IsException(result); i++)
        result = kn_concat(ctx, result, argv[i]);
    return result;
}

/* Writes `count` units of a text that repeats for ever, doubling what is written at each step. */
static void string_fill(uint8_t *target, bool wide, const KnText *filler, uint32_t count) {
    uint32_t done = filler->length < count ? filler->length : count;
    kn_copy_text(target, wide, filler, 0, done);
    while (done < count) {
        uint32_t more = done < count - done ? done : count - done;
        kn_copy_bytes(target + (done << wide), target, more << wide);
        done += more;
    }
}

KN_COLD KN_NATIVE(js_string_repeat) {
    if (kn_this_string(ctx, this_val))
        return JS_EXCEPTION;
    int32_t count;
    double number = 0;
    if (kn_integer_argument(ctx, &argv[0], &count) ||
        (count == INT32_MAX && kn_number_argument(ctx, &argv[0], &number)))
        return JS_EXCEPTION;
    if (count < 0 || kn_double_bits(number) == kn_double_bits(INFINITY))
        return kn_throw_about(ctx, JS_CLASS_RANGE_ERROR, "invalid count %", argv[0]);
    KnText text = kn_text(ctx, *this_val);
    if (count == 0 || text.length == 0)
        return kn_empty_string(ctx);
    if ((uint32_t)count > KN_MAX_COUNT / text.length)
        return kn_throw_too_long(ctx);
    uint32_t length = (uint32_t)count * text.length;
    JSValue result = kn_new_flat_string(ctx, length, text.wide);
    if (JS_IsException(result))
        return result;
    text = kn_text(ctx, *this_val);
    string_fill(kn_flat_bytes(ctx, result), text.wide, &text, length);
    kn_charge_units(ctx, length);
    return result;
}

KN_COLD KN_NATIVE_MAGIC(js_string_pad) {
    int32_t length;
    if (kn_this_string(ctx, this_val) || kn_integer_argument(ctx, &argv[0], &length))
        return JS_EXCEPTION;
    if (length <= (int32_t)kn_string_length(ctx, *this_val))
        return *this_val;
    if (argv[1] == JS_UNDEFINED)
        argv[1] = kn_latin1_character(ctx, ' ');
    if (kn_string_argument(ctx, &argv[1]))
        return JS_EXCEPTION;
    if (kn_string_length(ctx, argv[1]) == 0)
        return *this_val;
    bool wide = (kn_header(ctx, *this_val) | kn_header(ctx, argv[1])) & KN_STRING_WIDE;
    JSValue result = kn_new_flat_string(ctx, (uint32_t)length, wide);
    if (JS_IsException(result))
        return result;
    KnText text = kn_text(ctx, *this_val), filler = kn_text(ctx, argv[1]);
    uint8_t *bytes = kn_flat_bytes(ctx, result);
    uint32_t padding = (uint32_t)length - text.length;
    bool in_front = magic == KN_STRING_START;
    string_fill(bytes + (in_front ? 0 : text.length << wide), wide, &filler, padding);
    kn_copy_text(bytes + (in_front ? padding << wide : 0), wide, &text, 0, text.length);
    kn_charge_units(ctx, (uint32_t)length);
    return result;
}

/* ---- Lone surrogates ---- */

/* The index of the first one from `index` on, or the length. */
static uint32_t string_find_lone_surrogate(const KnText *text, uint32_t index) {
    while (text->wide && index < text->length) {
        if (kn_is_surrogate(kn_next_code_point(text, &index)))
            return index - 1;
    }
    return text->length;
}

KN_COLD KN_NATIVE(js_string_is_well_formed) {
    if (kn_this_string(ctx, this_val))
        return JS_EXCEPTION;
    KnText text = kn_text(ctx, *this_val);
    kn_charge_units(ctx, text.length);
    return JS_NewBool(string_find_lone_surrogate(&text, 0) == text.length);
}

KN_COLD KN_NATIVE(js_string_to_well_formed) {
    JSValue verdict = js_string_is_well_formed(ctx, this_val, argc, argv);
    if (verdict != JS_FALSE)
        return verdict == JS_TRUE ? *this_val : verdict;
    JSValue result = kn_new_flat_string(ctx, kn_string_length(ctx, *this_val), true);
    if (JS_IsException(result))
        return result;
    KnText text = kn_text(ctx, *this_val);
    KnUnit *units = (KnUnit *)kn_flat_bytes(ctx, result);
    kn_copy_text(units, true, &text, 0, text.length);
    for (uint32_t i = 0; (i = string_find_lone_surrogate(&text, i)) < text.length; i++)
        units[i] = 0xfffd;
    return result;
}
