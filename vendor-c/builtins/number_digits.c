/* The exact digits of a double.
 *
 * Digits come from multiplying a fraction by the radix again and again. The shortest form ends as
 * soon as what is left, or what rounding up would add, is under half the gap to the next double.
 * Numbers of everyday size do this in 64-bit fixed point, and all others in a KnDigitStream. */
#include "number.h"

#define FIXED_POINT_BITS 60
#define FIXED_POINT_ONE ((uint64_t)1 << FIXED_POINT_BITS)
/* A stream's scale has this many bits in its top word: enough to guess a digit within one, and few
 * enough that the value times the radix fits. */
#define SCALE_TOP_BITS 26

int kn_open_digits(KnDigitStream *stream, uint64_t mantissa, int exponent, uint32_t radix) {
    uint32_t *value = stream->value, *scale = stream->scale, *unit = stream->unit;
    uint32_t up = exponent > 0 ? (uint32_t)exponent : 0, down = up - (uint32_t)exponent;
    uint32_t count = (up + 56 > down ? up + 56 : down) / 32 + 3;
    kn_words_set(value, count, mantissa, up);
    kn_words_set(unit, count, 1, up);
    kn_words_set(scale, count, 1, down);

    int point = 0, stride = 32;
    uint32_t power = kn_word_power(radix, &stride);
    for (; kn_words_used(value, count) + 1 < kn_words_used(scale, count); point -= stride) {
        kn_words_scale(value, count, power, 0);
        kn_words_scale(unit, count, power, 0);
    }
    for (; kn_words_used(scale, count) < kn_words_used(value, count); point += stride)
        kn_words_scale(scale, count, power, 0);
    for (; kn_words_compare(value, scale, count) >= 0; point++)
        kn_words_scale(scale, count, radix, 0);

    uint32_t top = scale[kn_words_used(scale, count) - 1];
    uint32_t shift = (uint32_t)(__builtin_clz(top) + SCALE_TOP_BITS) % 32;
    kn_words_shift_left(value, count, shift);
    kn_words_shift_left(scale, count, shift);
    kn_words_shift_left(unit, count, shift);
    stream->count = kn_words_used(scale, count);
    stream->radix = radix;
    return point;
}

uint32_t kn_next_digit(KnDigitStream *stream) {
    uint32_t count = stream->count;
    kn_words_scale(stream->value, count, stream->radix, 0);
    uint32_t digit = stream->value[count - 1] / (stream->scale[count - 1] + 1);
    kn_words_subtract_multiple(stream->value, stream->scale, count, digit);
    if (kn_words_compare(stream->value, stream->scale, count) < 0)
        return digit;
    kn_words_subtract_multiple(stream->value, stream->scale, count, 1);
    return digit + 1;
}

/* The sign of value + factor * other - scale. */
static int compare_sum_with_scale(const KnDigitStream *stream, const uint32_t *other,
                                  uint32_t factor) {
    int64_t carry = 0;
    uint32_t any = 0;
    for (uint32_t i = 0; i < stream->count; i++) {
        carry += (int64_t)other[i] * factor + stream->value[i] - stream->scale[i];
        any |= (uint32_t)carry;
        carry >>= 32;
    }
    return carry < 0 ? -1 : carry || any;
}

KN_INLINE void put_digit(KnDigits *digits, uint32_t digit) {
    if (digit || digits->count)
        digits->text[digits->count++] = kn_digit_character(digit);
    else
        digits->point--;
}

static void round_digits_up(KnDigits *digits, uint32_t radix) {
    while (digits->count) {
        uint32_t raised = kn_digit_in_radix((uint8_t)digits->text[--digits->count]) + 1;
        if (raised < radix) {
            digits->text[digits->count++] = kn_digit_character(raised);
            return;
        }
    }
    digits->text[digits->count++] = '1';
    digits->point++;
}

static void trim_digits(KnDigits *digits) {
    while (digits->count && digits->text[digits->count - 1] == '0')
        digits->count--;
    if (!digits->count)
        digits->point = 1;
}

/* Half of the last bit must be representable. */
KN_INLINE bool fits_fixed_point(int exponent) {
    return exponent <= 0 && exponent > -FIXED_POINT_BITS;
}

