/* BigInts to and from text, and the BigInt class. */
#ifndef KILN_NO_BIGINT
#include "bigint.h"

/* The bits that a digit holds, rounded down. */
static uint32_t bits_per_digit(uint32_t radix) {
    return 31 - (uint32_t)__builtin_clz(radix);
}

JSValue kn_bigint_to_string(JSContext *ctx, JSValue bigint, uint32_t radix) {
    bool negative = kn_bigint_fill(ctx, bigint);
    JSValue magnitude = kn_bigint_magnitude(ctx, bigint, 0);
    if (magnitude == JS_EXCEPTION)
        return magnitude;
    KN_KEEP(&magnitude);
    uint32_t count = kn_count(ctx, magnitude), capacity = count * 32 / bits_per_digit(radix) + 2;
    JSValue scratch = kn_new_flat_string(ctx, capacity, false);
    if (scratch == JS_EXCEPTION)
        return scratch;
    kn_charge(ctx, count * count / 4);

    uint32_t *words = kn_bigint_words(ctx, magnitude), start = capacity;
    uint8_t *text = kn_flat_bytes(ctx, scratch);
    int stride = 32;
    uint32_t power = kn_word_power(radix, &stride);
    do {
        uint32_t chunk = kn_words_divide(words, count, power);
        count = kn_words_used(words, count);
        for (int i = 0; i < stride && (count || chunk || !i); i++) {
            text[--start] = (uint8_t)kn_digit_character(chunk % radix);
            chunk /= radix;
        }
    } while (count);
    if (negative)
        text[--start] = '-';
    return kn_substring(ctx, scratch, start, capacity);
}

JSValue kn_string_to_bigint(JSContext *ctx, JSValue string) {
    KnText text = kn_text(ctx, string);
    uint32_t start = kn_skip_spaces(&text, 0);
    bool blank = start == text.length;
    uint32_t radix = kn_scan_radix(&text, &start);
    bool negative = radix == 10 && kn_scan_sign(&text, &start);
    uint32_t end = start;
    while (kn_digit_in_radix(kn_unit_or_zero(&text, end)) < radix)
        end++;
    kn_charge(ctx, text.length / 4);
    if ((end == start && !blank) || kn_skip_spaces(&text, end) != text.length)
        return JS_UNDEFINED;
    while (start < end && kn_text_at(text, start) == '0')
        start++;

    uint32_t bits = (end - start) * bits_per_digit(radix) + (radix == 10 ? (end - start) / 3 : 0);
    KN_KEEP(&string);
    JSValue result = kn_bigint_start(ctx, bits / 32 + 2);
    if (result == JS_EXCEPTION)
        return result;
    text = kn_text(ctx, string);
    uint32_t *words = kn_bigint_words(ctx, result), count = 0;
    while (start < end) {
        int stride = (int)(end - start);
        uint32_t power = kn_word_power(radix, &stride), chunk = 0;
        while (stride--)
            chunk = chunk * radix + kn_digit_in_radix(kn_text_at(text, start++));
        words[count] = kn_words_scale(words, count, power, chunk);
        count += words[count] != 0;
    }
    kn_charge(ctx, count * count / 16);
    return kn_bigint_finish(ctx, result, negative);
}

JSValue kn_primitive_to_bigint(JSContext *ctx, JSValue primitive) {
    if (kn_is_bigint(ctx, primitive))
        return primitive;
    if (JS_IsBool(primitive))
        return kn_bigint_from_bits(ctx, primitive == JS_TRUE, false);
    KN_KEEP(&primitive);
    bool is_string = kn_is_string(ctx, primitive);
    JSValue result = is_string ? kn_string_to_bigint(ctx, primitive) : JS_UNDEFINED;
    if (result != JS_UNDEFINED)
        return result;
    return kn_throw_about(ctx, is_string ? JS_CLASS_SYNTAX_ERROR : JS_CLASS_TYPE_ERROR,
                          "Cannot convert % to a BigInt", primitive);
}

/* newBigInt(digits) runs each time that a literal is evaluated. */
KN_NATIVE(js_bigint_literal) {
    if (kn_string_argument(ctx, argv))
        return JS_EXCEPTION;
    JSValue bigint = kn_recall(ctx, argv[0], KN_ATOM(bigint));
    if (bigint == KN_HOLE && (bigint = kn_primitive_to_bigint(ctx, argv[0])) != JS_EXCEPTION)
        kn_remember(ctx, argv[0], KN_ATOM(bigint), bigint);
    return bigint;
}

KN_NATIVE(js_bigint_constructor) {
    if (argc & FRAME_CF_CTOR)
        return JS_ThrowTypeError(ctx, "BigInt is not a constructor");
    if (kn_primitive_argument(ctx, argv))
        return JS_EXCEPTION;
    if (!kn_is_number(ctx, argv[0]))
        return kn_primitive_to_bigint(ctx, argv[0]);
    double number = kn_number_value(ctx, argv[0]);
    if (!kn_is_whole(number))
        return kn_throw_about(ctx, JS_CLASS_RANGE_ERROR,
                              "Cannot convert % to a BigInt: it is not an integer", argv[0]);
    return kn_bigint_from_double(ctx, number);
}

/* asUintN, and with a magic of 1 asIntN. */
KN_NATIVE_MAGIC(js_bigint_wrap) {
    double width;
    int32_t bits;
    if (kn_number_argument(ctx, argv, &width) || kn_integer_argument(ctx, argv, &bits))
        return JS_EXCEPTION;
    if (bits < 0 || (bits == INT32_MAX && kn_double_bits(width) >= kn_double_bits(0x1p53)))
        return kn_throw_about(ctx, JS_CLASS_RANGE_ERROR, "% is not a number of bits", argv[0]);
    if (kn_primitive_argument(ctx, argv + 1))
        return JS_EXCEPTION;
    JSValue bigint = kn_primitive_to_bigint(ctx, argv[1]);
    return bigint == JS_EXCEPTION ? bigint : kn_bigint_wrap(ctx, bigint, (uint32_t)bits, magic);
}

KN_NATIVE(js_bigint_value_of) {
    if (kn_is_bigint(ctx, *this_val))
        return *this_val;
    if (kn_class_of(ctx, *this_val) == JS_CLASS_BIGINT)
        return kn_fields(ctx, *this_val)[0];
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a BigInt", *this_val);
}

/* The magic says whether it takes a radix: toLocaleString does not. */
KN_NATIVE_MAGIC(js_bigint_to_string) {
    JSValue bigint = js_bigint_value_of(ctx, this_val, argc, argv);
    if (bigint == JS_EXCEPTION)
        return bigint;
    *this_val = bigint;
    uint32_t radix = magic ? kn_radix_argument(ctx, argv) : 10;
    return radix ? kn_bigint_to_string(ctx, *this_val, radix) : JS_EXCEPTION;
}
#endif
