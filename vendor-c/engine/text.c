/* Makes, copies and compares strings. */
#include "native.h"

void kn_copy_bytes(void *target, const void *source, uint32_t count) {
#if defined(__x86_64__) || defined(__aarch64__)
    memcpy(target, source, count);
#else
    uint8_t *to = target;
    const uint8_t *from = source, *end = from + count;
    if ((((uintptr_t)to | (uintptr_t)from) & 3) == 0) {
        kn_copy_values((JSValue *)target, (const JSValue *)source, count / 4);
        to += count & ~3u;
        from += count & ~3u;
    } else {
        for (const uint8_t *fours = from + (count & ~3u); from != fours; from += 4, to += 4) {
            to[0] = from[0];
            to[1] = from[1];
            to[2] = from[2];
            to[3] = from[3];
        }
    }
    while (from != end) {
        *to++ = *from++;
        __asm__("" : "+r"(to));
    }
#endif
}

void kn_copy_text(void *target, bool wide, const KnText *source, uint32_t start, uint32_t count) {
    if (wide == source->wide) {
        kn_copy_bytes(target, source->bytes + (start << wide), count << wide);
    } else if (wide) {
        for (uint32_t i = 0; i < count; i++)
            ((KnUnit *)target)[i] = source->bytes[start + i];
    } else {
        for (uint32_t i = 0; i < count; i++)
            ((uint8_t *)target)[i] = (uint8_t)source->units[start + i];
    }
}

bool kn_needs_wide(const KnText *text) {
    for (uint32_t i = 0; text->wide && i < text->length; i++) {
        if (text->units[i] > 0xff)
            return true;
    }
    return false;
}

JSValue kn_new_flat_string(JSContext *ctx, uint32_t length, bool wide) {
    if (KN_UNLIKELY(length > KN_MAX_COUNT))
        return kn_throw_too_long(ctx);
    if (KN_UNLIKELY(!kn_has_room(ctx, kn_flat_size(length, wide))) &&
        !kn_reserve_slow(ctx, kn_flat_size(length, wide)))
        return JS_EXCEPTION;
    return kn_take_flat_string(ctx, length, wide);
}

JSValue kn_throw_too_long(JSContext *ctx) {
    return JS_ThrowRangeError(ctx, "a string can have at most %d characters", KN_MAX_COUNT);
}

JSValue kn_new_latin1(JSContext *ctx, const void *bytes, uint32_t length) {
    if (length <= 1)
        return length ? kn_latin1_character(ctx, *(const uint8_t *)bytes) : kn_empty_string(ctx);
    JSValue string = kn_new_flat_string(ctx, length, false);
    if (!JS_IsException(string))
        kn_copy_bytes(kn_flat_bytes(ctx, string), bytes, length);
    return string;
}

JSValue kn_unit_string(JSContext *ctx, uint32_t unit) {
    if (unit <= 0xff)
        return kn_latin1_character(ctx, (uint8_t)unit);
    JSValue string = kn_new_flat_string(ctx, 1, true);
    if (!JS_IsException(string))
        *(KnUnit *)kn_flat_bytes(ctx, string) = (uint16_t)unit;
    return string;
}

/* A slice keeps all of its base alive, so it must cover a good part of one that is in the heap. */
static bool worth_sharing(const JSContext *ctx, JSValue string, uint32_t length) {
    const KnSlice *slice = KN_CELL(KnSlice, string);
    JSValue base = slice->header & (KN_STRING_SLICE | KN_STRING_ALIAS) ? slice->base : string;
    uint32_t size = kn_count(ctx, base);
    if (kn_is_kind(ctx, base, KN_TEXT_BUFFER))
        size = size * 4 >> (slice->header & KN_STRING_WIDE ? 1 : 0);
    return !kn_in_heap(ctx, base) || length >= size / 2;
}

