/* The byte loops of HTTP/1.1 (RFC 9112) and of URLs. Only the library calls these, with arguments
 * that it has checked. */
#include "http.h"
#include "array.h"

KN_INLINE uint32_t http_index(JSValue integer) {
    return (uint32_t)kn_int_value(integer);
}

static bool http_is_token(uint32_t byte) {
    /* A bit for each of the letters, the digits and !#$%&'*+-.^_`|~ */
    static const uint32_t tokens[] = {0, 0x03ff6cfa, 0xc7fffffe, 0x57ffffff};
    return byte < 128 && tokens[byte >> 5] >> (byte & 31) & 1;
}

KN_INLINE bool http_is_text(uint32_t byte) {
    return byte >= ' ' ? byte != 0x7f : byte == '\t';
}

static int32_t http_after_size(uint32_t byte) {
    return byte == '\r'                  ? KN_HTTP_SIZE_END
           : byte == ';'                 ? KN_HTTP_EXTENSION
           : byte == ' ' || byte == '\t' ? KN_HTTP_AFTER_SIZE
                                         : KN_HTTP_MALFORMED;
}

/* The state after a byte that is not data. A line ends with CR and LF and with nothing else, and no
 * field is folded, since readers disagree about such messages. */
KN_INLINE int32_t http_next_state(int32_t state, uint32_t byte, int32_t *chunk) {
    switch (state) {
    case KN_HTTP_HEAD:
        if (byte == '\r' || byte == '\n')
            return state;
        return http_is_token(byte) ? KN_HTTP_LINE : KN_HTTP_MALFORMED;
    case KN_HTTP_FIELD_START:
        if (byte == '\r')
            return KN_HTTP_LAST_LINE_END;
        return http_is_token(byte) ? KN_HTTP_NAME : KN_HTTP_MALFORMED;
    case KN_HTTP_NAME:
        return http_is_token(byte) ? state : byte == ':' ? KN_HTTP_LINE : KN_HTTP_MALFORMED;
    case KN_HTTP_LINE:
        return http_is_text(byte) ? state : byte == '\r' ? KN_HTTP_LINE_END : KN_HTTP_MALFORMED;
    case KN_HTTP_LINE_END:
        return byte == '\n' ? KN_HTTP_FIELD_START : KN_HTTP_MALFORMED;
    case KN_HTTP_LAST_LINE_END:
        return byte == '\n' ? KN_HTTP_DONE : KN_HTTP_MALFORMED;
    case KN_HTTP_SIZE_START:
    case KN_HTTP_SIZE: {
        uint32_t letter = (byte | 0x20) - 'a';
        if (byte - '0' >= 10 && letter >= 6)
            return state == KN_HTTP_SIZE ? http_after_size(byte) : KN_HTTP_MALFORMED;
        if (*chunk > INT32_MAX >> 4)
            return KN_HTTP_TOO_LONG;
        *chunk = *chunk * 16 + (int32_t)(letter < 6 ? letter + 10 : byte - '0');
        return KN_HTTP_SIZE;
    }
    case KN_HTTP_AFTER_SIZE:
        return http_after_size(byte);
    case KN_HTTP_EXTENSION:
        return http_is_text(byte) ? state : byte == '\r' ? KN_HTTP_SIZE_END : KN_HTTP_MALFORMED;
    case KN_HTTP_SIZE_END:
        return byte != '\n' ? KN_HTTP_MALFORMED : *chunk ? KN_HTTP_DATA : KN_HTTP_FIELD_START;
    case KN_HTTP_AFTER_DATA:
        return byte == '\r' ? KN_HTTP_DATA_END : KN_HTTP_MALFORMED;
    default:
        return byte == '\n' ? KN_HTTP_SIZE_START : KN_HTTP_MALFORMED;
    }
}

/* (parser, bytes): goes on until the bytes end or the parser stops. The data of chunks is gathered
 * at the position where this call began. Returns how much of it there is. */
