/* Number, and the global functions that test and parse numbers. */
#include "number.h"

KN_NATIVE(js_number_constructor) {
    JSValue number = kn_int(0);
    if (argc & ~FRAME_CF_CTOR) {
        if (kn_primitive_argument(ctx, argv))
            return JS_EXCEPTION;
        number = argv[0];
    }
    if (!kn_is_number(ctx, number)) {
        double value;
        if (kn_is_bigint(ctx, number))
            value = kn_bigint_to_double(ctx, number);
        else if (kn_primitive_to_number(ctx, number, &value))
            return JS_EXCEPTION;
        number = kn_new_number(ctx, value);
    }
    return argc & FRAME_CF_CTOR && number != JS_EXCEPTION ? kn_to_object(ctx, number) : number;
}

static bool passes_number_test(double number, int test) {
    if (test == KN_TEST_NAN)
        return kn_is_not_a_number(number);
    if (test == KN_TEST_FINITE)
        return kn_is_finite(number);
    return kn_is_whole(number) &&
           (test == KN_TEST_INTEGER || kn_magnitude_bits(number) < kn_double_bits(0x1p53));
}

/* Number.isNaN and its kin, which convert nothing. */
KN_NATIVE_MAGIC(js_number_test) {
    if (JS_IsInt(argv[0]))
        return JS_NewBool(magic != KN_TEST_NAN);
    return JS_NewBool(kn_is_double(ctx, argv[0]) &&
                      passes_number_test(kn_double_value(ctx, argv[0]), magic));
}

/* The global isNaN and isFinite. */
KN_NATIVE_MAGIC(js_number_test_converted) {
    if (JS_IsInt(argv[0]))
        return JS_NewBool(magic != KN_TEST_NAN);
    double number;
    if (kn_number_argument(ctx, argv, &number))
        return JS_EXCEPTION;
    return JS_NewBool(passes_number_test(number, magic));
}

static JSValue this_number(JSContext *ctx, JSValue value) {
    if (kn_is_number(ctx, value))
        return value;
    if (value == KN_ROM(NumberPrototype))
        return kn_int(0);
    if (kn_class_of(ctx, value) == JS_CLASS_NUMBER)
        return kn_fields(ctx, value)[0];
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a number", value);
}

KN_NATIVE(js_number_value_of) {
    return this_number(ctx, *this_val);
}

uint32_t kn_radix_argument(JSContext *ctx, JSValue *argument) {
    int32_t radix = 10;
    if (*argument != JS_UNDEFINED && kn_integer_argument(ctx, argument, &radix))
        return 0;
    if (radix >= 2 && radix <= 36)
        return (uint32_t)radix;
    JS_ThrowRangeError(ctx, "toString() radix must be between 2 and 36");
    return 0;
}

/* The magic says whether it takes a radix: toLocaleString does not. */
KN_NATIVE_MAGIC(js_number_to_string) {
    JSValue number = this_number(ctx, *this_val);
    if (number == JS_EXCEPTION)
        return number;
    *this_val = number;
    uint32_t radix = magic ? kn_radix_argument(ctx, argv) : 10;
    return radix ? kn_number_in_radix(ctx, *this_val, radix) : JS_EXCEPTION;
}

/* toFixed, toExponential and toPrecision. */
KN_NATIVE_MAGIC(js_number_to_style) {
    JSValue receiver = this_number(ctx, *this_val);
    if (receiver == JS_EXCEPTION)
        return receiver;
    *this_val = receiver;
    double number = kn_number_value(ctx, receiver);
    bool given = argv[0] != JS_UNDEFINED;
    int32_t precision = 0, least = magic == KN_STYLE_PRECISION;
    if (given && kn_integer_argument(ctx, argv, &precision))
        return JS_EXCEPTION;
    if (given && (precision < least || precision > KN_MAX_PRECISION) &&
        (magic == KN_STYLE_FIXED || kn_is_finite(number)))
        return JS_ThrowRangeError(ctx, "the number of digits must be between %d and %d", (int)least,
                                  KN_MAX_PRECISION);
    double limit = magic == KN_STYLE_FIXED ? 1e21 : __builtin_inf();
    if (kn_magnitude_bits(number) >= kn_double_bits(limit) ||
        (magic == KN_STYLE_PRECISION && !given))
        return kn_primitive_to_string(ctx, *this_val);
    return kn_number_in_style(ctx, number, magic,
                              magic == KN_STYLE_EXPONENTIAL && !given ? -1 : (int)precision);
}

KN_NATIVE(js_parse_float) {
    if (kn_string_argument(ctx, argv))
        return JS_EXCEPTION;
    KnText text = kn_text(ctx, argv[0]);
    uint32_t position = kn_skip_spaces(&text, 0);
    double number = kn_scan_decimal(&text, &position);
    kn_charge(ctx, position / 4);
    return kn_new_number(ctx, number);
}

KN_NATIVE(js_parse_int) {
    int32_t given = 0;
    if (kn_string_argument(ctx, argv) ||
        (argv[1] != JS_UNDEFINED && kn_int32_argument(ctx, argv + 1, &given)))
        return JS_EXCEPTION;
    uint32_t radix = given ? (uint32_t)given : 10;
    if (radix < 2 || radix > 36)
        return kn_new_number(ctx, __builtin_nan(""));
    KnText text = kn_text(ctx, argv[0]);
    uint32_t start = kn_skip_spaces(&text, 0);
    bool negative = kn_scan_sign(&text, &start);
    uint32_t end = start;
    if ((!given || given == 16) && kn_scan_radix(&text, &end) == 16) {
        radix = 16;
        start = end;
    }

    uint32_t small = 0, digit;
    for (end = start; (digit = kn_digit_in_radix(kn_unit_or_zero(&text, end))) < radix; end++) {
        if (small >= KN_INT_MAX / 36)
            break;
        small = small * radix + digit;
    }
    kn_charge(ctx, end / 4);
    if (digit >= radix && end > start && (small || !negative))
        return kn_int(negative ? -(int32_t)small : (int32_t)small);

    double number = kn_scan_integer(&text, &start, radix);
    kn_charge(ctx, start / 4);
    return kn_new_number(ctx, negative ? -number : number);
}
