/* What the files of String.prototype share with each other, with RegExp and with the tables. */
#ifndef KN_STRING_METHODS_H
#define KN_STRING_METHODS_H

#include "../engine/native.h"
#include "string_magic.h"

/* RequireObjectCoercible and ToString of `this`, in the manner of kn_string_argument. */
int kn_this_string_slow(JSContext *ctx, JSValue *this_val);
KN_INLINE int kn_this_string(JSContext *ctx, JSValue *this_val) {
    return KN_LIKELY(kn_is_string(ctx, *this_val)) ? 0 : kn_this_string_slow(ctx, this_val);
}

/* ToIntegerOrInfinity of an argument, clamped to [0, length]. */
KN_INLINE int kn_clamped_argument(JSContext *ctx, JSValue *argument, uint32_t length,
                                  uint32_t absent, uint32_t *position) {
    int32_t integer = kn_int_value(*argument);
    if (*argument == JS_UNDEFINED) {
        *position = absent;
        return 0;
    }
    if (KN_UNLIKELY(!JS_IsInt(*argument))) {
        int32_t converted;
        if (kn_integer_argument_slow(ctx, argument, &converted))
            return -1;
        integer = converted;
    }
    *position = integer < 0 ? 0 : (uint32_t)integer > length ? length : (uint32_t)integer;
    return 0;
}

/* Charges for a simple pass over text. */
KN_INLINE void kn_charge_units(JSContext *ctx, uint32_t count) {
    if (KN_UNLIKELY(count >= 64))
        kn_charge(ctx, count >> 4);
}

/* One match, for a replacement template. The two strings are kept by the caller. */
typedef struct KnSubstitution {
    const JSValue *subject, *replacement;
    uint32_t start, end;
    uint32_t group_count;
    /* Appends a group's text; group 0 is the match. NULL if there is only the match. */
    void (*append_group)(JSContext *ctx, KnBuilder *builder, const void *groups, uint32_t number);
    const void *groups;
} KnSubstitution;

/* GetSubstitution, but for $<name>, which can call a getter and so is the library's. */
void kn_append_substitution(JSContext *ctx, KnBuilder *builder, const KnSubstitution *match);

/* `form` is KN_FORM bits. Returns the string itself if it is plainly in that form. */
enum {
    KN_FORM_COMPOSED = 1,
    KN_FORM_COMPATIBLE = 2
};
JSValue kn_normalize(JSContext *ctx, JSValue string, uint32_t form);

#endif
