/* Converts between strings and the UTF-8 of the C API. */
#include "frame.h"

static bool is_ascii(const uint8_t *bytes, size_t length) {
    uint8_t all = 0;
    for (size_t i = 0; i < length; i++)
        all |= bytes[i];
    return all < 0x80;
}

uint32_t kn_decode_utf8(const uint8_t **next, const uint8_t *end) {
    uint32_t lead = *(*next)++;
    if (lead < 0x80)
        return lead;
    if (lead < 0xc2 || lead > 0xf4)
        return KN_REPLACEMENT_CHARACTER;
    uint32_t trailing = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    uint32_t code_point = lead & 0x3fu >> trailing;
    uint32_t least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint32_t most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (; trailing > 0; trailing--, least = 0x80, most = 0xbf) {
        if (*next == end || **next < least || **next > most)
            return KN_REPLACEMENT_CHARACTER;
        code_point = code_point << 6 | (*(*next)++ & 0x3f);
    }
    return code_point;
}

uint32_t kn_encode_utf8(const KnText *text, uint32_t *index, uint8_t *bytes) {
    uint32_t code_point = kn_text_at(*text, (*index)++);
    if (code_point >> 10 == 0xd800 >> 10 && *index < text->length &&
        text->units[*index] >> 10 == 0xdc00 >> 10)
        code_point = 0x10000 + ((code_point & 0x3ff) << 10) + (text->units[(*index)++] & 0x3ff);
    else if (code_point >> 11 == 0xd800 >> 11)
        code_point = KN_REPLACEMENT_CHARACTER;
    uint32_t length = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (uint32_t i = length - 1; i > 0; i--, code_point >>= 6)
        bytes[i] = (uint8_t)(0x80 | (code_point & 0x3f));
    bytes[0] = (uint8_t)(length == 1 ? code_point : 0xff00 >> length | code_point);
    return length;
}

void kn_write_string(const JSContext *ctx, JSValue string, JSWriteFunc *write, void *opaque) {
    KnText text = kn_text(ctx, string);
    if (!text.wide && is_ascii(text.bytes, text.length)) {
        write(opaque, text.bytes, text.length);
        return;
    }
    for (uint32_t index = 0; index < text.length;) {
        uint8_t chunk[64];
        uint32_t used = 0;
        while (index < text.length && used + 4 <= sizeof chunk)
            used += kn_encode_utf8(&text, &index, chunk + used);
        write(opaque, chunk, used);
    }
}

JSValue JS_NewStringLen(JSContext *ctx, const char *buf, size_t buf_len) {
    if (buf_len > (size_t)KN_MAX_COUNT * 3)
        return kn_throw_too_long(ctx);
    const uint8_t *next = (const uint8_t *)buf, *end = next + buf_len;
    uint32_t length = 0, all = 0;
    while (next < end) {
        uint32_t code_point = kn_decode_utf8(&next, end);
        length += code_point > 0xffff ? 2 : 1;
        all |= code_point;
    }
    bool wide = all > 0xff;
    if (length <= 1 && !wide)
        return length ? kn_latin1_character(ctx, (uint8_t)all) : kn_empty_string(ctx);

    buf = kn_reserve_for_copy(ctx, kn_flat_size(length, wide), buf, (uint32_t)buf_len);
    JSValue string = buf ? kn_new_flat_string(ctx, length, wide) : JS_EXCEPTION;
    if (JS_IsException(string))
        return string;
    KnBuilder builder = {string, 0, length, wide};
    for (next = (const uint8_t *)buf, end = next + buf_len; next < end;)
        kn_append_code_point(ctx, &builder, kn_decode_utf8(&next, end));
    return string;
}

JSValue JS_NewString(JSContext *ctx, const char *buf) {
    return JS_NewStringLen(ctx, buf, strlen(buf));
}

const char *JS_ToCStringLen(JSContext *ctx, size_t *plen, JSValue val, JSCStringBuf *buf) {
    size_t unused;
    size_t *length = plen ? plen : &unused;
    if (kn_is_number(ctx, val)) {
        *length = kn_format_number(ctx, (char *)buf->buf, val);
        buf->buf[*length] = 0;
        return (const char *)buf->buf;
    }
    JSValue string = JS_ToString(ctx, val);
    if (JS_IsException(string))
        return NULL;
    KnText text = kn_text(ctx, string);
    *length = 0;
    for (uint32_t index = 0; index < text.length;)
        *length += kn_encode_utf8(&text, &index, buf->buf);

    uint8_t *bytes = buf->buf;
    if (*length >= sizeof buf->buf) {
        if (*length == text.length &&
            !(kn_header(ctx, string) & (KN_STRING_SLICE | KN_STRING_WIDE)))
            return (const char *)text.bytes;
        KN_KEEP(&string);
        JSValue copy = kn_new_bytes(ctx, (uint32_t)*length + 1);
        if (JS_IsException(copy))
            return NULL;
        bytes = kn_bytes(ctx, copy);
        text = kn_text(ctx, string);
    }
    uint8_t *end = bytes;
    for (uint32_t index = 0; index < text.length;)
        end += kn_encode_utf8(&text, &index, end);
    *end = 0;
    return (const char *)bytes;
}

const char *JS_ToCString(JSContext *ctx, JSValue val, JSCStringBuf *buf) {
    return JS_ToCStringLen(ctx, NULL, val, buf);
}
