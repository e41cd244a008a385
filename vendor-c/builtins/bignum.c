#include "bignum.h"

double kn_join_double(uint64_t mantissa, int exponent, bool inexact) {
    if (!mantissa)
        return 0;
    int zeros = __builtin_clzll(mantissa);
    mantissa <<= zeros;
    int biased = exponent - zeros + 63 + 1023;
    if (KN_UNLIKELY(biased < 1)) {
        int shift = 1 - biased;
        if (shift > 63)
            return 0;
        inexact |= mantissa << (64 - shift) != 0;
        mantissa >>= shift;
        biased = 1;
    } else if (KN_UNLIKELY(biased > 2046)) {
        return __builtin_inf();
    }
    uint32_t dropped = ((uint32_t)mantissa & 0x7ff) | inexact;
    mantissa >>= 11;
    mantissa += dropped + ((uint32_t)mantissa & 1) > 0x400;
    /* The hidden bit, and a carry out of it, add to the exponent. */
    return kn_double_from_bits(((uint64_t)(biased - 1) << 52) + mantissa);
}

double kn_words_to_double(const uint32_t *words, uint32_t count, int exponent, bool inexact) {
    count = kn_words_used(words, count);
    if (count < 2)
        return kn_join_double(count ? words[0] : 0, exponent, inexact);
    uint64_t top = (uint64_t)words[count - 1] << 32 | words[count - 2];
    exponent += (int)(count - 2) * 32;
    if (count > 2) {
        int zeros = __builtin_clz(words[count - 1]);
        uint64_t third = (uint64_t)words[count - 3] << zeros;
        top = top << zeros | third >> 32;
        exponent -= zeros;
        inexact |= (uint32_t)third || kn_words_used(words, count - 3);
    }
    return kn_join_double(top, exponent, inexact);
}

bool kn_is_whole(double number) {
    int exponent;
    uint64_t mantissa = kn_split_double(number, &exponent);
    if (exponent >= 0)
        return kn_is_finite(number);
    return (exponent > -64 ? mantissa << (64 + exponent) : mantissa) == 0;
}

/* One 16-bit digit of a long division: divides *rest * 2^16 + next. */
KN_INLINE uint32_t divide_half_word(uint32_t *rest, uint32_t next, uint32_t divisor) {
    uint32_t digit = *rest / (divisor >> 16);
    uint32_t available = *rest % (divisor >> 16) << 16 | next;
    uint32_t owed = digit * (divisor & 0xffff);
    /* The guess ignored the divisor's low half, and is at most 2 too large. */
    if (available < owed) {
        uint32_t debt = owed - available;
        uint32_t excess = debt > divisor ? 2 : 1;
        digit -= excess;
        available += excess * divisor;
    }
    *rest = available - owed;
    return digit;
}

uint32_t kn_divide_wide(uint32_t high, uint32_t low, uint32_t divisor, uint32_t *remainder) {
    uint32_t upper = divide_half_word(&high, low >> 16, divisor);
    uint32_t lower = divide_half_word(&high, low & 0xffff, divisor);
    *remainder = high;
    return upper << 16 | lower;
}

void kn_words_set(uint32_t *words, uint32_t count, uint64_t value, uint32_t shift) {
    words[0] = (uint32_t)value;
    words[1] = (uint32_t)(value >> 32);
    memset(words + 2, 0, (count - 2) * sizeof *words);
    kn_words_shift_left(words, count, shift);
}

uint32_t kn_words_used(const uint32_t *words, uint32_t count) {
    while (count && !words[count - 1])
        count--;
    return count;
}

int kn_words_compare(const uint32_t *left, const uint32_t *right, uint32_t count) {
    while (count--)
        if (left[count] != right[count])
            return left[count] < right[count] ? -1 : 1;
    return 0;
}

void kn_words_shift_left(uint32_t *words, uint32_t count, uint32_t shift) {
    uint32_t whole = shift / 32, bits = shift % 32;
    while (count--) {
        uint32_t upper = count >= whole ? words[count - whole] : 0;
        uint32_t lower = count > whole ? words[count - whole - 1] : 0;
        words[count] = upper << bits | lower >> 1 >> (31 - bits);
    }
}

uint32_t kn_words_scale(uint32_t *words, uint32_t count, uint32_t factor, uint32_t addend) {
    for (uint32_t i = 0; i < count; i++) {
        uint64_t product = (uint64_t)words[i] * factor + addend;
        words[i] = (uint32_t)product;
        addend = (uint32_t)(product >> 32);
    }
    return addend;
}

uint32_t kn_words_add_multiple(uint32_t *words, const uint32_t *other, uint32_t count,
                               uint32_t factor) {
    uint32_t carry = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t sum = (uint64_t)other[i] * factor + carry + words[i];
        words[i] = (uint32_t)sum;
        carry = (uint32_t)(sum >> 32);
    }
    return carry;
}

uint32_t kn_words_subtract_multiple(uint32_t *words, const uint32_t *other, uint32_t count,
                                    uint32_t factor) {
    uint32_t borrow = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t product = (uint64_t)other[i] * factor + borrow;
        borrow = (uint32_t)(product >> 32) + (words[i] < (uint32_t)product);
        words[i] -= (uint32_t)product;
    }
    return borrow;
}

uint32_t kn_words_divide(uint32_t *words, uint32_t count, uint32_t divisor) {
    int zeros = __builtin_clz(divisor);
    uint32_t rest = 0;
    while (count--) {
        uint32_t high = rest | words[count] >> 1 >> (31 - zeros);
        words[count] = kn_divide_wide(high, words[count] << zeros, divisor << zeros, &rest);
    }
    return rest >> zeros;
}

uint64_t kn_divide_long(uint64_t dividend, uint32_t divisor) {
    uint32_t words[] = {(uint32_t)dividend, (uint32_t)(dividend >> 32)};
    kn_words_divide(words, 2, divisor);
    return (uint64_t)words[1] << 32 | words[0];
}

double kn_float_from_long(int64_t integer) {
    return integer < 0 ? -kn_join_double(-(uint64_t)integer, 0, false)
                       : kn_join_double((uint64_t)integer, 0, false);
}

void kn_words_divide_long(uint32_t *words, uint32_t count, const uint32_t *divisor,
                          uint32_t length) {
    uint32_t leading = divisor[length - 1], unused;
    for (uint32_t i = count - length; i--;) {
        uint32_t top = words[i + length];
        /* The guess is never too small, and at most 2 too large. */
        uint32_t digit = top >= leading
                             ? UINT32_MAX
                             : kn_divide_wide(top, words[i + length - 1], leading, &unused);
        top -= kn_words_subtract_multiple(words + i, divisor, length, digit);
        for (; top; digit--)
            top += kn_words_add_multiple(words + i, divisor, length, 1);
        words[i + length] = digit;
    }
}

uint32_t kn_word_power(uint32_t base, int *exponent) {
    uint32_t power = 1, limit = UINT32_MAX / base;
    int reached = 0;
    for (; reached < *exponent && power <= limit; reached++)
        power *= base;
    *exponent = reached;
    return power;
}
