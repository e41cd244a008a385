/* Builds a string piece by piece. */
#include "native.h"

#define FIRST_BUILDER_CAPACITY 27

static void fail_builder(KnBuilder *builder) {
    builder->storage = JS_EXCEPTION;
    builder->length = builder->capacity = 0;
}

static void set_builder_length(JSContext *ctx, const KnBuilder *builder, uint32_t length) {
    KnFlatString *flat = KN_CELL(KnFlatString, builder->storage);
    flat->header = KN_HEADER((uint8_t)flat->header, length);
}

static bool is_newest_cell(const JSContext *ctx, const KnBuilder *builder) {
    return builder->capacity > 0 &&
           builder->storage - 1 + kn_flat_size(builder->capacity, builder->wide) == ctx->heap_top;
}

bool kn_builder_reserve(JSContext *ctx, KnBuilder *builder, uint32_t extra, bool wide) {
    if (JS_IsException(builder->storage))
        return false;
    wide |= builder->wide;
    if (extra <= builder->capacity - builder->length && wide == builder->wide)
        return true;
    if (extra > KN_MAX_COUNT - builder->length) {
        fail_builder(builder);
        kn_throw_too_long(ctx);
        return false;
    }
    uint32_t needed = builder->length + extra;
    uint32_t spare =
        builder->length / 2 < ctx->heap_size / 32 ? builder->length / 2 : ctx->heap_size / 32;
    uint32_t capacity =
        (needed + spare < FIRST_BUILDER_CAPACITY ? FIRST_BUILDER_CAPACITY : needed + spare) | 3;
    if (capacity > KN_MAX_COUNT)
        capacity = KN_MAX_COUNT;

    uint32_t growth = kn_flat_size(capacity, wide) - kn_flat_size(builder->capacity, wide);
    if (wide == builder->wide && is_newest_cell(ctx, builder) && kn_has_room(ctx, growth)) {
        kn_take(ctx, growth);
        set_builder_length(ctx, builder, builder->capacity = capacity);
        return true;
    }
    JSValue storage = kn_new_flat_string(ctx, capacity, wide);
    if (JS_IsException(storage)) {
        fail_builder(builder);
        return false;
    }
    KnText text = kn_text(ctx, builder->storage);
    kn_copy_text(kn_flat_bytes(ctx, storage), wide, &text, 0, builder->length);
    *builder = (KnBuilder){storage, builder->length, capacity, wide};
    return true;
}

KN_INLINE bool builder_has_room(JSContext *ctx, KnBuilder *builder, uint32_t extra, bool wide) {
    return KN_LIKELY(extra < builder->capacity - builder->length && wide <= builder->wide) ||
           kn_builder_reserve(ctx, builder, extra, wide);
}

KN_INLINE void append_text(JSContext *ctx, KnBuilder *builder, const KnText *text, uint32_t start,
                           uint32_t count) {
    uint8_t *end = kn_flat_bytes(ctx, builder->storage) + (builder->length << builder->wide);
    builder->length += count;
    if (KN_LIKELY(!builder->wide && !text->wide))
        kn_copy_bytes(end, text->bytes + start, count);
    else
        kn_copy_text(end, builder->wide, text, start, count);
}

void kn_append_unit_slow(JSContext *ctx, KnBuilder *builder, uint32_t unit) {
    if (!builder_has_room(ctx, builder, 1, unit > 0xff))
        return;
    uint8_t *bytes = kn_flat_bytes(ctx, builder->storage);
    if (builder->wide)
        ((KnUnit *)bytes)[builder->length++] = (uint16_t)unit;
    else
        bytes[builder->length++] = (uint8_t)unit;
}

void kn_append_code_point(JSContext *ctx, KnBuilder *builder, uint32_t code_point) {
    if (code_point > 0xffff) {
        kn_append_unit_slow(ctx, builder, 0xd800 + ((code_point - 0x10000) >> 10));
        code_point = 0xdc00 + (code_point & 0x3ff);
    }
    kn_append_unit_slow(ctx, builder, code_point);
}

void kn_append_latin1(JSContext *ctx, KnBuilder *builder, const void *bytes, uint32_t length) {
    if (builder_has_room(ctx, builder, length, false))
        append_text(ctx, builder, &(KnText){{bytes}, length, false}, 0, length);
}

void kn_append_ascii(JSContext *ctx, KnBuilder *builder, const char *text) {
    kn_append_latin1(ctx, builder, text, (uint32_t)strlen(text));
}

void kn_append_range(JSContext *ctx, KnBuilder *builder, JSValue string, uint32_t start,
                     uint32_t end) {
    KnText text = kn_text(ctx, string);
    uint32_t count = end - start;
    if (KN_UNLIKELY(count >= builder->capacity - builder->length || text.wide > builder->wide)) {
        bool wide =
            text.wide && kn_needs_wide(&(KnText){{.units = text.units + start}, count, true});
        KN_KEEP(&string);
        if (!kn_builder_reserve(ctx, builder, count, wide))
            return;
        text = kn_text(ctx, string);
    }
    append_text(ctx, builder, &text, start, count);
}

void kn_append_value(JSContext *ctx, KnBuilder *builder, JSValue primitive) {
    if (kn_is_number(ctx, primitive)) {
        char digits[KN_NUMBER_CHARS];
        kn_append_latin1(ctx, builder, digits, kn_format_number(ctx, digits, primitive));
        return;
    }
    if (JS_IsException(builder->storage))
        return;
    JSValue string = kn_primitive_to_string(ctx, primitive);
    if (JS_IsException(string))
        fail_builder(builder);
    else
        kn_append_range(ctx, builder, string, 0, kn_string_length(ctx, string));
}

JSValue kn_builder_finish(JSContext *ctx, KnBuilder *builder) {
    if (JS_IsException(builder->storage))
        return JS_EXCEPTION;
    uint32_t length = builder->length;
    if (length <= 1 && (length == 0 || !builder->wide))
        return kn_new_latin1(ctx, kn_flat_bytes(ctx, builder->storage), length);
    if (is_newest_cell(ctx, builder) && !ctx->stress && ctx->fail_countdown == 0)
        ctx->heap_top = builder->storage - 1 + kn_flat_size(length, builder->wide);
    set_builder_length(ctx, builder, builder->capacity = length);
    if (!builder->wide)
        kn_flat_bytes(ctx, builder->storage)[length] = 0;
    return builder->storage;
}
