/* The methods of String.prototype that look for one string in another. */
#include "regexp.h"

#define SEARCH_HASH_BASE 0x2f0b4c47u
/* From this length on, the C library's memchr is worth a call. */
#define SEARCH_LONG_SCAN 128

/* How many units of `needle` agree with `text` at `index`, where it must fit. */
static uint32_t search_agreement(const KnText *text, uint32_t index, const KnText *needle) {
    uint32_t count = 0;
    while (count < needle->length && kn_text_at(*text, index + count) == kn_text_at(*needle, count))
        count++;
    return count;
}

/* Tries each index from `from` to `last`, upwards or downwards. A rolling hash keeps it linear on
 * repetitive text. */
static KN_NOINLINE int32_t search_by_hash(const KnText *text, const KnText *needle, uint32_t from,
                                          uint32_t last) {
    /* A window is read in the direction of travel, so its first unit is the next to leave. */
    uint32_t step = from <= last ? 1 : UINT32_MAX, first = from <= last ? 0 : needle->length - 1;
    uint32_t wanted = 0, hash = 0, leaving_weight = 1, beyond = first;
    for (uint32_t i = 0; i < needle->length; i++, beyond += step) {
        wanted = wanted * SEARCH_HASH_BASE + kn_text_at(*needle, beyond);
        hash = hash * SEARCH_HASH_BASE + kn_text_at(*text, from + beyond);
        leaving_weight *= SEARCH_HASH_BASE;
    }
    for (uint32_t index = from;; index += step) {
        if (hash == wanted && search_agreement(text, index, needle) == needle->length)
            return (int32_t)index;
        if (index == last)
            return -1;
        hash = hash * SEARCH_HASH_BASE + kn_text_at(*text, index + beyond) -
               leaving_weight * kn_text_at(*text, index + first);
    }
}

/* Scans for the first byte, until near misses have cost more than hashing would have. */
KN_INLINE int32_t search_bytes(const KnText *text, const KnText *needle, uint32_t from) {
    const uint8_t *start = text->bytes + from, *wanted = needle->bytes;
    const uint8_t *end = text->bytes + (text->length - needle->length + 1);
    uint32_t length = needle->length, wasted = 0;
    for (const uint8_t *at = start; at != end; at++) {
        if (KN_UNLIKELY(end - at >= SEARCH_LONG_SCAN && sizeof(void *) > 4)) {
            at = memchr(at, wanted[0], (size_t)(end - at));
            if (!at)
                return -1;
        }
        while (*at != wanted[0]) {
            if (++at == end)
                return -1;
        }
        uint32_t count = 1;
        while (count < length && at[count] == wanted[count])
            count++;
        if (count == length)
            return (int32_t)(at - text->bytes);
        wasted += count;
        if (KN_UNLIKELY(wasted > (uint32_t)(at - start) * 4 + 64))
            return search_by_hash(text, needle, (uint32_t)(at - text->bytes),
                                  text->length - length);
    }
    return -1;
}

int32_t kn_search_string(JSContext *ctx, JSValue string, JSValue sought, uint32_t from) {
    KnText text = kn_text(ctx, string), needle = kn_text(ctx, sought);
    if (from + needle.length > text.length)
        return -1;
    int32_t index = KN_LIKELY(!text.wide && !needle.wide && needle.length > 0)
                        ? search_bytes(&text, &needle, from)
                        : search_by_hash(&text, &needle, from, text.length - needle.length);
    kn_charge_units(ctx, (index < 0 ? text.length : (uint32_t)index + needle.length) - from);
    return index;
}

int32_t kn_search_string_backwards(JSContext *ctx, JSValue string, JSValue sought, uint32_t from) {
    KnText text = kn_text(ctx, string), needle = kn_text(ctx, sought);
    int32_t index = search_by_hash(&text, &needle, from, 0);
    kn_charge_units(ctx, from + needle.length - (uint32_t)index);
    return index;
}

KN_NATIVE(js_string_index_of) {
    uint32_t from;
    if (kn_this_string(ctx, this_val) || kn_string_argument(ctx, &argv[0]) ||
        kn_clamped_argument(ctx, &argv[1], kn_string_length(ctx, *this_val), 0, &from))
        return JS_EXCEPTION;
    return kn_int(kn_search_string(ctx, *this_val, argv[0], from));
}

/* includes, startsWith and endsWith. */
KN_NATIVE_MAGIC(js_string_contains) {
    if (kn_this_string(ctx, this_val))
        return JS_EXCEPTION;
    if (KN_UNLIKELY(kn_is_object(ctx, argv[0])))
        return kn_tail_call(ctx, KN_ROM(stringContainsObject), *this_val, 3, argv[0], argv[1],
                            kn_int(magic));
    uint32_t length = kn_string_length(ctx, *this_val), index;
    if (kn_string_argument(ctx, &argv[0]) ||
        kn_clamped_argument(ctx, &argv[1], length, magic == KN_STRING_END ? length : 0, &index))
        return JS_EXCEPTION;
    if (magic == KN_STRING_ANYWHERE)
        return JS_NewBool(kn_search_string(ctx, *this_val, argv[0], index) >= 0);
    KnText text = kn_text(ctx, *this_val), needle = kn_text(ctx, argv[0]);
    if (needle.length > (magic == KN_STRING_END ? index : length - index))
        return JS_FALSE;
    if (magic == KN_STRING_END)
        index -= needle.length;
    kn_charge_units(ctx, needle.length);
    return JS_NewBool(search_agreement(&text, index, &needle) == needle.length);
}
