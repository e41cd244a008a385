/* toLowerCase, toUpperCase and localeCompare. */
#include "string_methods.h"
#include "unicode.h"

#define CASE_CAPITAL_SIGMA 0x3a3
#define CASE_FINAL_SIGMA 0x3c2

/* Whether a cased letter comes next in one direction, past what casing ignores. */
static bool case_letter_adjoins(const KnText *text, uint32_t index, bool after) {
    while (index != (after ? text->length : 0)) {
        uint32_t code_point =
            after ? kn_next_code_point(text, &index) : kn_previous_code_point(text, &index);
        uint32_t properties = kn_case_properties(code_point);
        if (!(properties & KN_CASE_IGNORABLE))
            return properties & KN_CASED;
    }
    return false;
}

static KN_NOINLINE JSValue case_convert_unicode(JSContext *ctx, const JSValue *string, bool upper) {
    KnText text = kn_text(ctx, *string);
    uint32_t first_letter = upper ? 'a' : 'A';
    KN_BUILDER(builder);
    kn_builder_reserve(ctx, &builder, text.length, false);
    for (uint32_t index = 0; index < text.length;) {
        text = kn_text(ctx, *string);
        uint32_t code_point = kn_next_code_point(&text, &index);
        uint32_t mapped[KN_MAX_CASE_EXPANSION], count = 1;
        if (code_point < 0x80)
            mapped[0] = code_point - first_letter < 26 ? code_point ^ 0x20 : code_point;
        else if (code_point == CASE_CAPITAL_SIGMA && !upper &&
                 case_letter_adjoins(&text, index - 1, false) &&
                 !case_letter_adjoins(&text, index, true))
            mapped[0] = CASE_FINAL_SIGMA;
        else
            count = kn_map_case(code_point, upper, mapped);
        for (uint32_t i = 0; i < count; i++)
            kn_append_code_point(ctx, &builder, mapped[i]);
    }
    kn_charge(ctx, text.length);
    return kn_builder_finish(ctx, &builder);
}

KN_NATIVE_MAGIC(js_string_convert_case) {
    if (kn_this_string(ctx, this_val))
        return JS_EXCEPTION;
    KnText text = kn_text(ctx, *this_val);
    bool upper = magic == KN_CASE_UPPER;
    if (text.wide)
        return case_convert_unicode(ctx, this_val, upper);
    kn_charge_units(ctx, text.length);
    uint32_t first_letter = upper ? 'a' : 'A';
    const uint8_t *at = text.bytes, *end = at + text.length;
    while (at != end && *at - first_letter >= 26 && *at < 0x80)
        at++;
    if (at == end)
        return *this_val;
    if (text.length == 1 && *at < 0x80)
        return kn_latin1_character(ctx, *at ^ 0x20);

    JSValue result = kn_new_flat_string(ctx, text.length, false);
    if (JS_IsException(result))
        return result;
    uint8_t *target = kn_flat_bytes(ctx, result);
    at = kn_text(ctx, *this_val).bytes;
    end = at + text.length;
    do {
        uint32_t byte = *at++;
        if (byte - first_letter < 26)
            byte ^= 0x20;
        else if (KN_UNLIKELY(byte >= 0x80))
            return case_convert_unicode(ctx, this_val, upper);
        *target++ = (uint8_t)byte;
    } while (at != end);
    return result;
}

/* ---- Collation ----
 *
 * A small likeness of Unicode's default order, on decomposed text: letters decide first, whatever
 * their case; then accents; then case, with lower case in front. */

typedef enum {
    COLLATE_LETTERS,
    COLLATE_ACCENTS,
    COLLATE_CASE
} CollateLevel;

/* Returns 0 for what the level ignores. */
static uint32_t collate_weight(uint32_t code_point, CollateLevel level) {
    static const char signs[] = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    uint32_t lower[KN_MAX_CASE_EXPANSION] = {code_point - 'A' < 26 ? code_point | 0x20
                                                                   : code_point};
#ifndef KILN_NO_UNICODE
    if (code_point >= 0x80) {
        if (kn_combining_class(code_point))
            return level == COLLATE_ACCENTS ? code_point : 0;
        kn_map_case(code_point, false, lower);
    }
#endif
    if (level != COLLATE_LETTERS)
        return level == COLLATE_CASE && lower[0] != code_point ? 2 : 1;
    const char *sign = NULL;
    if (code_point < 0x80 && lower[0] - 'a' >= 26)
        sign = memchr(signs, (int)code_point, sizeof signs - 1);
    return sign ? (uint32_t)(sign - signs) + 1 : lower[0] + (uint32_t)sizeof signs;
}

/* Returns 0 at the end. */
static uint32_t collate_next(const KnText *text, uint32_t *index, CollateLevel level) {
    uint32_t weight = 0;
    while (weight == 0 && *index < text->length)
        weight = collate_weight(kn_next_code_point(text, index), level);
    return weight;
}

KN_NATIVE(js_string_locale_compare) {
    if (kn_this_string(ctx, this_val) || kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    JSValue *strings[] = {this_val, &argv[0]};
    for (int i = 0; i < 2; i++) {
        JSValue decomposed = kn_normalize(ctx, *strings[i], 0);
        if (JS_IsException(decomposed))
            return decomposed;
        *strings[i] = decomposed;
    }
    KnText left = kn_text(ctx, *this_val), right = kn_text(ctx, argv[0]);
    for (CollateLevel level = COLLATE_LETTERS; level <= COLLATE_CASE; level++) {
        uint32_t left_index = 0, right_index = 0, left_weight, right_weight;
        do {
            left_weight = collate_next(&left, &left_index, level);
            right_weight = collate_next(&right, &right_index, level);
        } while (left_weight == right_weight && left_weight != 0);
        kn_charge(ctx, left_index);
        if (left_weight != right_weight)
            return kn_int(left_weight < right_weight ? -1 : 1);
    }
    int order = kn_compare_strings(ctx, *this_val, argv[0]);
    return kn_int((order > 0) - (order < 0));
}
