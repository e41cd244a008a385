/* split and replace, with a string as the pattern, and the templates of all replacements. */
#include "regexp.h"

/* The ends of this many parts are found first, so that a short result has its exact size. */
#define SEARCH_SPLIT_BATCH 16

/* Splits `this` at the string argv[0], into at most `limit` parts, which is not 0. */
static JSValue search_split(JSContext *ctx, JSValue *this_val, JSValue *argv, uint32_t limit) {
    uint32_t length = kn_string_length(ctx, *this_val), gap = kn_string_length(ctx, argv[0]);
    if (gap == 0 && limit > length)
        limit = length;
    JSValue array = JS_UNDEFINED;
    KN_KEEP(&array);
    uint32_t start = 0, count = 0;
    do {
        uint32_t ends[SEARCH_SPLIT_BATCH], found = 0;
        for (uint32_t from = start; found < SEARCH_SPLIT_BATCH && count + found < limit;) {
            int32_t end = gap ? kn_search_string(ctx, *this_val, argv[0], from) : (int32_t)from + 1;
            if (end < 0) {
                end = (int32_t)length;
                limit = count + found + 1;
            }
            ends[found++] = (uint32_t)end;
            from = (uint32_t)end + gap;
        }
        if (count == 0) {
            array = kn_new_array(ctx, gap ? found : limit);
            if (JS_IsException(array))
                return array;
        } else if (count + found > kn_count(ctx, KN_CELL(KnArray, array)->elements) &&
                   kn_array_reserve(ctx, array, count + count / 2 + found)) {
            return JS_EXCEPTION;
        }
        for (uint32_t i = 0; i < found; i++) {
            JSValue part = kn_substring(ctx, *this_val, start, ends[i]);
            if (JS_IsException(part))
                return part;
            kn_array_items(ctx, array)[count++] = part;
            KN_CELL(KnArray, array)->length = kn_int((int32_t)count);
            start = ends[i] + gap;
        }
        kn_charge(ctx, found);
    } while (count < limit);
    return array;
}

