/* Concatenation. A long result goes to a text buffer with room to spare on the side that grew. The
 * next piece is then written in place, so building a string from either end is linear. */
#include "native.h"

/* The buffer in which `extra` more units fit right after a string, or right before it. */
static KnTextBuffer *buffer_with_room(const JSContext *ctx, JSValue string, uint32_t extra,
                                      bool wide, bool after) {
    const KnSlice *slice = KN_CELL(KnSlice, string);
    if (!(slice->header & KN_STRING_SLICE) || !!(slice->header & KN_STRING_WIDE) != wide ||
        !kn_is_kind(ctx, slice->base, KN_TEXT_BUFFER))
        return NULL;
    KnTextBuffer *buffer = KN_CELL(KnTextBuffer, slice->base);
    uint32_t limit = sizeof(KnTextBuffer) + (buffer->header >> 8) * 4;
    if (after)
        return slice->offset + (slice->header >> 8 << wide) == buffer->end &&
                       extra << wide <= limit - buffer->end
                   ? buffer
                   : NULL;
    return slice->offset == buffer->start && extra << wide <= buffer->start - sizeof(KnTextBuffer)
               ? buffer
               : NULL;
}

/* A slice with a string's text, and room around it. Spare room is a bet that the string goes on
 * growing, so it is small in a small heap. */
static JSValue move_to_buffer(JSContext *ctx, JSValue string, uint32_t extra, bool wide,
                              bool after) {
    uint32_t length = kn_string_length(ctx, string);
    kn_charge(ctx, (length + extra) / 16);
    uint32_t spare = (length + extra) / 2;
    if (spare > ctx->heap_size / 32)
        spare = ctx->heap_size / 32;
    uint32_t other_side = kn_header(ctx, string) & KN_STRING_SLICE ? spare / 4 : 0;
    uint32_t words = (((length + extra + spare + other_side) << wide) + 3) / 4;
    if (!KN_RESERVE(sizeof(KnTextBuffer) + words * 4 + sizeof(KnSlice), &string))
        return JS_EXCEPTION;
    JSValue base = kn_take(ctx, sizeof(KnTextBuffer) + words * 4);
    uint32_t start =
        sizeof(KnTextBuffer) + (after ? other_side << wide & ~3u : (extra + spare) << wide);
    *KN_CELL(KnTextBuffer, base) =
        (KnTextBuffer){KN_HEADER(KN_TEXT_BUFFER, words), start, start + (length << wide)};
    KnText text = kn_text(ctx, string);
    kn_copy_text(KN_CELL(uint8_t, base) + start, wide, &text, 0, length);
    return kn_take_slice(ctx, base, start, length, wide);
}

/* Returns `string` with `extra` more units, which the caller writes at *gap. */
static JSValue extend(JSContext *ctx, JSValue string, uint32_t extra, bool wide, bool after,
                      uint8_t **gap) {
    JSValue longer;
    if (buffer_with_room(ctx, string, extra, wide, after)) {
        if (!KN_RESERVE(sizeof(KnSlice), &string))
            return JS_EXCEPTION;
        longer = kn_take(ctx, sizeof(KnSlice));
        *KN_CELL(KnSlice, longer) = *KN_CELL(KnSlice, string);
    } else {
        longer = move_to_buffer(ctx, string, extra, wide, after);
        if (JS_IsException(longer))
            return longer;
    }
    KnSlice *slice = KN_CELL(KnSlice, longer);
    KnTextBuffer *buffer = KN_CELL(KnTextBuffer, slice->base);
    slice->header += extra << 8;
    if (after) {
        *gap = (uint8_t *)buffer + buffer->end;
        buffer->end += extra << wide;
    } else {
        slice->offset = buffer->start -= extra << wide;
        *gap = (uint8_t *)buffer + buffer->start;
    }
    return longer;
}

KN_INLINE uint8_t *write_string(const JSContext *ctx, uint8_t *target, bool wide, JSValue string) {
    KnText text = kn_text(ctx, string);
    if (KN_LIKELY(!wide))
        kn_copy_bytes(target, text.bytes, text.length);
    else
        kn_copy_text(target, true, &text, 0, text.length);
    return target + (text.length << wide);
}

