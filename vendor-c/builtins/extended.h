/* Floating point with a 64-bit mantissa, for the steps of transcendental functions. Its range is so
 * wide that no step overflows, and infinity is only a very large number. There is no NaN. */
#ifndef KN_EXTENDED_H
#define KN_EXTENDED_H

#include "number.h"

/* mantissa / 2^64 * 2^exponent. The mantissa's top bit is set, except in zero. */
typedef struct {
    uint64_t mantissa;
    int exponent;
    bool negative;
} KnExtended;

/* The exponents of infinity and of zero. */
#define KN_EXTENDED_INFINITY (1 << 20)
#define KN_EXTENDED_ZERO (-(1 << 24))

/* Normalises. */
KnExtended kn_extended_make(uint64_t mantissa, int exponent, bool negative);
KnExtended kn_extended_from_double(double number);
KnExtended kn_extended_from_int(int integer);
double kn_extended_to_double(KnExtended x);
/* The nearest integer, of a number below 2^30. */
int kn_extended_round(KnExtended x);

KnExtended kn_extended_add(KnExtended left, KnExtended right);
KnExtended kn_extended_subtract(KnExtended left, KnExtended right);
KnExtended kn_extended_multiply(KnExtended left, KnExtended right);
KnExtended kn_extended_divide(KnExtended left, KnExtended right);
/* The square root of the magnitude. */
KnExtended kn_extended_root(KnExtended x);

/* x * 2^twos. */
KN_INLINE KnExtended kn_extended_scale(KnExtended x, int twos) {
    x.exponent += twos;
    return x;
}
/* Compares magnitudes. */
KN_INLINE bool kn_extended_below(KnExtended left, KnExtended right) {
    return left.exponent != right.exponent ? left.exponent < right.exponent
                                           : left.mantissa < right.mantissa;
}
KN_INLINE bool kn_extended_is_infinite(KnExtended x) {
    return x.exponent > KN_EXTENDED_INFINITY / 2;
}

KN_INLINE uint64_t kn_multiply_fractions(uint64_t left, uint64_t right) {
    uint32_t unused;
    return kn_multiply_wide(left, right, &unused);
}

#endif
