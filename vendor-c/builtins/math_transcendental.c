/* Math's transcendental functions, and **.
 *
 * Each reduces its argument and sums a Taylor series in integers, with 11 bits more than a double
 * has. Without floating-point hardware that is smaller and quicker than a C library, and it gives
 * the same result on every machine: nearly always the nearest double, and otherwise the next. */
#include "extended.h"

static const KnExtended extended_one = {KN_SIGN_BIT, 1, false};
static const KnExtended extended_two = {KN_SIGN_BIT, 2, false};
static const KnExtended quarter_pi = {0xc90fdaa22168c235, 0, false};
static const KnExtended tan_eighth_pi = {0xd413cccfe7799211, -1, false};
static const KnExtended log2_of_e = {0xb8aa3b295c17f0bc, 1, false};
static const KnExtended log10_of_e = {0xde5bd8a937287195, -1, false};
static const KnExtended ln_of_2 = {0xb17217f7d1cf79ac, 0, false};
/* The same in two parts, of which the first has exact small multiples. */
static const KnExtended ln_of_2_head = {0xb17217f7d1cf0000, 0, false};
static const KnExtended ln_of_2_tail = {0xf35793c7673007e6, -49, false};
/* In units of 2^-32. */
#define ROOT_OF_HALF 0xb504f333u

/* 2 / pi as an integer of which the last three words lie before the point. */
#define TWO_OVER_PI_WORDS 40
static const uint32_t two_over_pi_words[TWO_OVER_PI_WORDS] = {
    0x56033046, 0x1f8d5d08, 0x6bfb5fb1, 0x8a5292ea, 0x3d0739f7, 0xebe5f17b, 0x7527bac7, 0x9e5fea2d,
    0x4f463f66, 0x27cb09b7, 0x6d367ecf, 0x5a0a6d1f, 0xef2f118b, 0xde05980f, 0x1ff897ff, 0xbdf9283b,
    0x9c845f8b, 0x835339f4, 0x3991d639, 0xb45f7e41, 0xe99c7026, 0x2ebb4484, 0xe88235f5, 0xb129a73e,
    0xfe1deb1c, 0x09d1921c, 0x06492eea, 0x424dd2e0, 0xb7246e3a, 0xdebbc561, 0xfe5163ab, 0x3c439041,
    0xdb629599, 0xf534ddc0, 0xfc2757d1, 0x4e441529, 0xa2f9836e};

#define INVERSE(n) (UINT64_MAX / (n))
/* From 1/2! to 1/19!, and from 1/3 to 1/47, in units of 2^-64. */
static const uint64_t inverse_factorials[] = {INVERSE(2),
                                              INVERSE(6),
                                              INVERSE(24),
                                              INVERSE(120),
                                              INVERSE(720),
                                              INVERSE(5040),
                                              INVERSE(40320),
                                              INVERSE(362880),
                                              INVERSE(3628800),
                                              INVERSE(39916800),
                                              INVERSE(479001600),
                                              INVERSE(6227020800),
                                              INVERSE(87178291200),
                                              INVERSE(1307674368000),
                                              INVERSE(20922789888000),
                                              INVERSE(355687428096000),
                                              INVERSE(6402373705728000),
                                              INVERSE(121645100408832000)};
static const uint64_t inverse_odds[] = {
    INVERSE(3),  INVERSE(5),  INVERSE(7),  INVERSE(9),  INVERSE(11), INVERSE(13),
    INVERSE(15), INVERSE(17), INVERSE(19), INVERSE(21), INVERSE(23), INVERSE(25),
    INVERSE(27), INVERSE(29), INVERSE(31), INVERSE(33), INVERSE(35), INVERSE(37),
    INVERSE(39), INVERSE(41), INVERSE(43), INVERSE(45), INVERSE(47)};

/* 1 + c[0] x + c[stride] x^2 + ..., to `count` coefficients. What follows the 1 is below a half. */
static KnExtended power_series(KnExtended x, const uint64_t *coefficients, int count, int stride) {
    uint64_t fraction = x.exponent > -64 ? x.mantissa >> -x.exponent : 0, sum = 0;
    for (const uint64_t *next = coefficients + count * stride; next != coefficients;) {
        next -= stride;
        sum = kn_multiply_fractions(x.negative ? *next - sum : *next + sum, fraction);
    }
    if (x.negative && sum)
        return (KnExtended){-sum, 0, false};
    return (KnExtended){KN_SIGN_BIT + sum / 2, 1, false};
}

/* ---- Exponentials ---- */

/* e^x - 1, for x within ln(2) / 2 of zero. */
static KnExtended small_exp_less_one(KnExtended x) {
    return kn_extended_multiply(x, power_series(x, inverse_factorials, 14, 1));
}