static JSValue share_text(JSContext *ctx, JSValue string, uint32_t start, uint32_t length) {
    if (!KN_RESERVE(sizeof(KnSlice), &string))
        return JS_EXCEPTION;
    const KnSlice *whole = KN_CELL(KnSlice, string);
    bool wide = whole->header & KN_STRING_WIDE;
    JSValue base = whole->header & (KN_STRING_SLICE | KN_STRING_ALIAS) ? whole->base : string;
    uint32_t offset = whole->header & KN_STRING_SLICE ? whole->offset : sizeof(KnFlatString);
    return kn_take_slice(ctx, base, offset + (start << wide), length, wide);
}

JSValue kn_substring(JSContext *ctx, JSValue string, uint32_t start, uint32_t end) {
    uint32_t length = end - start;
    KnText text = kn_text(ctx, string);
    if (length == text.length)
        return string;
    if (length <= 1)
        return length ? kn_unit_string(ctx, kn_text_at(text, start)) : kn_empty_string(ctx);
    if (length >= KN_SHARED_TEXT_LENGTH && worth_sharing(ctx, string, length))
        return share_text(ctx, string, start, length);

    bool wide = text.wide && kn_needs_wide(&(KnText){{.units = text.units + start}, length, true});
    if (KN_UNLIKELY(!kn_has_room(ctx, kn_flat_size(length, wide)))) {
        if (!KN_RESERVE(kn_flat_size(length, wide), &string))
            return JS_EXCEPTION;
        text = kn_text(ctx, string);
    }
    JSValue part = kn_take_flat_string(ctx, length, wide);
    if (KN_LIKELY(!text.wide))
        kn_copy_bytes(kn_flat_bytes(ctx, part), text.bytes + start, length);
    else
        kn_copy_text(kn_flat_bytes(ctx, part), wide, &text, start, length);
    return part;
}

int kn_compare_texts(const KnText *left, const KnText *right) {
    uint32_t common = left->length < right->length ? left->length : right->length;
    if (KN_LIKELY(!left->wide && !right->wide)) {
        const uint8_t *first = left->bytes, *second = right->bytes;
        for (const uint8_t *end = first + common; first != end; first++, second++) {
            if (*first != *second)
                return *first - *second;
        }
    } else {
        for (uint32_t i = 0; i < common; i++) {
            int difference = (int)kn_text_at(*left, i) - (int)kn_text_at(*right, i);
            if (difference != 0)
                return difference;
        }
    }
    return (int)left->length - (int)right->length;
}

int kn_compare_strings(const JSContext *ctx, JSValue left, JSValue right) {
    KnText first = kn_text(ctx, left), second = kn_text(ctx, right);
    return kn_compare_texts(&first, &second);
}

bool kn_strings_equal(const JSContext *ctx, JSValue left, JSValue right) {
    uint32_t first = kn_header(ctx, left), second = kn_header(ctx, right);
    if (left == right)
        return true;
    if ((first ^ second) >> 8 != 0 || (first & second & KN_STRING_ATOM))
        return false;
    if ((first | second) & KN_STRING_WIDE)
        return kn_compare_strings(ctx, left, right) == 0;
    /* Names of one length tend to differ at the end. */
    const uint8_t *start = kn_text(ctx, left).bytes, *byte = start + (first >> 8);
    const uint8_t *other = kn_text(ctx, right).bytes + (first >> 8);
    while (byte != start) {
        if (*--byte != *--other)
            return false;
    }
    return true;
}

uint32_t kn_hash_text(const KnText *text) {
    uint32_t hash = text->length;
    if (KN_LIKELY(!text->wide)) {
        for (const uint8_t *byte = text->bytes, *end = byte + text->length; byte != end; byte++)
            hash = (hash + *byte) * 0x2c9277b5u;
    } else {
        for (uint32_t i = 0; i < text->length; i++)
            hash = (hash + text->units[i]) * 0x2c9277b5u;
    }
    return hash ^ hash >> 15;
}