KN_NATIVE(js_http_scan) {
    int32_t parser[KN_HTTP_PARSER_LENGTH];
    memcpy(parser, kn_typed_bytes(ctx, argv[0]), sizeof parser);
    uint8_t *bytes = kn_typed_bytes(ctx, argv[1]);
    int32_t state = parser[KN_HTTP_STATE], room = parser[KN_HTTP_ROOM],
            chunk = parser[KN_HTTP_CHUNK];
    int32_t start = parser[KN_HTTP_POSITION], next = start, gathered = 0;
    int32_t end = (int32_t)kn_typed_length(ctx, argv[1]);
    while (next < end && state < KN_HTTP_DONE) {
        if (state != KN_HTTP_DATA) {
            state = --room < 0 ? KN_HTTP_TOO_LONG : http_next_state(state, bytes[next++], &chunk);
            continue;
        }
        int32_t count = end - next < chunk ? end - next : chunk;
        if (start + gathered != next)
            memmove(bytes + start + gathered, bytes + next, (size_t)count);
        gathered += count;
        next += count;
        room = KN_HTTP_MAX_FRAMING;
        if ((chunk -= count) == 0)
            state = KN_HTTP_AFTER_DATA;
    }
    const int32_t after[] = {state, next, room, chunk};
    memcpy(kn_typed_bytes(ctx, argv[0]), after, sizeof after);
    kn_charge(ctx, (uint32_t)((next - start - gathered) / 4 + gathered / 64));
    return kn_int(gathered);
}

KN_INLINE uint32_t http_fold_case(uint32_t unit) {
    return unit - 'A' < 26 ? unit | 0x20 : unit;
}

/* (fields, name, start): where the next line for this name starts, in any case, or -1. */
KN_NATIVE(js_http_find_field) {
    KnText fields = kn_text(ctx, argv[0]), name = kn_text(ctx, argv[1]);
    uint32_t line = http_index(argv[2]);
    kn_charge_elements(ctx, fields.length - line);
    while (line + name.length < fields.length) {
        if (kn_text_at(fields, line + name.length) == ':') {
            uint32_t same = 0;
            while (same < name.length && http_fold_case(kn_text_at(fields, line + same)) ==
                                             http_fold_case(kn_text_at(name, same)))
                same++;
            if (same == name.length)
                return kn_int((int32_t)line);
        }
        while (line < fields.length && kn_text_at(fields, line++) != '\n') {
        }
    }
    return kn_int(-1);
}

/* (text, start, stops, least, most): the index of the first unit that is among the ASCII `stops` or
 * outside the range, or else the length. Without a range there is no such limit. */
KN_NATIVE(js_span_text) {
    KnText text = kn_text(ctx, argv[0]), stops = kn_text(ctx, argv[2]);
    uint32_t start = http_index(argv[1]), index = start, set[4] = {0};
    uint32_t least = argc > 4 ? http_index(argv[3]) : 0;
    uint32_t width = (argc > 4 ? http_index(argv[4]) : 0xffff) - least;
    for (uint32_t i = 0; i < stops.length; i++)
        set[stops.bytes[i] >> 5 & 3] |= 1u << (stops.bytes[i] & 31);
    for (; index < text.length; index++) {
        uint32_t unit = kn_text_at(text, index);
        if (unit - least > width || (unit < 128 && set[unit >> 5] >> (unit & 31) & 1))
            break;
    }
    kn_charge(ctx, (index - start) / 8);
    return kn_int((int32_t)(index < text.length ? index : text.length));
}

/* (bytes, start, end): a string with a unit for each byte. */
KN_NATIVE(js_latin1_text) {
    uint32_t start = http_index(argv[1]), length = http_index(argv[2]) - start;
    JSValue text = kn_new_flat_string(ctx, length, false);
    if (text != JS_EXCEPTION)
        memcpy(kn_flat_bytes(ctx, text), kn_typed_bytes(ctx, argv[0]) + start, length);
    return text;
}

/* (source, index, bytes, offset): copies what fits of a Latin-1 text or a Uint8Array, from the
 * index on. Returns the count. */
KN_NATIVE(js_put_bytes) {
    KnText source = kn_is_string(ctx, argv[0]) ? kn_text(ctx, argv[0])
                                               : (KnText){.bytes = kn_typed_bytes(ctx, argv[0]),
                                                          .length = kn_typed_length(ctx, argv[0])};
    uint32_t index = http_index(argv[1]), offset = http_index(argv[3]);
    uint32_t count = index < source.length ? source.length - index : 0;
    uint32_t room = kn_typed_length(ctx, argv[2]) - offset;
    count = count < room ? count : room;
    if (count > 0)
        kn_copy_text(kn_typed_bytes(ctx, argv[2]) + offset, false, &source, index, count);
    kn_charge(ctx, count / 64);
    return kn_int((int32_t)count);
}

KN_NATIVE(js_heap_kibibytes) {
    return kn_int((int32_t)(ctx->heap_size / 1024));
}

KN_NATIVE(js_has_heap_room) {
    uint32_t bytes = (uint32_t)kn_int_value(argv[0]);
    return JS_NewBool(kn_has_room(ctx, bytes) || kn_make_room(ctx, bytes));
}