/* e^x * 2^twos, for the same x. */
static KnExtended scaled_small_exp(KnExtended x, int twos) {
    return kn_extended_scale(kn_extended_add(extended_one, small_exp_less_one(x)), twos);
}

/* From 2^12 on, an exponent overflows or underflows any double. */
KN_INLINE bool is_huge_exponent(KnExtended x) {
    return x.exponent > 12;
}

static KnExtended exp_of_huge(KnExtended x) {
    return kn_extended_scale(extended_one, x.negative ? -4096 : 4096);
}

static KnExtended extended_exp(KnExtended x) {
    if (is_huge_exponent(x))
        return exp_of_huge(x);
    int twos = kn_extended_round(kn_extended_multiply(x, log2_of_e));
    if (twos) {
        KnExtended times = kn_extended_from_int(-twos);
        x = kn_extended_add(x, kn_extended_multiply(times, ln_of_2_head));
        x = kn_extended_add(x, kn_extended_multiply(times, ln_of_2_tail));
    }
    return scaled_small_exp(x, twos);
}

static KnExtended exp_less_one(KnExtended x) {
    if (x.exponent < -1)
        return small_exp_less_one(x);
    return kn_extended_subtract(extended_exp(x), extended_one);
}

/* 2^(exact + rest). Taking the whole part from `exact` alone keeps all the bits of `rest`. */
static KnExtended two_to_the_sum(KnExtended exact, KnExtended rest) {
    KnExtended sum = kn_extended_add(exact, rest);
    if (is_huge_exponent(sum))
        return exp_of_huge(sum);
    int twos = kn_extended_round(sum);
    sum = kn_extended_add(kn_extended_subtract(exact, kn_extended_from_int(twos)), rest);
    return scaled_small_exp(kn_extended_multiply(sum, ln_of_2), twos);
}

/* ---- Logarithms ---- */

/* ln(1 + x) = 2 atanh(x / (2 + x)), for 1 + x within a factor of the root of 2 of 1. */
static KnExtended small_log_one_plus(KnExtended x) {
    KnExtended ratio = kn_extended_divide(x, kn_extended_add(extended_two, x));
    KnExtended series = power_series(kn_extended_multiply(ratio, ratio), inverse_odds, 11, 1);
    return kn_extended_scale(kn_extended_multiply(ratio, series), 1);
}

/* ln|x| is the result plus *twos times ln(2). x is not zero. */
static KnExtended split_log(KnExtended x, int *twos) {
    *twos = x.exponent - (x.mantissa >> 32 < ROOT_OF_HALF);
    KnExtended near_one = {x.mantissa, x.exponent - *twos, false};
    return small_log_one_plus(kn_extended_subtract(near_one, extended_one));
}

static KnExtended extended_log(KnExtended x) {
    if (!x.mantissa || kn_extended_is_infinite(x))
        return (KnExtended){KN_SIGN_BIT, KN_EXTENDED_INFINITY, !x.mantissa};
    int twos;
    KnExtended rest = split_log(x, &twos);
    return kn_extended_add(rest, kn_extended_multiply(kn_extended_from_int(twos), ln_of_2));
}

static KnExtended log_one_plus(KnExtended x) {
    return x.exponent < -1 ? small_log_one_plus(x) : extended_log(kn_extended_add(extended_one, x));
}

/* ---- Powers ---- */

/* Exact whenever the result has at most 64 bits. */
static KnExtended integer_power(KnExtended base, uint32_t exponent) {
    KnExtended result = extended_one;
    for (;; base = kn_extended_multiply(base, base)) {
        if (exponent & 1)
            result = kn_extended_multiply(result, base);
        if (!(exponent >>= 1))
            return result;
    }
}

static KN_NOINLINE double general_power(double base, double exponent) {
    if (!kn_magnitude_bits(exponent))
        return 1;
    if (kn_is_not_a_number(base) || kn_is_not_a_number(exponent) ||
        (!kn_is_finite(exponent) && kn_magnitude_bits(base) == kn_double_bits(1)))
        return __builtin_nan("");
    bool whole = kn_is_whole(exponent);
    KnExtended x = kn_extended_from_double(base), y = kn_extended_from_double(exponent), result;
    if (!x.mantissa || !kn_is_finite(base)) {
        y.negative ^= !x.mantissa;
        result = exp_of_huge(y);
    } else if (whole && y.exponent <= 9) {
        /* Programs expect 10 ** n to be the number that they would write. */
        if (kn_double_bits(base) == kn_double_bits(10))
            return kn_scale_by_ten(1, kn_wrap_int32(exponent));
        result = integer_power(x, (uint32_t)(y.mantissa >> (64 - y.exponent)));
        if (y.negative)
            result = kn_extended_divide(extended_one, result);
    } else if (x.negative && !whole && kn_is_finite(exponent)) {
        return __builtin_nan("");
    } else {
        int twos;
        KnExtended rest = kn_extended_multiply(split_log(x, &twos), log2_of_e);
        result = two_to_the_sum(kn_extended_multiply(y, kn_extended_from_int(twos)),
                                kn_extended_multiply(y, rest));
    }
    result.negative = x.negative && whole && kn_wrap_int32(exponent) & 1;
    return kn_extended_to_double(result);
}

