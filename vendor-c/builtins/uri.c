/* encodeURI, decodeURI, their component forms, escape and unescape. */
#include "string_methods.h"
#include "unicode.h"

/* What separates the components of a URI. */
#define URI_RESERVED ";/?:@&=+$,#"

static bool uri_is_alphanumeric(uint32_t unit) {
    return (unit | 0x20) - 'a' < 26 || unit - '0' < 10;
}

static void uri_append_escape(JSContext *ctx, KnBuilder *builder, uint32_t value) {
    char escape[6] = "%u";
    uint32_t length = value > 0xff ? 6 : 3, digits = value > 0xff ? 4 : 2;
    for (uint32_t i = 1; i <= digits; i++, value >>= 4)
        escape[length - i] = "0123456789ABCDEF"[value & 15];
    kn_append_latin1(ctx, builder, escape, length);
}

static void uri_append_utf8(JSContext *ctx, KnBuilder *builder, uint32_t code_point) {
    uint32_t more = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    uint32_t marker = more ? 0xff80u >> more & 0xff : 0;
    uri_append_escape(ctx, builder, marker | code_point >> 6 * more);
    while (more--)
        uri_append_escape(ctx, builder, 0x80 | (code_point >> 6 * more & 0x3f));
}

static JSValue uri_malformed(JSContext *ctx, const char *cause, uint32_t index) {
    return JS_ThrowError(ctx, JS_CLASS_URI_ERROR, "URI malformed: %s at index %d", cause,
                         (int)index);
}

KN_COLD KN_NATIVE_MAGIC(js_encode_uri) {
    if (kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    const char *kept = magic == KN_URI_WHOLE ? "-_.!~*'()" URI_RESERVED : "-_.!~*'()";
    uint32_t length = kn_string_length(ctx, argv[0]);
    KN_BUILDER(builder);
    for (uint32_t index = 0; index < length;) {
        KnText text = kn_text(ctx, argv[0]);
        uint32_t code_point = kn_next_code_point(&text, &index);
        if (uri_is_alphanumeric(code_point) || kn_is_among(code_point, kept))
            kn_append_unit(ctx, &builder, code_point);
        else if (kn_is_surrogate(code_point))
            return uri_malformed(ctx, "a lone surrogate", index - 1);
        else
            uri_append_utf8(ctx, &builder, code_point);
    }
    kn_charge(ctx, length / 2);
    return kn_builder_finish(ctx, &builder);
}

/* The byte that "%XX" at `index` stands for, or -1. */
static int32_t uri_escaped_byte(const KnText *text, uint32_t index) {
    int32_t byte = kn_hex_digits_at(text, index + 1, 2);
    return byte >= 0 && kn_text_at(*text, index) == '%' ? byte : -1;
}

/* Reads the escapes of one code point, the first of which holds `lead`. Returns -1 for bad UTF-8.
 */
static int32_t uri_read_utf8(const KnText *text, uint32_t *index, uint32_t lead) {
    static const uint32_t least[] = {0x80, 0x800, 0x10000};
    if (lead < 0xc0 || lead >= 0xf8)
        return -1;
    uint32_t more = 1u + (lead >= 0xe0) + (lead >= 0xf0), code_point = lead & 0x3fu >> more;
    for (uint32_t i = 0; i < more; i++, *index += 3) {
        int32_t byte = uri_escaped_byte(text, *index);
        if (byte < 0x80 || byte >= 0xc0)
            return -1;
        code_point = code_point << 6 | ((uint32_t)byte & 0x3f);
    }
    if (code_point < least[more - 1] || code_point > KN_MAX_CODE_POINT ||
        kn_is_surrogate(code_point))
        return -1;
    return (int32_t)code_point;
}

KN_COLD KN_NATIVE_MAGIC(js_decode_uri) {
    if (kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    uint32_t length = kn_string_length(ctx, argv[0]);
    KN_BUILDER(builder);
    for (uint32_t index = 0; index < length;) {
        KnText text = kn_text(ctx, argv[0]);
        uint32_t start = index++;
        int32_t decoded = (int32_t)kn_text_at(text, start);
        if (decoded == '%') {
            decoded = uri_escaped_byte(&text, start);
            if (decoded < 0)
                return uri_malformed(ctx, "a % without two hexadecimal digits", start);
            if (magic == KN_URI_WHOLE && kn_is_among((uint32_t)decoded, URI_RESERVED))
                decoded = '%';
            else
                index += 2;
            if (decoded >= 0x80 && (decoded = uri_read_utf8(&text, &index, (uint32_t)decoded)) < 0)
                return uri_malformed(ctx, "invalid UTF-8", start);
        }
        kn_append_code_point(ctx, &builder, (uint32_t)decoded);
    }
    kn_charge(ctx, length / 2);
    return kn_builder_finish(ctx, &builder);
}

KN_COLD KN_NATIVE(js_escape) {
    if (kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    uint32_t length = kn_string_length(ctx, argv[0]);
    KN_BUILDER(builder);
    for (uint32_t index = 0; index < length; index++) {
        uint32_t unit = kn_text_at(kn_text(ctx, argv[0]), index);
        if (uri_is_alphanumeric(unit) || kn_is_among(unit, "@*_+-./"))
            kn_append_code_point(ctx, &builder, unit);
        else
            uri_append_escape(ctx, &builder, unit);
    }
    kn_charge(ctx, length / 2);
    return kn_builder_finish(ctx, &builder);
}

KN_COLD KN_NATIVE(js_unescape) {
    if (kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    uint32_t length = kn_string_length(ctx, argv[0]);
    KN_BUILDER(builder);
    for (uint32_t index = 0; index < length;) {
        KnText text = kn_text(ctx, argv[0]);
        uint32_t unit = kn_text_at(text, index++);
        if (unit == '%' && index < length) {
            bool wide = kn_text_at(text, index) == 'u';
            int32_t escaped = kn_hex_digits_at(&text, index + wide, wide ? 4 : 2);
            if (escaped >= 0) {
                unit = (uint32_t)escaped;
                index += wide ? 5 : 2;
            }
        }
        kn_append_code_point(ctx, &builder, unit);
    }
    kn_charge(ctx, length / 2);
    return kn_builder_finish(ctx, &builder);
}
