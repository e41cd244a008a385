#include "extended.h"

KnExtended kn_extended_make(uint64_t mantissa, int exponent, bool negative) {
    if (!mantissa)
        return (KnExtended){0, KN_EXTENDED_ZERO, negative};
    int zeros = __builtin_clzll(mantissa);
    return (KnExtended){mantissa << zeros, exponent - zeros, negative};
}

KnExtended kn_extended_from_double(double number) {
    int exponent;
    uint64_t mantissa = kn_split_double(number, &exponent);
    if (mantissa < KN_HIDDEN_BIT)
        return kn_extended_make(mantissa, exponent + 64, kn_has_sign(number));
    return (KnExtended){mantissa << 11, kn_is_finite(number) ? exponent + 53 : KN_EXTENDED_INFINITY,
                        kn_has_sign(number)};
}

KnExtended kn_extended_from_int(int integer) {
    return kn_extended_make((uint64_t)(integer < 0 ? -integer : integer) << 32, 32, integer < 0);
}

double kn_extended_to_double(KnExtended x) {
    double magnitude = kn_join_double(x.mantissa, x.exponent - 64, false);
    return x.negative ? -magnitude : magnitude;
}

int kn_extended_round(KnExtended x) {
    if (x.exponent < 0)
        return 0;
    int magnitude = (int)(((uint32_t)(x.mantissa >> 32) >> (31 - x.exponent)) + 1) / 2;
    return x.negative ? -magnitude : magnitude;
}

KnExtended kn_extended_add(KnExtended left, KnExtended right) {
    bool swap = kn_extended_below(left, right);
    const KnExtended *larger = swap ? &right : &left, *smaller = swap ? &left : &right;
    int exponent = larger->exponent, distance = exponent - smaller->exponent;
    uint64_t addend = smaller->mantissa, sum;
    if (distance)
        addend =
            distance > 64 ? 0 : ((addend >> (distance - 1)) >> 1) + (addend >> (distance - 1) & 1);
    if (left.negative == right.negative) {
        sum = larger->mantissa + addend;
        if (sum < addend) {
            sum = KN_SIGN_BIT | sum >> 1;
            exponent++;
        }
    } else {
        sum = larger->mantissa - addend;
        if (sum < KN_SIGN_BIT)
            return kn_extended_make(sum, exponent, sum && larger->negative);
    }
    return (KnExtended){sum, exponent, larger->negative};
}

KnExtended kn_extended_subtract(KnExtended left, KnExtended right) {
    right.negative = !right.negative;
    return kn_extended_add(left, right);
}

KnExtended kn_extended_multiply(KnExtended left, KnExtended right) {
    uint32_t next;
    uint64_t product = kn_multiply_wide(left.mantissa, right.mantissa, &next);
    int exponent = left.exponent + right.exponent;
    if (product < KN_SIGN_BIT) {
        exponent = product ? exponent - 1 : KN_EXTENDED_ZERO;
        product = product << 1 | next >> 31;
        next <<= 1;
    }
    if (next >> 31 && product != UINT64_MAX)
        product++;
    return (KnExtended){product, exponent, left.negative != right.negative};
}

KnExtended kn_extended_divide(KnExtended left, KnExtended right) {
    bool negative = left.negative != right.negative;
    if (!right.mantissa)
        return (KnExtended){KN_SIGN_BIT, KN_EXTENDED_INFINITY, negative};
    /* Halving a dividend that is not the smaller keeps the quotient within 64 bits. */
    uint32_t halved = left.mantissa >= right.mantissa;
    uint64_t dividend = left.mantissa >> halved;
    uint32_t words[] = {0, ((uint32_t)left.mantissa & halved) << 31, (uint32_t)dividend,
                        (uint32_t)(dividend >> 32)};
    const uint32_t divisor[] = {(uint32_t)right.mantissa, (uint32_t)(right.mantissa >> 32)};
    kn_words_divide_long(words, 4, divisor, 2);
    return (KnExtended){(uint64_t)words[3] << 32 | words[2],
                        dividend ? left.exponent - right.exponent + (int)halved : KN_EXTENDED_ZERO,
                        negative};
}

/* One Newton step from a double's root. */
KnExtended kn_extended_root(KnExtended x) {
    x.negative = false;
    if (!x.mantissa)
        return x;
    int twos = x.exponent / 2;
    double reduced = kn_extended_to_double(kn_extended_scale(x, -2 * twos));
    KnExtended guess = kn_extended_scale(kn_extended_from_double(kn_float_sqrt(reduced)), twos);
    return kn_extended_scale(kn_extended_add(guess, kn_extended_divide(x, guess)), -1);
}