double kn_power(double base, double exponent) {
    if (kn_double_bits(exponent) == kn_double_bits(2))
        return kn_float_mul(base, base);
    if (kn_double_bits(exponent) == kn_double_bits(0.5) && !kn_has_sign(base))
        return kn_float_sqrt(base);
    return general_power(base, exponent);
}

static KnExtended cube_root(KnExtended x) {
    if (!x.mantissa || kn_extended_is_infinite(x))
        return x;
    int twos = x.exponent / 3;
    KnExtended log = extended_log(kn_extended_scale(x, -3 * twos));
    return kn_extended_scale(extended_exp(kn_extended_divide(log, kn_extended_from_int(3))), twos);
}

/* ---- Angles ---- */

/* The angle, which is not negative, less the nearest multiple of pi / 2, and that multiple
 * modulo 4. Whole turns do not matter, so only a window on the digits of 2 / pi takes part. */
static KnExtended reduce_angle(KnExtended angle, uint32_t *quadrant) {
    *quadrant = 0;
    if (kn_extended_below(angle, quarter_pi))
        return angle;
    /* The angle is an integer of three words, times 2^32 to the power of (place - 2). */
    uint32_t position = (uint32_t)(angle.exponent - 53 + 64), place = position / 32;
    uint32_t factor[3], product[8] = {0};
    kn_words_set(factor, 3, angle.mantissa >> 11, position % 32);
    const uint32_t *window = two_over_pi_words + TWO_OVER_PI_WORDS - 8 - place;
    for (uint32_t i = 0; i < 3; i++)
        if (factor[i])
            kn_words_add_multiple(product + i, window, 8 - i, factor[i]);

    /* The top word counts quadrants, and the others are the fraction of one. */
    uint32_t past_half = product[6] >> 31, flip = -past_half, top = 6;
    *quadrant = (product[7] + past_half) & 3;
    while (top > 2 && product[top] == flip)
        top--;
    uint64_t leading = (uint64_t)(product[top] ^ flip) << 32 | (product[top - 1] ^ flip);
    KnExtended fraction = kn_extended_make(leading, 32 * ((int)top - 6), past_half);
    int gained = 32 * ((int)top - 6) - fraction.exponent;
    fraction.mantissa |= (product[top - 2] ^ flip) >> 1 >> (31 - gained);
    return kn_extended_multiply(fraction, kn_extended_scale(quarter_pi, 1));
}

/* The sine of a reduced angle plus a number of quadrants. */
static KnExtended sine_in_quadrant(KnExtended angle, uint32_t quadrant) {
    KnExtended square = kn_extended_multiply(angle, angle);
    square.negative = true;
    KnExtended result = power_series(square, inverse_factorials + !(quadrant & 1), 9, 2);
    if (!(quadrant & 1))
        result = kn_extended_multiply(result, angle);
    result.negative ^= quadrant >> 1 & 1;
    return result;
}

static KnExtended circular_function(int function, KnExtended angle) {
    uint32_t quadrant;
    angle = reduce_angle(angle, &quadrant);
    KnExtended result = sine_in_quadrant(angle, quadrant + (function == KN_MATH_COS));
    if (function == KN_MATH_TAN)
        return kn_extended_divide(result, sine_in_quadrant(angle, quadrant + 1));
    return result;
}

/* atan2. By symmetry, it is a multiple of pi / 4 plus or minus an angle of at most pi / 8. */
static KnExtended angle_of_point(KnExtended y, KnExtended x) {
    bool steep = kn_extended_below(x, y);
    KnExtended rise = steep ? x : y, run = steep ? y : x;
    rise.negative = run.negative = false;
    int eighths = 0;
    if (rise.mantissa) {
        if (kn_extended_below(kn_extended_multiply(run, tan_eighth_pi), rise)) {
            KnExtended sum = kn_extended_add(rise, run);
            rise = kn_extended_subtract(rise, run);
            run = sum;
            eighths = 1;
        }
        KnExtended slope = kn_extended_divide(rise, run),
                   square = kn_extended_multiply(slope, slope);
        square.negative = true;
        rise = kn_extended_multiply(slope, power_series(square, inverse_odds, 23, 1));
    }
    if (steep)
        eighths = 2 - eighths;
    if (x.negative)
        eighths = 4 - eighths;
    rise.negative ^= steep != x.negative;
    KnExtended angle =
        kn_extended_add(rise, kn_extended_multiply(kn_extended_from_int(eighths), quarter_pi));
    angle.negative = y.negative;
    return angle;
}

