/* What Number, Math, JSON, Date and BigInt share. */
#ifndef KN_NUMBER_H
#define KN_NUMBER_H

#include "../engine/native.h"
#include "bignum.h"

/* The magics of natives in tables/number.c and tables/math.c. */
enum {
    KN_TEST_NAN,
    KN_TEST_FINITE,
    KN_TEST_INTEGER,
    KN_TEST_SAFE_INTEGER
};
enum {
    KN_STYLE_FIXED,
    KN_STYLE_EXPONENTIAL,
    KN_STYLE_PRECISION
};
enum {
    KN_ROUND_FLOOR,
    KN_ROUND_CEILING,
    KN_ROUND_NEAREST,
    KN_ROUND_TOWARD_ZERO
};

/* The odd functions come first, then the even ones. */
enum {
    KN_MATH_SIN,
    KN_MATH_TAN,
    KN_MATH_ASIN,
    KN_MATH_ATAN,
    KN_MATH_SINH,
    KN_MATH_TANH,
    KN_MATH_ASINH,
    KN_MATH_ATANH,
    KN_MATH_CBRT,
    KN_MATH_COS,
    KN_MATH_COSH,
    KN_MATH_ACOS,
    KN_MATH_ACOSH,
    KN_MATH_EXP,
    KN_MATH_EXPM1,
    KN_MATH_LOG,
    KN_MATH_LOG1P,
    KN_MATH_LOG2,
    KN_MATH_LOG10,
    /* These two are not for kn_math_function. */
    KN_MATH_SQRT,
    KN_MATH_FROUND,
    KN_MATH_FIRST_EVEN = KN_MATH_COS,
    KN_MATH_FIRST_ASYMMETRIC = KN_MATH_ACOS,
};

/* ---- Rounding ---- */

/* Whether a magnitude with this fraction, in units of 2^-32, rounds to the next integer. */
KN_INLINE bool kn_rounds_away(int direction, bool negative, uint32_t fraction) {
    if (direction == KN_ROUND_NEAREST)
        return fraction >= 0x80000000u + negative;
    return fraction && direction == (negative ? KN_ROUND_FLOOR : KN_ROUND_CEILING);
}

/* How many bits a number has before its point. */
KN_INLINE int kn_whole_bits(double number) {
    return (int)(kn_double_bits(number) >> 52 & 0x7ff) - 1022;
}

#define KN_ROUNDED_INT_BITS 29

/* Gives false for a number of more than KN_ROUNDED_INT_BITS, and where the result is -0. */
KN_INLINE bool kn_round_to_int(double number, int direction, JSValue *result) {
    uint32_t high = (uint32_t)(kn_double_bits(number) >> 32),
             low = (uint32_t)kn_double_bits(number);
    bool negative = high >> 31;
    int whole_bits = kn_whole_bits(number);
    if (KN_UNLIKELY(whole_bits > KN_ROUNDED_INT_BITS))
        return false;
    uint32_t whole = 0, fraction = high << 1 || low;
    if (whole_bits >= 0) {
        uint32_t top = 0x80000000u | high << 11 | low >> 21;
        whole = top >> 1 >> (31 - whole_bits);
        fraction = top << whole_bits | (low << 11 != 0);
    }
    whole += kn_rounds_away(direction, negative, fraction);
    *result = kn_int(negative ? -(int32_t)whole : (int32_t)whole);
    return whole != 0 || !negative;
}

/* ---- Transcendental functions (math_transcendental.c) ---- */

double kn_math_function(int function, double argument);
double kn_math_atan2(double y, double x);

/* ---- Exact digits (number_digits.c) ---- */

/* Gives the digits of value / scale, which is below 1, one at a time. */
typedef struct {
    uint32_t count, radix;
    uint32_t value[KN_DOUBLE_WORDS], scale[KN_DOUBLE_WORDS];
    /* What one unit of the mantissa has become, over the same scale. */
    uint32_t unit[KN_DOUBLE_WORDS];
} KnDigitStream;

/* Returns the power of the radix by which 0.DIGITS must be multiplied to give mantissa *
 * 2^exponent. The first digits may be zeros. */
int kn_open_digits(KnDigitStream *stream, uint64_t mantissa, int exponent, uint32_t radix);
uint32_t kn_next_digit(KnDigitStream *stream);

#define KN_MAX_PRECISION 100

/* 0.TEXT times the radix to the power of `point`, with no zero at either end of the text. */
typedef struct {
    int count, point;
    /* toFixed has up to 21 digits before the point, and rounding looks at one more. */
    char text[KN_MAX_PRECISION + 22];
} KnDigits;

/* The fewest digits that identify a finite number's magnitude; of those, the nearest. */
void kn_shortest_digits(KnDigits *digits, double number, uint32_t radix);
/* `wanted` decimal digits in all, or after the point if `fixed`. Halves round up. */
void kn_rounded_digits(KnDigits *digits, double number, int wanted, bool fixed);

KN_INLINE char kn_digit_character(uint32_t digit) {
    return (char)(digit < 10 ? '0' + digit : 'a' - 10 + digit);
}

/* ---- Printing (number_format.c) ---- */

/* Pads with zeros to `width`. Returns the end. */
char *kn_write_unsigned(char *out, uint32_t value, uint32_t width);
JSValue kn_number_in_radix(JSContext *ctx, JSValue number, uint32_t radix);
/* A finite number in a KN_STYLE. A negative `precision` means as many digits as it needs. */
JSValue kn_number_in_style(JSContext *ctx, double number, int style, int precision);

/* ---- Parsing (number_parse.c) ---- */

/* 0 past the end. */
KN_INLINE uint32_t kn_unit_or_zero(const KnText *text, uint32_t index) {
    return index < text->length ? kn_text_at(*text, index) : 0;
}
KN_INLINE bool kn_is_decimal_digit(uint32_t unit) {
    return unit - '0' < 10;
}
/* 36 for what is no digit in any radix. */
KN_INLINE uint32_t kn_digit_in_radix(uint32_t unit) {
    if (kn_is_decimal_digit(unit))
        return unit - '0';
    return (unit | 0x20) - 'a' < 26 ? (unit | 0x20) - 'a' + 10 : 36;
}
/* The double nearest to digits * 10^exponent. */
double kn_scale_by_ten(uint64_t digits, int exponent);
uint32_t kn_skip_spaces(const KnText *text, uint32_t position);
/* These read what is at *position, and move past it. */
/* Returns whether it is a minus. */
bool kn_scan_sign(const KnText *text, uint32_t *position);
/* The radix of 0x, 0o or 0b, or else 10. */
uint32_t kn_scan_radix(const KnText *text, uint32_t *position);
/* Digits, or NaN if there are none. */
double kn_scan_integer(const KnText *text, uint32_t *position, uint32_t radix);
/* The longest StrDecimalLiteral, or NaN if there is none. */
double kn_scan_decimal(const KnText *text, uint32_t *position);

/* ---- Arguments (number.c) ---- */

/* Reads toString's optional radix. Returns 0 where a native must return JS_EXCEPTION. */
uint32_t kn_radix_argument(JSContext *ctx, JSValue *argument);

/* ---- BigInt (bigint.c) ---- */

double kn_bigint_to_double(JSContext *ctx, JSValue bigint);

/* These replace an argument with its ToNumber, in the manner of kn_number_argument. */
int kn_convert_to_number(JSContext *ctx, JSValue *argument);
KN_INLINE int kn_require_number(JSContext *ctx, JSValue *argument) {
    return KN_LIKELY(kn_is_number(ctx, *argument)) ? 0 : kn_convert_to_number(ctx, argument);
}

#endif