static KN_NOINLINE JSValue concat_in_buffer(JSContext *ctx, JSValue left, JSValue right,
                                            bool wide) {
    bool after = kn_string_length(ctx, left) >= kn_string_length(ctx, right);
    JSValue piece = after ? right : left;
    uint8_t *gap;
    KN_KEEP(&piece);
    JSValue result =
        extend(ctx, after ? left : right, kn_string_length(ctx, piece), wide, after, &gap);
    if (!JS_IsException(result))
        write_string(ctx, gap, wide, piece);
    return result;
}

JSValue kn_concat(JSContext *ctx, JSValue left, JSValue right) {
    uint32_t first = kn_string_length(ctx, left), second = kn_string_length(ctx, right);
    if (first == 0 || second == 0)
        return first == 0 ? right : left;
    if (KN_UNLIKELY(first + second > KN_MAX_COUNT))
        return kn_throw_too_long(ctx);
    bool wide = (kn_header(ctx, left) | kn_header(ctx, right)) & KN_STRING_WIDE;
    if (first >= KN_SHARED_TEXT_LENGTH || second >= KN_SHARED_TEXT_LENGTH)
        return concat_in_buffer(ctx, left, right, wide);
    if (!KN_RESERVE(kn_flat_size(first + second, wide), &left, &right))
        return JS_EXCEPTION;
    JSValue result = kn_take_flat_string(ctx, first + second, wide);
    write_string(ctx, write_string(ctx, kn_flat_bytes(ctx, result), wide, left), wide, right);
    return result;
}

/* ---- Several pieces at once ---- */

KN_INLINE JSValue listed_piece(const JSValue *registers, const uint8_t *list, uint32_t index) {
    return registers[list[1 + index] / 4];
}

static uint32_t decimal_length(int32_t integer) {
    uint32_t length = integer < 0 ? 2 : 1,
             size = integer < 0 ? -(uint32_t)integer : (uint32_t)integer;
    for (; size >= 10; size /= 10)
        length++;
    return length;
}

static uint8_t *write_pieces(const JSContext *ctx, uint8_t *target, bool wide,
                             const JSValue *registers, const uint8_t *list, uint32_t first) {
    for (uint32_t i = first; i < list[0]; i++) {
        JSValue piece = listed_piece(registers, list, i);
        if (KN_LIKELY(!JS_IsInt(piece))) {
            target = write_string(ctx, target, wide, piece);
            continue;
        }
        char digits[KN_NUMBER_CHARS];
        KnText text = {
            {(const uint8_t *)digits}, kn_format_int(digits, kn_int_value(piece)), false};
        kn_copy_text(target, wide, &text, 0, text.length);
        target += text.length << wide;
    }
    return target;
}

static KN_NOINLINE JSValue concat_in_turn(JSContext *ctx, const JSValue *registers,
                                          const uint8_t *list) {
    JSValue result = kn_empty_string(ctx);
    KN_KEEP(&result);
    for (uint32_t i = 0; i < list[0] && !JS_IsException(result); i++) {
        JSValue piece = kn_primitive_to_string(ctx, listed_piece(registers, list, i));
        result = JS_IsException(piece) ? piece : kn_concat(ctx, result, piece);
    }
    return result;
}

JSValue kn_concat_registers(JSContext *ctx, const JSValue *registers, const uint8_t *list) {
    uint32_t length = 0, head = 0, kinds = 0;
    for (uint32_t i = 0; i < list[0]; i++) {
        JSValue piece = listed_piece(registers, list, i);
        if (JS_IsInt(piece)) {
            length += decimal_length(kn_int_value(piece));
        } else if (kn_is_string(ctx, piece) &&
                   (i == 0 || kn_string_length(ctx, piece) < KN_SHARED_TEXT_LENGTH * 4)) {
            length += kn_string_length(ctx, piece);
            kinds |= kn_header(ctx, piece);
        } else {
            return concat_in_turn(ctx, registers, list);
        }
        if (i == 0)
            head = length;
    }
    if (length > KN_MAX_COUNT)
        return kn_throw_too_long(ctx);
    bool wide = kinds & KN_STRING_WIDE, appends = head >= KN_SHARED_TEXT_LENGTH;
    uint8_t *gap = NULL;
    JSValue result =
        appends ? extend(ctx, listed_piece(registers, list, 0), length - head, wide, true, &gap)
                : kn_new_flat_string(ctx, length, wide);
    if (!JS_IsException(result))
        write_pieces(ctx, appends ? gap : kn_flat_bytes(ctx, result), wide, registers, list,
                     appends);
    return result;
}
