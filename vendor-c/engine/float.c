/* Double arithmetic in 32-bit integers. It needs none of the compiler's routines. */
#include "../builtins/bignum.h"

#if KN_SOFT_FLOAT

/* The parts of a double's high word. */
#define FLOAT_SIGN 0x80000000u
#define FLOAT_HIDDEN 0x100000u
#define FLOAT_INFINITY 0x7ff00000u

KN_INLINE uint32_t float_high(double number) {
    return (uint32_t)(kn_double_bits(number) >> 32);
}
KN_INLINE uint32_t float_low(double number) {
    return (uint32_t)kn_double_bits(number);
}
KN_INLINE uint64_t float_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}
KN_INLINE double float_from_words(uint32_t high, uint32_t low) {
    return kn_double_from_bits(float_pair(high, low));
}
KN_INLINE uint32_t float_exponent(uint32_t high) {
    return high << 1 >> 21;
}
/* The top 21 bits of a normal number's mantissa, and the top 32. */
KN_INLINE uint32_t float_mantissa_high(uint32_t high) {
    return high << 12 >> 12 | FLOAT_HIDDEN;
}
KN_INLINE uint32_t float_mantissa_top(uint32_t high, uint32_t low) {
    return high << 11 | low >> 21 | FLOAT_SIGN;
}
KN_INLINE uint32_t float_multiply_high(uint32_t left, uint32_t right) {
    return (uint32_t)((uint64_t)left * right >> 32);
}

/* `guard` continues the low word. Its last bit must be set if any later one would be. */
KN_INLINE double float_rounded(uint32_t high, uint32_t low, uint32_t guard) {
    if ((guard | (low & 1)) > FLOAT_SIGN && KN_UNLIKELY(!++low))
        high++;
    return float_from_words(high, low);
}

/* Shifts a non-zero word until its top bit is set, and returns by how much. */
KN_INLINE uint32_t float_normalise(uint32_t *word) {
    uint32_t shift = 0;
#pragma GCC unroll 5
    for (uint32_t step = 16; step; step /= 2) {
        if (!(*word >> (32 - step))) {
            *word <<= step;
            shift += step;
        }
    }
    return shift;
}

double kn_float_from_int(int32_t integer) {
    uint32_t magnitude = (uint32_t)integer, exponent = 1023 + 31 - 1;
    if (integer <= 0) {
        if (!integer)
            return 0;
        magnitude = -magnitude;
        exponent += FLOAT_SIGN >> 20;
    }
    exponent -= float_normalise(&magnitude);
    /* Here and below, the mantissa's hidden bit adds one to the exponent. */
    return float_from_words((exponent << 20) + (magnitude >> 11), magnitude << 21);
}

/* ---- Any operands, slowly ---- */

static double float_signed(double magnitude, bool negative) {
    return negative ? -magnitude : magnitude;
}

/* `larger` is no nearer to zero than `smaller`, so it is a NaN if either is. */
static KN_COLD double float_add_rare(double larger, double smaller) {
    uint64_t difference = kn_double_bits(larger) ^ kn_double_bits(smaller);
    if (difference == KN_SIGN_BIT)
        return kn_is_finite(larger) ? 0 : __builtin_nan("");
    if (!kn_is_finite(larger) || !kn_magnitude_bits(smaller))
        return larger;
    int exponent, other_exponent;
    uint64_t sum = kn_split_double(larger, &exponent) << 10;
    uint64_t other = kn_split_double(smaller, &other_exponent) << 10;
    if (exponent - other_exponent > 63)
        return larger;
    for (; other_exponent < exponent; other_exponent++)
        other = other >> 1 | (other & 1);
    sum += difference >> 63 ? -other : other;
    return float_signed(kn_join_double(sum, exponent - 10, false), kn_has_sign(larger));
}

/* kn_split_double with the hidden bit set even in a subnormal. The number is not zero. */
static uint64_t float_split_normal(double number, int *exponent) {
    uint64_t mantissa = kn_split_double(number, exponent);
    for (; mantissa < KN_HIDDEN_BIT; --*exponent)
        mantissa <<= 1;
    return mantissa;
}

