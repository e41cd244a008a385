/* BigInt arithmetic, and conversions to and from numbers. */
#ifndef KILN_NO_BIGINT
#include "bigint.h"

/* Any word of a BigInt, as if it went on for ever. Stale after an allocation. */
typedef struct {
    const uint32_t *words;
    uint32_t count, fill;
} BigView;

static BigView big_view(const JSContext *ctx, JSValue bigint) {
    return (BigView){kn_bigint_words(ctx, bigint), kn_count(ctx, bigint),
                     kn_bigint_fill(ctx, bigint)};
}

KN_INLINE uint32_t big_word(const BigView *view, uint32_t index) {
    return index < view->count ? view->words[index] : view->fill;
}

static bool big_is_zero(const JSContext *ctx, JSValue bigint) {
    return kn_count(ctx, bigint) == 1 && !kn_bigint_words(ctx, bigint)[0];
}

/* The absolute value, or twice the limit on bits if that is less. */
static uint32_t big_amount(const JSContext *ctx, JSValue bigint) {
    uint32_t word = kn_bigint_words(ctx, bigint)[0], most = 2 * KN_BIGINT_MAX_BITS;
    uint32_t amount = word >> 31 ? -word : word;
    return kn_count(ctx, bigint) > 1 || amount > most ? most : amount;
}

static void negate_words(uint32_t *words, uint32_t count) {
    bool carry = true;
    for (uint32_t i = 0; i < count; i++) {
        words[i] = ~words[i] + carry;
        carry = carry && !words[i];
    }
}

static JSValue throw_big_too_large(JSContext *ctx) {
    return JS_ThrowRangeError(ctx, "a BigInt can have at most %d bits", KN_BIGINT_MAX_BITS);
}

JSValue kn_bigint_start(JSContext *ctx, uint32_t count) {
    /* Callers may ask for a little more than their result needs. */
    if (count > KN_BIGINT_MAX_WORDS + KN_BIGINT_MAX_WORDS / 4)
        return throw_big_too_large(ctx);
    kn_charge(ctx, count / 4);
    JSValue bigint = kn_allocate(ctx, 4 + count * 4);
    if (bigint != JS_EXCEPTION) {
        KN_CELL(KnBytes, bigint)->header = KN_HEADER(KN_BIGINT, count);
        memset(kn_bigint_words(ctx, bigint), 0, count * 4);
    }
    return bigint;
}

JSValue kn_bigint_finish(JSContext *ctx, JSValue bigint, bool negate) {
    uint32_t *words = kn_bigint_words(ctx, bigint), count = kn_count(ctx, bigint);
    if (negate)
        negate_words(words, count);
    while (count > 1 && words[count - 1] == -(words[count - 2] >> 31))
        count--;
    KN_CELL(KnBytes, bigint)->header = KN_HEADER(KN_BIGINT, count);
    return count > KN_BIGINT_MAX_WORDS ? throw_big_too_large(ctx) : bigint;
}

/* A copy in `count` words, cut or extended, and not finished. */
static JSValue big_resize(JSContext *ctx, JSValue bigint, uint32_t count) {
    KN_KEEP(&bigint);
    JSValue copy = kn_bigint_start(ctx, count);
    if (copy == JS_EXCEPTION)
        return copy;
    BigView view = big_view(ctx, bigint);
    uint32_t *words = kn_bigint_words(ctx, copy);
    for (uint32_t i = 0; i < count; i++)
        words[i] = big_word(&view, i);
    return copy;
}

JSValue kn_bigint_magnitude(JSContext *ctx, JSValue bigint, uint32_t extra) {
    JSValue copy = big_resize(ctx, bigint, kn_count(ctx, bigint) + extra);
    if (copy != JS_EXCEPTION && kn_bigint_fill(ctx, copy))
        negate_words(kn_bigint_words(ctx, copy), kn_count(ctx, copy));
    return copy;
}