/* Writes the whole part, and returns the fraction in fixed point. */
static uint64_t start_fixed_point(KnDigits *digits, uint64_t mantissa, int exponent) {
    uint64_t whole = mantissa >> -exponent;
    char *end = digits->text;
    if (whole >> 32) {
        uint32_t words[] = {(uint32_t)whole, (uint32_t)(whole >> 32)};
        uint32_t last_nine = kn_words_divide(words, 2, 1000000000);
        end = kn_write_unsigned(kn_write_unsigned(end, words[0], 1), last_nine, 9);
    } else if (whole) {
        end = kn_write_unsigned(end, (uint32_t)whole, 1);
    }
    digits->point = digits->count = (int)(end - digits->text);
    return mantissa << (FIXED_POINT_BITS + exponent) & (FIXED_POINT_ONE - 1);
}

/* The powers of two in this range, whose gaps are unequal, end exactly within a few digits. */
static void shortest_in_fixed_point(KnDigits *digits, uint64_t mantissa, int exponent) {
    uint64_t fraction = start_fixed_point(digits, mantissa, exponent);
    if (!fraction)
        return;
    uint64_t half_gap = (uint64_t)1 << (FIXED_POINT_BITS - 1 + exponent);
    uint32_t digit;
    do {
        fraction *= 10;
        half_gap *= 10;
        digit = (uint32_t)(fraction >> FIXED_POINT_BITS);
        fraction &= FIXED_POINT_ONE - 1;
        put_digit(digits, digit);
    } while (fraction >= half_gap && fraction + half_gap <= FIXED_POINT_ONE);
    if (fraction + (digit & 1) > FIXED_POINT_ONE / 2)
        round_digits_up(digits, 10);
}

static KN_NOINLINE void shortest_in_stream(KnDigits *digits, uint64_t mantissa, int exponent,
                                           uint32_t radix) {
    /* The unit is half the gap below. Above a power of two the gap is twice that. */
    int above = mantissa == KN_HIDDEN_BIT && exponent > -1074 ? 2 : 1;
    /* Text that lies exactly between two doubles reads as the even one. */
    int even = !(mantissa & 1);
    KnDigitStream stream;
    digits->count = 0;
    digits->point = kn_open_digits(&stream, mantissa << above, exponent - above, radix);
    uint32_t digit;
    bool may_stop, may_raise;
    do {
        digit = kn_next_digit(&stream);
        put_digit(digits, digit);
        kn_words_scale(stream.unit, stream.count, radix, 0);
        may_stop = kn_words_compare(stream.value, stream.unit, stream.count) < even;
        may_raise = compare_sum_with_scale(&stream, stream.unit, (uint32_t)above) > -even;
    } while (!may_stop && !may_raise);
    if (may_stop && may_raise)
        may_raise = compare_sum_with_scale(&stream, stream.value, 1) + (int)(digit & 1) > 0;
    if (may_raise)
        round_digits_up(digits, radix);
}

void kn_shortest_digits(KnDigits *digits, double number, uint32_t radix) {
    int exponent;
    uint64_t mantissa = kn_split_double(number, &exponent);
    if (radix == 10 && fits_fixed_point(exponent))
        shortest_in_fixed_point(digits, mantissa, exponent);
    else if (mantissa)
        shortest_in_stream(digits, mantissa, exponent, radix);
    else
        digits->count = 0;
    trim_digits(digits);
}

KN_INLINE int digits_to_keep(const KnDigits *digits, int wanted, bool fixed) {
    return fixed ? digits->point + wanted : wanted;
}

void kn_rounded_digits(KnDigits *digits, double number, int wanted, bool fixed) {
    int exponent;
    uint64_t mantissa = kn_split_double(number, &exponent);
    digits->count = digits->point = 0;
    if (fits_fixed_point(exponent)) {
        uint64_t fraction = start_fixed_point(digits, mantissa, exponent);
        while (fraction && digits->count <= digits_to_keep(digits, wanted, fixed)) {
            fraction *= 10;
            put_digit(digits, (uint32_t)(fraction >> FIXED_POINT_BITS));
            fraction &= FIXED_POINT_ONE - 1;
        }
    } else if (mantissa) {
        KnDigitStream stream;
        digits->point = kn_open_digits(&stream, mantissa, exponent, 10);
        while (digits->count <= digits_to_keep(digits, wanted, fixed))
            put_digit(digits, kn_next_digit(&stream));
    }
    int kept = digits_to_keep(digits, wanted, fixed);
    if (kept < digits->count) {
        digits->count = kept < 0 ? 0 : kept;
        if (kept >= 0 && digits->text[kept] >= '5')
            round_digits_up(digits, 10);
    }
    trim_digits(digits);
}