static KN_COLD double float_scale_finite(double left, double right, bool divides) {
    int exponent, other_exponent;
    uint64_t rest = float_split_normal(left, &exponent), result = 0;
    uint64_t other = float_split_normal(right, &other_exponent);
    if (!divides) {
        uint32_t unused;
        result = kn_multiply_wide(rest << 11, other << 11, &unused);
        return kn_join_double(result, exponent + other_exponent + 42, rest * other << 22 != 0);
    }
    for (int i = 0; i < 57; i++, rest <<= 1) {
        result = result << 1 | (rest >= other);
        if (rest >= other)
            rest -= other;
    }
    return kn_join_double(result, exponent - other_exponent - 56, rest != 0);
}

/* A product or a quotient. Zeros, which are not so rare, come here too. */
static KN_NOINLINE double float_scale_rare(double left, double right, bool divides) {
    bool right_zero = !kn_magnitude_bits(right), right_finite = kn_is_finite(right);
    bool vanishes = !kn_magnitude_bits(left) || (divides ? !right_finite : right_zero);
    bool explodes = !kn_is_finite(left) || (divides ? right_zero : !right_finite);
    if ((vanishes && explodes) || kn_is_not_a_number(left) || kn_is_not_a_number(right))
        return __builtin_nan("");
    double magnitude = vanishes   ? 0
                       : explodes ? __builtin_inf()
                                  : float_scale_finite(left, right, divides);
    return float_signed(magnitude, kn_has_sign(left) != kn_has_sign(right));
}

/* ---- Normal operands with a normal result ---- */

/* Finishes a subtraction that cancelled two or more bits, and so was exact. `head` is the sign and
 * the exponent that the mantissa would have if its hidden bit were set, less one. */
KN_INLINE double float_after_cancelling(uint32_t head, uint32_t high, uint32_t low) {
    while (!high) {
        if (!low)
            return 0;
        high = low >> 11;
        low <<= 21;
        head -= 21 << 20;
    }
    if (high < FLOAT_HIDDEN) {
        uint32_t top = high, shift = float_normalise(&top) - 11;
        high = top >> 11 | low >> (32 - shift);
        low <<= shift;
        head -= shift << 20;
    }
    return float_from_words(head + high, low);
}

/* `larger` is no nearer to zero than `smaller`. */
KN_INLINE double float_add_ordered(double larger, double smaller) {
    uint32_t packed = float_high(larger), low = float_low(larger);
    uint32_t exponent = float_exponent(packed);
    if (KN_UNLIKELY(exponent - 64 >= 2046 - 64))
        return float_add_rare(larger, smaller);
    uint32_t distance = exponent - float_exponent(float_high(smaller));
    uint32_t other_high = float_mantissa_high(float_high(smaller)), other_low = float_low(smaller);
    uint32_t guard = 0;
    if (KN_UNLIKELY(distance > 31)) {
        if (distance > 54)
            return larger;
        uint64_t shifted = float_pair(other_high, other_low) >> (distance - 32);
        guard = (uint32_t)shifted | (other_low << 1 << (63 - distance) != 0);
        other_low = (uint32_t)(shifted >> 32);
        other_high = 0;
    } else if (distance) {
        uint32_t back = -distance & 31;
        guard = other_low << back;
        other_low = other_low >> distance | other_high << back;
        other_high >>= distance;
    }

    /* The sum is made in the packed form, which is right as long as the exponent stays. */
    uint32_t head = packed >> 20 << 20, high;
    if ((int32_t)(packed ^ float_high(smaller)) >= 0) {
        low += other_low;
        high = packed + other_high + (low < other_low);
        if (high - head >= FLOAT_HIDDEN) {
            high += FLOAT_HIDDEN - head;
            guard = low << 31 | (guard != 0);
            low = low >> 1 | high << 31;
            high = head + (high >> 1);
        }
        return float_rounded(high, low, guard);
    }
    uint64_t difference = float_pair(packed, low) - float_pair(other_high, other_low);
    high = (uint32_t)(difference >> 32);
    low = (uint32_t)difference;
    if (guard) {
        guard = -guard;
        high -= !low--;
    }
    if (high - head >= FLOAT_HIDDEN) {
        high = (high + FLOAT_HIDDEN - head) << 1 | low >> 31;
        low = low << 1 | guard >> 31;
        guard <<= 1;
        head -= 2 * FLOAT_HIDDEN;
        if (high < FLOAT_HIDDEN)
            return float_after_cancelling(head, high, low);
        high += head;
    }
    return float_rounded(high, low, guard);
}

