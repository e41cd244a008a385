/* Math, and the % operator on doubles. Floating point is software on every device, so
 * whatever can be done on a double's bits is. */
#include "number.h"

/* value * 2^shift modulo a normal mantissa whose low 21 bits are zero, as those of every 32-bit
 * integer are. */
static uint64_t remainder_by_word(uint64_t value, int shift, uint64_t modulus) {
    uint32_t divisor = (uint32_t)(modulus >> 21), rest, untouched = 0;
    if (shift < 21) {
        untouched = (uint32_t)value << shift & 0x1fffff;
        value >>= 21 - shift;
    }
    kn_divide_wide((uint32_t)(value >> 32), (uint32_t)value, divisor, &rest);
    for (shift -= 21; shift > 0; shift -= 32) {
        value = (uint64_t)rest << (shift < 32 ? shift : 32);
        kn_divide_wide((uint32_t)(value >> 32), (uint32_t)value, divisor, &rest);
    }
    return (uint64_t)rest << 21 | untouched;
}

static uint64_t remainder_by_bits(uint64_t value, int shift, uint64_t modulus) {
    for (;; value <<= 1) {
        if (value >= modulus)
            value -= modulus;
        if (!shift--)
            return value;
    }
}

double kn_remainder(double dividend, double divisor) {
    if (!kn_is_finite(dividend) || kn_is_not_a_number(divisor) || !kn_magnitude_bits(divisor))
        return __builtin_nan("");
    if (kn_magnitude_bits(dividend) < kn_magnitude_bits(divisor))
        return dividend;
    int value_exponent, exponent;
    uint64_t value = kn_split_double(dividend, &value_exponent);
    uint64_t modulus = kn_split_double(divisor, &exponent);
    for (; KN_UNLIKELY(modulus < KN_HIDDEN_BIT); exponent--)
        modulus <<= 1;
    int shift = value_exponent - exponent;
    value = modulus & 0x1fffff ? remainder_by_bits(value, shift, modulus)
                               : remainder_by_word(value, shift, modulus);
    double magnitude = kn_join_double(value, exponent, false);
    return kn_has_sign(dividend) ? -magnitude : magnitude;
}

/* floor, ceil, round and trunc. */
KN_NATIVE_MAGIC(js_math_round) {
    if (kn_require_number(ctx, argv))
        return JS_EXCEPTION;
    if (JS_IsInt(argv[0]))
        return argv[0];
    double number = kn_double_value(ctx, argv[0]);
    JSValue rounded;
    if (KN_LIKELY(kn_round_to_int(number, magic, &rounded)))
        return rounded;
    int whole_bits = kn_whole_bits(number);
    if (whole_bits <= KN_ROUNDED_INT_BITS)
        return kn_new_number(ctx, -0.0);
    if (whole_bits > 52)
        return argv[0];
    uint64_t bits = kn_double_bits(number), one = (uint64_t)1 << (53 - whole_bits);
    uint32_t fraction = (uint32_t)bits << (whole_bits - 21);
    bits = (bits & -one) + (kn_rounds_away(magic, bits >> 63, fraction) ? one : 0);
    return kn_new_number(ctx, kn_double_from_bits(bits));
}

KN_NATIVE(js_math_abs) {
    if (kn_require_number(ctx, argv))
        return JS_EXCEPTION;
    if (JS_IsInt(argv[0])) {
        int32_t integer = kn_int_value(argv[0]);
        return kn_new_int32(ctx, integer < 0 ? -integer : integer);
    }
    double number = kn_double_value(ctx, argv[0]);
    return kn_has_sign(number) ? kn_new_number(ctx, -number) : argv[0];
}

KN_NATIVE(js_math_sign) {
    if (kn_require_number(ctx, argv))
        return JS_EXCEPTION;
    if (JS_IsInt(argv[0]))
        return kn_int(((int32_t)argv[0] > 0) - ((int32_t)argv[0] < 0));
    double number = kn_double_value(ctx, argv[0]);
    if (kn_is_not_a_number(number) || !kn_magnitude_bits(number))
        return argv[0];
    return kn_int(kn_has_sign(number) ? -1 : 1);
}

/* An integer that is ordered as the numbers are, with -0 below 0. */
KN_INLINE int64_t number_rank(double number) {
    int64_t magnitude = (int64_t)kn_magnitude_bits(number);
    return kn_has_sign(number) ? ~magnitude : magnitude;
}

static KN_NOINLINE JSValue extreme_of(JSContext *ctx, int argc, JSValue *argv, bool greatest) {
    if (!argc)
        return kn_new_number(ctx, greatest ? -__builtin_inf() : __builtin_inf());
    JSValue *best = argv;
    int64_t best_rank = INT64_MIN;
    for (JSValue *argument = argv; argument < argv + argc; argument++) {
        if (kn_require_number(ctx, argument))
            return JS_EXCEPTION;
        double number = kn_number_value(ctx, *argument);
        int64_t rank = greatest ? number_rank(number) : ~number_rank(number);
        if (kn_is_not_a_number(number))
            rank = INT64_MAX;
        if (rank > best_rank) {
            best = argument;
            best_rank = rank;
        }
    }
    return *best;
}

/* min, and with a magic of 1 max. */
KN_NATIVE_MAGIC(js_math_extreme) {
    if (argc == 2 && JS_IsInt(argv[0] | argv[1]))
        return argv[((int32_t)argv[0] < (int32_t)argv[1]) == magic];
    if (argc == 2 && kn_is_number(ctx, argv[0]) && kn_is_number(ctx, argv[1])) {
        uint32_t first = (uint32_t)(kn_double_bits(kn_number_value(ctx, argv[0])) >> 32);
        uint32_t second = (uint32_t)(kn_double_bits(kn_number_value(ctx, argv[1])) >> 32);
        /* The high words nearly always decide. Two negative ones are in reverse order. */
        if (first != second && first << 1 < 0xffe00000u && second << 1 < 0xffe00000u)
            return argv[((first < second) != (first | second) >> 31) == magic];
    }
    return extreme_of(ctx, argc, argv, magic);
}

KN_NATIVE(js_math_imul) {
    int32_t left = kn_int_value(argv[0]), right = kn_int_value(argv[1]);
    if (!JS_IsInt(argv[0] | argv[1]) &&
        (kn_int32_argument(ctx, argv, &left) || kn_int32_argument(ctx, argv + 1, &right)))
        return JS_EXCEPTION;
    return kn_new_int32(ctx, (int32_t)((uint32_t)left * (uint32_t)right));
}

KN_NATIVE(js_math_clz32) {
    int32_t integer;
    if (kn_int32_argument(ctx, argv, &integer))
        return JS_EXCEPTION;
    return kn_int(integer ? __builtin_clz((uint32_t)integer) : 32);
}