/* The operators that go word by word. */
static JSValue big_combine(JSContext *ctx, int opcode, JSValue left, JSValue right) {
    KN_KEEP(&left, &right);
    uint32_t left_count = kn_count(ctx, left), right_count = kn_count(ctx, right);
    uint32_t count = (left_count > right_count ? left_count : right_count) + 1;
    JSValue result = kn_bigint_start(ctx, count);
    if (result == JS_EXCEPTION)
        return result;
    BigView first = big_view(ctx, left), second = big_view(ctx, right);
    uint32_t *words = kn_bigint_words(ctx, result);
    uint32_t carry = opcode == KN_OP_SUB || opcode == KN_OP_INC || opcode == KN_OP_NEG;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = big_word(&first, i), other = big_word(&second, i), addend = 0;
        switch (opcode) {
        case KN_OP_ADD:
            addend = other;
            break;
        case KN_OP_SUB:
            addend = ~other;
            break;
        case KN_OP_DEC:
            addend = UINT32_MAX;
            break;
        case KN_OP_AND:
            word &= other;
            break;
        case KN_OP_OR:
            word |= other;
            break;
        case KN_OP_XOR:
            word ^= other;
            break;
        case KN_OP_NEG:
        case KN_OP_BIT_NOT:
            word = ~word;
            break;
        }
        uint64_t sum = (uint64_t)word + addend + carry;
        words[i] = (uint32_t)sum;
        carry = (uint32_t)(sum >> 32);
    }
    return kn_bigint_finish(ctx, result, false);
}

static JSValue big_multiply(JSContext *ctx, JSValue left, JSValue right) {
    KN_KEEP(&left, &right);
    JSValue result = kn_bigint_start(ctx, kn_count(ctx, left) + kn_count(ctx, right));
    if (result == JS_EXCEPTION)
        return result;
    bool swap = kn_count(ctx, left) < kn_count(ctx, right);
    BigView longer = big_view(ctx, swap ? right : left),
            shorter = big_view(ctx, swap ? left : right);
    uint32_t *words = kn_bigint_words(ctx, result);
    kn_charge(ctx, longer.count * shorter.count / 8);
    for (uint32_t i = 0; i < shorter.count; i++)
        words[i + longer.count] =
            kn_words_add_multiple(words + i, longer.words, longer.count, shorter.words[i]);
    /* Read as unsigned, a negative factor was too large by 2 to the power of its length. */
    if (longer.fill)
        kn_words_subtract_multiple(words + longer.count, shorter.words, shorter.count, 1);
    if (shorter.fill)
        kn_words_subtract_multiple(words + shorter.count, longer.words, longer.count, 1);
    return kn_bigint_finish(ctx, result, false);
}

static JSValue big_divide(JSContext *ctx, JSValue left, JSValue right, bool wants_remainder) {
    if (big_is_zero(ctx, right))
        return JS_ThrowRangeError(ctx, "Division by zero");
    bool negative = kn_bigint_fill(ctx, left) != (wants_remainder ? 0 : kn_bigint_fill(ctx, right));
    KN_KEEP(&left, &right);
    right = kn_bigint_magnitude(ctx, right, 0);
    if (right == JS_EXCEPTION)
        return right;
    uint32_t length = kn_words_used(kn_bigint_words(ctx, right), kn_count(ctx, right));
    if (kn_count(ctx, left) < length)
        return wants_remainder ? left : kn_bigint_start(ctx, 1);
    JSValue result = kn_bigint_magnitude(ctx, left, 1);
    if (result == JS_EXCEPTION)
        return result;

    uint32_t *words = kn_bigint_words(ctx, result), count = kn_count(ctx, result);
    uint32_t *divisor = kn_bigint_words(ctx, right);
    uint32_t shift = (uint32_t)__builtin_clz(divisor[length - 1]);
    kn_charge(ctx, (count - length) * (length + 4) / 4);
    kn_words_shift_left(divisor, length, shift);
    kn_words_shift_left(words, count, shift);
    kn_words_divide_long(words, count, divisor, length);
    uint32_t kept = wants_remainder ? length : count - length;
    if (wants_remainder) {
        words[length] = 0;
        for (uint32_t i = 0; i < length; i++)
            words[i] = words[i] >> shift | words[i + 1] << 1 << (31 - shift);
    } else {
        memmove(words, words + length, kept * 4);
    }
    memset(words + kept, 0, (count - kept) * 4);
    return kn_bigint_finish(ctx, result, negative);
}