double kn_float_add(double left, double right) {
    uint32_t left_size = float_high(left) << 1, right_size = float_high(right) << 1;
    if (left_size < right_size || (left_size == right_size && float_low(left) < float_low(right))) {
        double larger = right;
        right = left;
        left = larger;
    }
    return float_add_ordered(left, right);
}

/* Within 2^510 of 1 either way, so that a product or a quotient of two is normal. */
KN_INLINE bool float_is_moderate(uint32_t high) {
    return float_exponent(high) - 513 <= 1020;
}

double kn_float_mul(double left, double right) {
    uint32_t left_high = float_high(left), right_high = float_high(right);
    if (KN_UNLIKELY(!float_is_moderate(left_high) || !float_is_moderate(right_high)))
        return float_scale_rare(left, right, false);
    /* The exponents add, and so do the signs, of which the carry is lost. */
    uint32_t head = ((left_high >> 20) + (right_high >> 20) - 1023) << 20;

    /* 64 bits times 53 leave the result's 52 or 53 in the top two words. */
    uint32_t top = float_mantissa_top(left_high, float_low(left)), rest = float_low(left) << 11;
    uint32_t other_high = float_mantissa_high(right_high), other_low = float_low(right);
    uint64_t upper = (uint64_t)top * other_high;
    uint64_t middle = (uint64_t)rest * other_high;
    uint32_t guard = (uint32_t)middle, carry = (uint32_t)(middle >> 32);
    uint32_t high = (uint32_t)(upper >> 32), low = (uint32_t)upper;
    /* Integers and short binary fractions have no low word. */
    if (other_low) {
        uint64_t lowest = (uint64_t)rest * other_low;
        uint64_t cross = (uint64_t)top * other_low + (uint32_t)(lowest >> 32);
        guard += (uint32_t)cross;
        carry += guard < (uint32_t)cross;
        guard |= (uint32_t)lowest != 0;
        low += (uint32_t)(cross >> 32);
        high += low < (uint32_t)(cross >> 32);
    }
    low += carry;
    high += low < carry;
    if (high < FLOAT_HIDDEN) {
        high = (high << 1 | low >> 31) - FLOAT_HIDDEN;
        low = low << 1 | guard >> 31;
        guard <<= 1;
    }
    return float_rounded(head + high, low, guard);
}

double kn_float_div(double left, double right) {
    uint32_t left_high = float_high(left), right_high = float_high(right);
    if (KN_UNLIKELY(!float_is_moderate(left_high) || !float_is_moderate(right_high)))
        return float_scale_rare(left, right, true);
    uint32_t head = ((left_high >> 20) - (right_high >> 20) + 1022) << 20;
    uint32_t top = float_mantissa_top(right_high, float_low(right));
    if (top == FLOAT_SIGN && !float_low(right))
        return float_from_words(head + float_mantissa_high(left_high), float_low(left));

    uint64_t rest = float_pair(float_mantissa_high(left_high), float_low(left));
    uint64_t divisor = float_pair(float_mantissa_high(right_high), float_low(right));
    uint32_t rest_top = float_mantissa_top(left_high, float_low(left));
    if (rest >= divisor) {
        rest_top >>= 1;
    } else {
        rest <<= 1;
        head -= FLOAT_HIDDEN;
    }
    /* 2^84 / divisor, a little short: a 16-bit quotient, then one Newton step to 28 bits. */
    uint32_t reciprocal = UINT32_MAX / ((top >> 16) + 1) << 15;
    reciprocal += float_multiply_high(reciprocal, ~float_multiply_high(reciprocal, top) << 1) - 2;
    /* Two digits of 27 bits. Neither guess is too large, so what is left is never negative, and it
     * is small enough that products may wrap. */
    uint32_t first = float_multiply_high(rest_top, reciprocal) >> 4;
    rest = (rest << 26) - first * divisor;
    uint32_t second = float_multiply_high((uint32_t)(rest >> 22), reciprocal) >> 3;
    rest = (rest << 27) - second * divisor;
    for (; KN_UNLIKELY(rest >= divisor); rest -= divisor)
        second++;
    /* The last bit rounds. A quotient is never exactly halfway. */
    second = (second + 1) >> 1;
    uint32_t low = (first << 26) + second;
    return float_from_words(head + (first >> 6) + (low < second), low);
}