/* The steps of split after the look-up of Symbol.split. */
KN_NATIVE(js_string_split_text) {
    int32_t limit = -1;
    if (kn_this_string(ctx, this_val) ||
        (argv[1] != JS_UNDEFINED && kn_int32_argument(ctx, &argv[1], &limit)))
        return JS_EXCEPTION;
    if (argv[0] == JS_UNDEFINED)
        return kn_new_array_from(ctx, this_val, limit != 0);
    if (kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    return limit == 0 ? kn_new_array(ctx, 0) : search_split(ctx, this_val, argv, (uint32_t)limit);
}

KN_NATIVE(js_string_split) {
    if (!kn_is_object(ctx, argv[0]))
        return js_string_split_text(ctx, this_val, argc, argv);
    JSValue result = kn_regexp_try(ctx, KN_REGEXP_SPLIT, argv[0], *this_val, argv[1]);
    return result != KN_HOLE ? result : kn_fall_back(ctx, KN_ROM(stringSplitByObject));
}

/* ---- Replacing ---- */

/* Reads the one or two digits at `index` as a group's number. Returns how many, or 0 if none fits.
 */
static uint32_t search_group_number(const KnText *text, uint32_t index, uint32_t group_count,
                                    uint32_t *number) {
    uint32_t first = kn_text_at(*text, index) - '0';
    uint32_t second = index + 1 < text->length ? kn_text_at(*text, index + 1) - '0' : 10;
    if (first > 9)
        return 0;
    bool both = second <= 9 && first * 10 + second <= group_count;
    *number = both ? first * 10 + second : first;
    return *number == 0 || *number > group_count ? 0 : both ? 2 : 1;
}

void kn_append_substitution(JSContext *ctx, KnBuilder *builder, const KnSubstitution *match) {
    KnText text = kn_text(ctx, *match->replacement);
    uint32_t copied = 0, length = kn_string_length(ctx, *match->subject);
    for (uint32_t i = 0; i + 1 < text.length; i++) {
        if (kn_text_at(text, i) != '$')
            continue;
        uint32_t sign = kn_text_at(text, i + 1), size = 1, number = 0;
        if (sign != '$' && sign != '&' && sign != '`' && sign != '\'')
            size = search_group_number(&text, i + 1, match->group_count, &number);
        if (size == 0)
            continue;
        kn_append_range(ctx, builder, *match->replacement, copied, i + (sign == '$'));
        if (sign == '`')
            kn_append_range(ctx, builder, *match->subject, 0, match->start);
        else if (sign == '\'')
            kn_append_range(ctx, builder, *match->subject, match->end, length);
        else if (sign != '$' && match->append_group)
            match->append_group(ctx, builder, match->groups, number);
        else if (sign == '&')
            kn_append_range(ctx, builder, *match->subject, match->start, match->end);
        i += size;
        copied = i + 1;
        text = kn_text(ctx, *match->replacement);
    }
    if (copied < text.length)
        kn_append_range(ctx, builder, *match->replacement, copied, text.length);
    kn_charge_units(ctx, text.length);
}

static void search_append_listed(JSContext *ctx, KnBuilder *builder, const void *groups,
                                 uint32_t number) {
    JSValue group = kn_array_items(ctx, *(const JSValue *)groups)[number];
    if (group != JS_UNDEFINED)
        kn_append_value(ctx, builder, group);
}

/* substitute(replacement, subject, position, groups): `groups` is a dense array of the match, then
 * strings and undefined. */
KN_COLD KN_NATIVE(js_string_substitute) {
    uint32_t start = argv[2] >> 1, length = kn_string_length(ctx, argv[1]);
    uint32_t end = start + kn_string_length(ctx, kn_array_items(ctx, argv[3])[0]);
    KnSubstitution match = {
        .replacement = &argv[0],
        .subject = &argv[1],
        .start = start,
        .end = end < length ? end : length,
        .group_count = kn_array_length(ctx, argv[3]) - 1,
        .append_group = search_append_listed,
        .groups = &argv[3],
    };
    KN_BUILDER(builder);
    kn_append_substitution(ctx, &builder, &match);
    return kn_builder_finish(ctx, &builder);
}

/* replace and replaceAll. */
KN_NATIVE_MAGIC(js_string_replace) {
    if (kn_is_object(ctx, argv[0])) {
        /* replaceAll must check the flags first. */
        JSValue result = magic == KN_STRING_EVERY_MATCH
                             ? KN_HOLE
                             : kn_regexp_try(ctx, KN_REGEXP_REPLACE, argv[0], *this_val, argv[1]);
        if (result != KN_HOLE)
            return result;
        return kn_tail_call(ctx, KN_ROM(stringReplaceObject), *this_val, 3, argv[0], argv[1],
                            kn_int(magic));
    }
    if (kn_this_string(ctx, this_val) || kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    if (kn_is_callable(ctx, argv[1]))
        return kn_tail_call(ctx, KN_ROM(stringReplaceByCalling), *this_val, 3, argv[0], argv[1],
                            kn_int(magic));
    if (kn_string_argument(ctx, &argv[1]))
        return JS_EXCEPTION;
    int32_t index = kn_search_string(ctx, *this_val, argv[0], 0);
    if (index < 0)
        return *this_val;
    uint32_t sought = kn_string_length(ctx, argv[0]);
    KnSubstitution match = {.subject = this_val, .replacement = &argv[1]};
    KN_BUILDER(builder);
    do {
        kn_append_range(ctx, &builder, *this_val, match.end, (uint32_t)index);
        match.start = (uint32_t)index;
        match.end = match.start + sought;
        kn_append_substitution(ctx, &builder, &match);
        kn_charge(ctx, 2);
    } while (magic == KN_STRING_EVERY_MATCH && !JS_IsException(builder.storage) &&
             (index = kn_search_string(ctx, *this_val, argv[0], match.end + (sought == 0))) >= 0);
    kn_append_range(ctx, &builder, *this_val, match.end, kn_string_length(ctx, *this_val));
    return kn_builder_finish(ctx, &builder);
}
