/* What the BigInt files share. cells.h has the representation; zero has one word. */
#ifndef KN_BIGINT_H
#define KN_BIGINT_H

#include "number.h"

/* With the sign. Multiplying, dividing and printing are quadratic and cannot be preempted, so this
 * also bounds how long one of them takes. */
#define KN_BIGINT_MAX_BITS 131072
#define KN_BIGINT_MAX_WORDS (KN_BIGINT_MAX_BITS / 32)

KN_INLINE uint32_t *kn_bigint_words(const JSContext *ctx, JSValue bigint) {
    return KN_CELL(KnBytes, bigint)->words;
}
/* The word that continues it: all ones if it is negative, or else 0. */
KN_INLINE uint32_t kn_bigint_fill(const JSContext *ctx, JSValue bigint) {
    return -(kn_bigint_words(ctx, bigint)[kn_count(ctx, bigint) - 1] >> 31);
}

/* `count` zero words, for kn_bigint_finish once they are written. */
JSValue kn_bigint_start(JSContext *ctx, uint32_t count);
/* Negates it if asked, drops the words that it does not need, and checks the limit. */
JSValue kn_bigint_finish(JSContext *ctx, JSValue bigint, bool negate);
/* A scratch copy of its absolute value as unsigned words, with `extra` zero words on top. */
JSValue kn_bigint_magnitude(JSContext *ctx, JSValue bigint, uint32_t extra);
JSValue kn_bigint_from_double(JSContext *ctx, double whole);
/* The low `bits` bits, as BigInt.asIntN or asUintN. */
JSValue kn_bigint_wrap(JSContext *ctx, JSValue bigint, uint32_t bits, bool is_signed);

#endif
