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

/* The unit at an index, or -1 unless that is a tagged integer within a string. */
KN_INLINE int32_t kn_string_unit_at(const JSContext *ctx, JSValue string, JSValue index) {
    if (KN_UNLIKELY(!JS_IsInt(index) || !kn_is_string(ctx, string)))
        return -1;
    KnText text = kn_text(ctx, string);
    return KN_LIKELY(index >> 1 < text.length) ? (int32_t)kn_text_at(text, index >> 1) : -1;
}

KN_INLINE int kn_string_position(JSContext *ctx, JSValue *argument, uint32_t length,
                                 uint32_t absent, uint32_t *position) {
    if (KN_LIKELY(JS_IsInt(*argument))) {
        int32_t relative = kn_int_value(*argument);
        uint32_t index = (uint32_t)relative + (relative < 0 ? length : 0);
        *position = index <= length ? index : relative < 0 ? 0 : length;
        return 0;
    }
    uint32_t converted = absent;
    if (*argument != JS_UNDEFINED &&
        kn_position_argument(ctx, argument, length, absent, &converted))
        return -1;
    *position = converted;
    return 0;
}

/* The general forms of fromCharCode, charCodeAt and charAt. */
JSValue kn_string_from_units(JSContext *ctx, int argc, JSValue *argv);
JSValue kn_code_at_slow(JSContext *ctx, JSValue *this_val, JSValue *argv);
JSValue kn_char_at_slow(JSContext *ctx, JSValue *this_val, JSValue *argv);

/* StringIndexOf. `from` may be just beyond the end. */
int32_t kn_search_string(JSContext *ctx, JSValue string, JSValue sought, uint32_t from);
/* The last match that starts at or before `from`, where `sought` must fit, or -1. */
int32_t kn_search_string_backwards(JSContext *ctx, JSValue string, JSValue sought, uint32_t from);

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