/* The root of |x^2 - 1|, which as a product loses nothing near 1. */
static KnExtended other_side(KnExtended x) {
    return kn_extended_root(kn_extended_multiply(kn_extended_subtract(x, extended_one),
                                                 kn_extended_add(x, extended_one)));
}

/* ---- By name ---- */

static bool is_in_domain(int function, KnExtended x) {
    switch (function) {
    case KN_MATH_SIN:
    case KN_MATH_COS:
    case KN_MATH_TAN:
        return !kn_extended_is_infinite(x);
    case KN_MATH_ASIN:
    case KN_MATH_ACOS:
    case KN_MATH_ATANH:
        return !kn_extended_below(extended_one, x);
    case KN_MATH_ACOSH:
        return !x.negative && !kn_extended_below(x, extended_one);
    case KN_MATH_LOG1P:
        return !x.negative || !kn_extended_below(extended_one, x);
    case KN_MATH_LOG:
    case KN_MATH_LOG2:
    case KN_MATH_LOG10:
        return !x.negative || !x.mantissa;
    default:
        return true;
    }
}

/* Each is in a form that does not cancel near zero. x is not negative. */
static KN_COLD KnExtended hyperbolic_function(int function, KnExtended x) {
    KnExtended term;
    switch (function) {
    case KN_MATH_SINH:
        x = exp_less_one(x);
        term = kn_extended_divide(x, kn_extended_add(x, extended_one));
        return kn_extended_scale(kn_extended_add(x, term), -1);
    case KN_MATH_COSH:
        x = extended_exp(x);
        return kn_extended_scale(kn_extended_add(x, kn_extended_divide(extended_one, x)), -1);
    case KN_MATH_TANH:
        x = exp_less_one(kn_extended_scale(x, 1));
        return kn_extended_divide(x, kn_extended_add(x, extended_two));
    case KN_MATH_ASINH: {
        KnExtended square = kn_extended_multiply(x, x);
        term = kn_extended_root(kn_extended_add(square, extended_one));
        term = kn_extended_divide(square, kn_extended_add(term, extended_one));
        return log_one_plus(kn_extended_add(x, term));
    }
    case KN_MATH_ACOSH:
        return log_one_plus(kn_extended_add(kn_extended_subtract(x, extended_one), other_side(x)));
    default:
        term = kn_extended_divide(kn_extended_scale(x, 1), kn_extended_subtract(extended_one, x));
        return kn_extended_scale(log_one_plus(term), -1);
    }
}

static KnExtended evaluate_function(int function, KnExtended x) {
    switch (function) {
    case KN_MATH_SIN:
    case KN_MATH_COS:
    case KN_MATH_TAN:
        return circular_function(function, x);
    case KN_MATH_ASIN:
        return angle_of_point(x, other_side(x));
    case KN_MATH_ACOS:
        return angle_of_point(other_side(x), x);
    case KN_MATH_ATAN:
        return angle_of_point(x, extended_one);
    case KN_MATH_CBRT:
        return cube_root(x);
    case KN_MATH_EXP:
        return extended_exp(x);
    case KN_MATH_EXPM1:
        return exp_less_one(x);
    case KN_MATH_LOG1P:
        return log_one_plus(x);
    case KN_MATH_LOG:
        return extended_log(x);
    case KN_MATH_LOG2:
    case KN_MATH_LOG10:
        return kn_extended_multiply(extended_log(x),
                                    function == KN_MATH_LOG2 ? log2_of_e : log10_of_e);
    default:
        return hyperbolic_function(function, x);
    }
}

double kn_math_function(int function, double argument) {
    KnExtended x = kn_extended_from_double(argument);
    if (kn_is_not_a_number(argument) || !is_in_domain(function, x))
        return __builtin_nan("");
    bool flips = x.negative && function < KN_MATH_FIRST_EVEN;
    if (function < KN_MATH_FIRST_ASYMMETRIC)
        x.negative = false;
    KnExtended result = evaluate_function(function, x);
    result.negative ^= flips;
    return kn_extended_to_double(result);
}

double kn_math_atan2(double y, double x) {
    if (kn_is_not_a_number(y) || kn_is_not_a_number(x))
        return __builtin_nan("");
    return kn_extended_to_double(
        angle_of_point(kn_extended_from_double(y), kn_extended_from_double(x)));
}
