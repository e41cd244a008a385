/* The natives of Math that do much arithmetic in each call. */
#include "number.h"

KN_COLD int kn_convert_to_number(JSContext *ctx, JSValue *argument) {
    double number;
    if (kn_number_argument(ctx, argument, &number))
        return -1;
    JSValue converted = kn_new_number(ctx, number);
    if (converted == JS_EXCEPTION)
        return -1;
    *argument = converted;
    return 0;
}

KN_NATIVE_MAGIC(js_math_function) {
    if (kn_require_number(ctx, argv))
        return JS_EXCEPTION;
    double number = kn_number_value(ctx, argv[0]);
    if (magic != KN_MATH_SQRT && magic != KN_MATH_FROUND)
        kn_charge(ctx, KN_TRANSCENDENTAL_TICKS);
    return kn_new_number(ctx, magic == KN_MATH_SQRT     ? kn_float_sqrt(number)
                              : magic == KN_MATH_FROUND ? (float)number
                                                        : kn_math_function(magic, number));
}

/* atan2, and with a magic of 1 pow. */
KN_NATIVE_MAGIC(js_math_binary) {
    double left, right;
    if (kn_number_argument(ctx, argv, &left) || kn_number_argument(ctx, argv + 1, &right))
        return JS_EXCEPTION;
    kn_charge(ctx, KN_TRANSCENDENTAL_TICKS);
    return kn_new_number(ctx, magic ? kn_power(left, right) : kn_math_atan2(left, right));
}

KN_NATIVE(js_math_hypot) {
    uint64_t largest = 0;
    for (int i = 0; i < argc; i++) {
        if (kn_require_number(ctx, argv + i))
            return JS_EXCEPTION;
        uint64_t magnitude = kn_magnitude_bits(kn_number_value(ctx, argv[i]));
        if (magnitude > largest && magnitude <= KN_INFINITY_BITS)
            largest = magnitude;
    }
    if (largest == KN_INFINITY_BITS)
        return kn_new_number(ctx, __builtin_inf());
    /* Scaling by a power of two is exact, and keeps the squares in range. */
    double scale = largest > kn_double_bits(0x1p400)    ? 0x1p-600
                   : largest < kn_double_bits(0x1p-400) ? 0x1p600
                                                        : 1;
    double sum = 0;
    for (int i = 0; i < argc; i++) {
        double scaled = kn_float_mul(kn_number_value(ctx, argv[i]), scale);
        sum = kn_float_add(sum, kn_float_mul(scaled, scaled));
    }
    return kn_new_number(ctx, kn_float_div(kn_float_sqrt(sum), scale));
}

/* A 64-bit xorshift generator, with a multiplication to hide its linearity. Not for secrets. */
KN_NATIVE(js_math_random) {
    uint64_t state = (uint64_t)ctx->random_state[1] << 32 | ctx->random_state[0];
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    ctx->random_state[0] = (uint32_t)state;
    ctx->random_state[1] = (uint32_t)(state >> 32);
    return kn_new_number(ctx, kn_join_double(state * 0x9e3779b97f4a7c15u >> 11, -53, false));
}
