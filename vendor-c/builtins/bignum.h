/* Unsigned integers as runs of words, least significant first, and their link with doubles.
 * Printing, parsing and BigInt share these. Nothing here allocates. */
#ifndef KN_BIGNUM_H
#define KN_BIGNUM_H

#include "../engine/value.h"

#define KN_SIGN_BIT ((uint64_t)1 << 63)
#define KN_HIDDEN_BIT ((uint64_t)1 << 52)
#define KN_INFINITY_BITS ((uint64_t)0x7ff << 52)
/* Enough for any double as an integer or as a fraction's denominator, with two words to spare. */
#define KN_DOUBLE_WORDS 36

KN_INLINE uint64_t kn_magnitude_bits(double number) {
    return kn_double_bits(number) & ~KN_SIGN_BIT;
}
KN_INLINE bool kn_has_sign(double number) {
    return kn_double_bits(number) >> 63;
}
KN_INLINE bool kn_is_finite(double number) {
    return kn_magnitude_bits(number) < KN_INFINITY_BITS;
}
KN_INLINE bool kn_is_not_a_number(double number) {
    return kn_magnitude_bits(number) > KN_INFINITY_BITS;
}

/* A finite double's magnitude is the result times 2^exponent. */
KN_INLINE uint64_t kn_split_double(double number, int *exponent) {
    uint64_t bits = kn_magnitude_bits(number);
    int biased = (int)(bits >> 52);
    *exponent = biased ? biased - 1075 : -1074;
    return biased ? (bits & (KN_HIDDEN_BIT - 1)) | KN_HIDDEN_BIT : bits;
}
/* The double nearest to mantissa * 2^exponent. If `inexact`, the true value is a little more, and
 * the mantissa has at least 55 bits. */
double kn_join_double(uint64_t mantissa, int exponent, bool inexact);
/* The same for a mantissa of any length. */
double kn_words_to_double(const uint32_t *words, uint32_t count, int exponent, bool inexact);
/* Finite, and without a fraction. */
bool kn_is_whole(double number);

/* The top 64 bits of a product, and the next 32. */
KN_INLINE uint64_t kn_multiply_wide(uint64_t left, uint64_t right, uint32_t *next) {
    uint32_t left_high = (uint32_t)(left >> 32), right_high = (uint32_t)(right >> 32);
    uint64_t lowest = (uint64_t)(uint32_t)left * (uint32_t)right;
    uint64_t first = (uint64_t)left_high * (uint32_t)right + (lowest >> 32);
    uint64_t second = (uint64_t)(uint32_t)left * right_high + (uint32_t)first;
    *next = (uint32_t)second;
    return (uint64_t)left_high * right_high + (first >> 32) + (second >> 32);
}
/* Divides two words by one whose top bit is set and which is above `high`. */
uint32_t kn_divide_wide(uint32_t high, uint32_t low, uint32_t divisor, uint32_t *remainder);

/* words = value * 2^shift, cut to `count` words, which is at least 2. */
void kn_words_set(uint32_t *words, uint32_t count, uint64_t value, uint32_t shift);
/* The count without leading zero words. */
uint32_t kn_words_used(const uint32_t *words, uint32_t count);
int kn_words_compare(const uint32_t *left, const uint32_t *right, uint32_t count);
/* Bits that leave the top are lost. */
void kn_words_shift_left(uint32_t *words, uint32_t count, uint32_t shift);
/* words = words * factor + addend. These three return the carry or the borrow. */
uint32_t kn_words_scale(uint32_t *words, uint32_t count, uint32_t factor, uint32_t addend);
uint32_t kn_words_add_multiple(uint32_t *words, const uint32_t *other, uint32_t count,
                               uint32_t factor);
uint32_t kn_words_subtract_multiple(uint32_t *words, const uint32_t *other, uint32_t count,
                                    uint32_t factor);
/* Returns the remainder. */
uint32_t kn_words_divide(uint32_t *words, uint32_t count, uint32_t divisor);
/* Long division by a divisor whose top bit is set and whose top word is above the dividend's. The
 * remainder replaces the first `length` words, and the quotient the others. */
void kn_words_divide_long(uint32_t *words, uint32_t count, const uint32_t *divisor,
                          uint32_t length);

/* The largest power of `base` that fits a word and whose exponent is at most *exponent, which it
 * replaces with that power's. */
uint32_t kn_word_power(uint32_t base, int *exponent);

#endif
