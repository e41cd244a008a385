/* Reads numbers from text of any length, correctly rounded.
 *
 * The first 19 digits decide the result, unless the halfway point between two doubles starts with
 * them too. Then the rest are compared with that point's digits as they are generated, so that no
 * buffer depends on the length of the text. */
#include "number.h"

#define LEADING_DIGITS 19
/* Beyond any string's length, so that leading zeros cannot cancel a clamped exponent. */
#define EXPONENT_CLAMP 100000000

bool kn_is_space(uint32_t unit) {
    if (unit < 0x1680)
        return unit == ' ' || unit - '\t' <= '\r' - '\t' || unit == 0xa0;
    return unit == 0x1680 || unit - 0x2000 <= 0xa || unit - 0x2028 <= 1 || unit == 0x202f ||
           unit == 0x205f || unit == 0x3000 || unit == 0xfeff;
}

uint32_t kn_skip_spaces(const KnText *text, uint32_t position) {
    while (kn_is_space(kn_unit_or_zero(text, position)))
        position++;
    return position;
}

bool kn_scan_sign(const KnText *text, uint32_t *position) {
    uint32_t unit = kn_unit_or_zero(text, *position);
    *position += unit == '-' || unit == '+';
    return unit == '-';
}

uint32_t kn_scan_radix(const KnText *text, uint32_t *position) {
    if (kn_unit_or_zero(text, *position) != '0')
        return 10;
    uint32_t letter = kn_unit_or_zero(text, *position + 1) | 0x20;
    if (letter != 'x' && letter != 'o' && letter != 'b')
        return 10;
    *position += 2;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : 2;
}

double kn_scan_integer(const KnText *text, uint32_t *position, uint32_t radix) {
    uint32_t words[KN_DOUBLE_WORDS], count = 0, start = *position, digit;
    for (; (digit = kn_digit_in_radix(kn_unit_or_zero(text, *position))) < radix; ++*position) {
        /* What fills the words is infinite already. */
        if (count == KN_DOUBLE_WORDS)
            continue;
        uint32_t carry = kn_words_scale(words, count, radix, digit);
        if (carry)
            words[count++] = carry;
    }
    if (!count)
        return *position == start ? __builtin_nan("") : 0;
    return kn_words_to_double(words, count, 0, false);
}

/* The double nearest to digits * 10^exponent, as digits * 5^exponent * 2^exponent. */
static KN_NOINLINE double scale_by_ten_exactly(uint64_t digits, int exponent) {
    if (exponent > 308)
        return __builtin_inf();
    if (exponent < -324 - LEADING_DIGITS)
        return 0;
    int fives = exponent < 0 ? -exponent : exponent;
    /* A factor of 5 has under 7/3 bits. A quotient keeps at least 64. */
    uint32_t room = (uint32_t)fives * 7 / 96 + 3, count = room + 2;
    uint32_t shift = exponent < 0 ? room * 32 : 0;
    uint32_t words[KN_DOUBLE_WORDS];
    kn_words_set(words, count, digits, shift);
    bool inexact = false;
    while (fives) {
        int step = fives;
        uint32_t power = kn_word_power(5, &step);
        if (exponent < 0)
            inexact |= kn_words_divide(words, kn_words_used(words, count), power) != 0;
        else
            kn_words_scale(words, count, power, 0);
        fives -= step;
    }
    return kn_words_to_double(words, count, exponent - (int)shift, inexact);
}

double kn_scale_by_ten(uint64_t digits, int exponent) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (!exponent || !digits)
        return kn_join_double(digits, 0, false);
    if (digits >> 53 || exponent < -15 || exponent > 15)
        return scale_by_ten_exactly(digits, exponent);
    /* Both operands are exact, so there is one rounding. */
    double exact =
        digits >> 31 ? kn_join_double(digits, 0, false) : kn_float_from_int((int32_t)digits);
    return exponent < 0 ? kn_float_div(exact, powers[-exponent])
                        : kn_float_mul(exact, powers[exponent]);
}

/* Chooses `below` or the next double, for the digits in [position, end), which start as those of
 * the point halfway between the two do. */
static KN_COLD double settle_halfway(const KnText *text, uint32_t position, uint32_t end,
                                     double below) {
    int exponent;
    uint64_t mantissa = kn_split_double(below, &exponent);
    KnDigitStream halfway;
    kn_open_digits(&halfway, mantissa * 2 + 1, exponent - 1, 10);
    uint32_t expected;
    do
        expected = kn_next_digit(&halfway);
    while (!expected);
    while (kn_text_at(*text, position) <= '0')
        position++;

    int order = 0;
    for (; position < end && !order; position++) {
        uint32_t unit = kn_text_at(*text, position);
        if (unit == '.')
            continue;
        order = (int)unit - '0' - (int)expected;
        expected = kn_next_digit(&halfway);
    }
    if (!order && (expected || kn_words_used(halfway.value, halfway.count)))
        order = -1;
    return kn_double_from_bits(kn_double_bits(below) + (order ? order > 0 : mantissa & 1));
}

static int scan_exponent(const KnText *text, uint32_t *position) {
    uint32_t cursor = *position + 1, unit;
    bool negative = kn_scan_sign(text, &cursor);
    int exponent = 0;
    while (kn_is_decimal_digit(unit = kn_unit_or_zero(text, cursor))) {
        if (exponent < EXPONENT_CLAMP)
            exponent = exponent * 10 + (int)(unit - '0');
        *position = ++cursor;
    }
    return negative ? -exponent : exponent;
}

static double scan_infinity(const KnText *text, uint32_t *position) {
    for (uint32_t i = 0; i < 8; i++)
        if (kn_unit_or_zero(text, *position + i) != (uint8_t) "Infinity"[i])
            return __builtin_nan("");
    *position += 8;
    return __builtin_inf();
}

static double scan_unsigned_decimal(const KnText *text, uint32_t *position) {
    const KnText view = *text;
    uint32_t start = *position, end = start, unit;
    uint64_t digits = 0;
    int exponent = 0;
    bool after_point = false, dropped_digits = false;
    for (;; end++) {
        unit = kn_unit_or_zero(&view, end);
        if (!kn_is_decimal_digit(unit)) {
            if (unit != '.' || after_point)
                break;
            after_point = true;
        } else if (KN_LIKELY(digits < 1000000000000000000u)) {
            digits = digits * 10 + (unit - '0');
            exponent -= after_point;
        } else {
            dropped_digits |= unit != '0';
            exponent += !after_point;
        }
    }
    if (end - start == after_point)
        return scan_infinity(text, position);
    *position = end;
    if ((unit | 0x20) == 'e')
        exponent += scan_exponent(text, position);

    double number = kn_scale_by_ten(digits, exponent);
    if (dropped_digits &&
        kn_double_bits(number) != kn_double_bits(kn_scale_by_ten(digits + 1, exponent)))
        return settle_halfway(text, start, end, number);
    return number;
}

double kn_scan_decimal(const KnText *text, uint32_t *position) {
    bool negative = kn_scan_sign(text, position);
    double number = scan_unsigned_decimal(text, position);
    return negative ? -number : number;
}

double kn_text_to_number(const KnText *text) {
    uint32_t position = kn_skip_spaces(text, 0);
    if (position == text->length)
        return 0;
    uint32_t radix = kn_scan_radix(text, &position);
    double number =
        radix == 10 ? kn_scan_decimal(text, &position) : kn_scan_integer(text, &position, radix);
    return kn_skip_spaces(text, position) == text->length ? number : __builtin_nan("");
}