static JSValue big_power(JSContext *ctx, JSValue base, JSValue exponent) {
    if (kn_bigint_fill(ctx, exponent))
        return JS_ThrowRangeError(ctx, "a BigInt's exponent must not be negative");
    /* Past the limit only 0, 1 and -1 have a result, and parity decides it. */
    uint32_t rest = big_amount(ctx, exponent) | (kn_bigint_words(ctx, exponent)[0] & 1);
    uint32_t count = kn_count(ctx, base), amount = big_amount(ctx, base);
    uint32_t least_bits = count > 1 ? count * 32 - 33 : 31 - (uint32_t)__builtin_clz(amount | 1);
    if ((uint64_t)least_bits * rest >= KN_BIGINT_MAX_BITS)
        return throw_big_too_large(ctx);
    JSValue result = JS_UNDEFINED;
    KN_KEEP(&base, &result);
    result = kn_bigint_from_bits(ctx, 1, false);
    for (; rest && result != JS_EXCEPTION; rest >>= 1) {
        if (rest & 1)
            result = big_multiply(ctx, result, base);
        if (rest > 1 && result != JS_EXCEPTION &&
            (base = big_multiply(ctx, base, base)) == JS_EXCEPTION)
            return base;
    }
    return result;
}

static JSValue big_shift(JSContext *ctx, JSValue bigint, uint32_t amount, bool leftward) {
    if (big_is_zero(ctx, bigint))
        return bigint;
    uint32_t count = kn_count(ctx, bigint), whole = amount / 32, bits = amount % 32;
    KN_KEEP(&bigint);
    JSValue result = leftward ? big_resize(ctx, bigint, count + whole + 1)
                              : kn_bigint_start(ctx, count > whole ? count - whole : 1);
    if (result == JS_EXCEPTION)
        return result;
    uint32_t *words = kn_bigint_words(ctx, result);
    count = kn_count(ctx, result);
    if (leftward) {
        kn_words_shift_left(words, count, amount);
    } else {
        BigView view = big_view(ctx, bigint);
        for (uint32_t i = 0; i < count; i++)
            words[i] = big_word(&view, whole + i) >> bits | big_word(&view, whole + i + 1)
                                                                << 1 << (31 - bits);
    }
    return kn_bigint_finish(ctx, result, false);
}

JSValue kn_bigint_operate(JSContext *ctx, int opcode, JSValue left, JSValue right) {
    switch (opcode) {
    case KN_OP_MUL:
        return big_multiply(ctx, left, right);
    case KN_OP_DIV:
    case KN_OP_MOD:
        return big_divide(ctx, left, right, opcode == KN_OP_MOD);
    case KN_OP_POW:
        return big_power(ctx, left, right);
    case KN_OP_SHL:
    case KN_OP_SAR:
        return big_shift(ctx, left, big_amount(ctx, right),
                         (opcode == KN_OP_SHL) == !kn_bigint_fill(ctx, right));
    case KN_OP_SHR:
        return JS_ThrowTypeError(ctx, "BigInts have no unsigned right shift, use >> instead");
    case KN_OP_NEG:
    case KN_OP_BIT_NOT:
    case KN_OP_INC:
    case KN_OP_DEC:
        return big_combine(ctx, opcode, left, left);
    default:
        return big_combine(ctx, opcode, left, right);
    }
}

JSValue kn_bigint_wrap(JSContext *ctx, JSValue bigint, uint32_t bits, bool is_signed) {
    if (bits >= kn_count(ctx, bigint) * 32 && (is_signed || !kn_bigint_fill(ctx, bigint)))
        return bigint;
    uint32_t last = bits / 32, mask = (1u << bits % 32) - 1;
    JSValue result = big_resize(ctx, bigint, last + 1);
    if (result == JS_EXCEPTION)
        return result;
    uint32_t *words = kn_bigint_words(ctx, result);
    bool negative = is_signed && bits && words[(bits - 1) / 32] >> (bits - 1) % 32 & 1;
    words[last] = negative ? words[last] | ~mask : words[last] & mask;
    return kn_bigint_finish(ctx, result, false);
}