/* The root grows from 16 bits to 27 and 54. Each step divides what is left by twice the root so
 * far, which is never too little, and then corrects downwards. */
double kn_float_sqrt(double number) {
    uint32_t packed = float_high(number);
    if (KN_UNLIKELY(packed - FLOAT_HIDDEN >= FLOAT_INFINITY - FLOAT_HIDDEN)) {
        if (!(packed << 1 | float_low(number)) ||
            kn_double_bits(number) == float_pair(FLOAT_INFINITY, 0))
            return number;
        if (packed >= FLOAT_INFINITY)
            return __builtin_nan("");
        return kn_float_mul(kn_float_sqrt(kn_float_mul(number, 0x1p54)), 0x1p-27);
    }
    uint64_t square = float_pair(float_mantissa_high(packed), float_low(number));
    if (!(packed & FLOAT_HIDDEN))
        square <<= 1;
    uint32_t top = (uint32_t)(square >> 22), root = (top >> 17) + 0x8000;
    for (int i = 0; i < 3; i++)
        root = (root + top / root) / 2;
    while ((uint64_t)root * root > top)
        root--;

    uint32_t rest = (top - root * root) << 11 | ((uint32_t)square >> 11 & 0x7ff);
    root = (root << 11) + rest / (2 * root);
    while ((int32_t)(rest = (uint32_t)square - root * root) < 0)
        root--;
    /* rest * 2^26 / root, in two guesses that together fall short by at most 2. */
    uint32_t digits = 0;
    for (int i = 0; i < 2; i++) {
        uint32_t part = (rest << 3) / ((root >> 10) + 1);
        digits = (digits << 13) + part;
        rest = (rest << 13) - part * root;
    }
    uint64_t result = ((uint64_t)root << 27) + digits + 2;
    while ((int64_t)((square << 54) - result * result) < 0)
        result--;
    uint32_t head = ((packed >> 20) + 1021) / 2 << 20;
    return kn_double_from_bits(float_pair(head, 0) + (result + 1) / 2);
}

/* Finite doubles of one sign are ordered as their bits are, or in reverse. */
KN_INLINE bool float_below(double left, double right, bool or_equal) {
    uint32_t left_high = float_high(left), right_high = float_high(right);
    if (KN_LIKELY(left_high < FLOAT_INFINITY && right_high < FLOAT_INFINITY)) {
        if (left_high != right_high)
            return left_high < right_high;
        return or_equal ? float_low(left) <= float_low(right) : float_low(left) < float_low(right);
    }
    uint64_t left_size = float_pair(left_high & ~FLOAT_SIGN, float_low(left));
    uint64_t right_size = float_pair(right_high & ~FLOAT_SIGN, float_low(right));
    if (left_size > float_pair(FLOAT_INFINITY, 0) || right_size > float_pair(FLOAT_INFINITY, 0))
        return false;
    if ((left_high ^ right_high) & FLOAT_SIGN)
        return left_size | right_size ? left_high >> 31 : or_equal;
    return left_size == right_size ? or_equal : (left_size < right_size) != left_high >> 31;
}

bool kn_float_less(double left, double right) {
    return float_below(left, right, false);
}

bool kn_float_at_most(double left, double right) {
    return float_below(left, right, true);
}

#endif