/* Writes a finite number's whole part as KN_DOUBLE_WORDS signed words. */
static void whole_part_to_words(uint32_t *words, double number) {
    int exponent;
    uint64_t mantissa = kn_split_double(number, &exponent);
    if (exponent < 0)
        mantissa = exponent > -64 ? mantissa >> -exponent : 0;
    kn_words_set(words, KN_DOUBLE_WORDS, mantissa, exponent < 0 ? 0 : (uint32_t)exponent);
    if (kn_has_sign(number))
        negate_words(words, KN_DOUBLE_WORDS);
}

static int compare_views(const BigView *left, const BigView *right) {
    if (left->fill != right->fill)
        return left->fill ? -1 : 1;
    for (uint32_t i = left->count > right->count ? left->count : right->count; i--;)
        if (big_word(left, i) != big_word(right, i))
            return big_word(left, i) < big_word(right, i) ? -1 : 1;
    return 0;
}

int kn_bigint_compare(const JSContext *ctx, JSValue bigint, JSValue numeric) {
    BigView left = big_view(ctx, bigint);
    if (JS_IsInt(numeric)) {
        uint32_t word = (uint32_t)kn_int_value(numeric);
        return compare_views(&left, &(BigView){&word, 1, -(word >> 31)});
    }
    if (kn_is_bigint(ctx, numeric)) {
        BigView right = big_view(ctx, numeric);
        return compare_views(&left, &right);
    }
    double number = kn_double_value(ctx, numeric);
    int nearer_zero = kn_has_sign(number) ? 1 : -1;
    if (!kn_is_finite(number))
        return kn_is_not_a_number(number) ? 2 : nearer_zero;
    uint32_t words[KN_DOUBLE_WORDS];
    whole_part_to_words(words, number);
    BigView right = {words, KN_DOUBLE_WORDS, words[KN_DOUBLE_WORDS - 1]};
    int order = compare_views(&left, &right);
    return order || kn_is_whole(number) ? order : nearer_zero;
}

JSValue kn_bigint_from_double(JSContext *ctx, double whole) {
    if (kn_magnitude_bits(whole) < kn_double_bits(0x1p31))
        return kn_bigint_from_bits(ctx, (uint64_t)(int64_t)kn_wrap_int32(whole), true);
    JSValue result = kn_bigint_start(ctx, KN_DOUBLE_WORDS);
    if (result == JS_EXCEPTION)
        return result;
    whole_part_to_words(kn_bigint_words(ctx, result), whole);
    return kn_bigint_finish(ctx, result, false);
}

double kn_bigint_to_double(JSContext *ctx, JSValue bigint) {
    BigView view = big_view(ctx, bigint);
    double magnitude = __builtin_inf();
    if (view.count <= KN_DOUBLE_WORDS) {
        uint32_t words[KN_DOUBLE_WORDS];
        memcpy(words, view.words, view.count * 4);
        if (view.fill)
            negate_words(words, view.count);
        magnitude = kn_words_to_double(words, view.count, 0, false);
    }
    return view.fill ? -magnitude : magnitude;
}

JSValue kn_bigint_from_bits(JSContext *ctx, uint64_t bits, bool is_signed) {
    JSValue result = kn_bigint_start(ctx, is_signed ? 2 : 3);
    if (result == JS_EXCEPTION)
        return result;
    kn_bigint_words(ctx, result)[0] = (uint32_t)bits;
    kn_bigint_words(ctx, result)[1] = (uint32_t)(bits >> 32);
    return kn_bigint_finish(ctx, result, false);
}

uint64_t kn_bigint_bits(const JSContext *ctx, JSValue bigint) {
    BigView view = big_view(ctx, bigint);
    return (uint64_t)big_word(&view, 1) << 32 | view.words[0];
}
#endif
