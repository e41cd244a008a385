/* Strings. Their text is always contiguous, so reading one never allocates. */
#ifndef KN_TEXT_H
#define KN_TEXT_H

#include "heap.h"

/* A view of a string's text, stale after any allocation. Wide text may hold only Latin-1. */
typedef struct {
    union {
        const uint8_t *bytes;
        const KnUnit *units;
    };
    uint32_t length;
    bool wide;
} KnText;

KN_INLINE uint32_t kn_string_length(const JSContext *ctx, JSValue string) {
    return kn_count(ctx, string);
}

KN_INLINE KnText kn_text(const JSContext *ctx, JSValue string) {
    const KnSlice *slice = KN_CELL(KnSlice, string);
    uint32_t header = slice->header;
    const uint8_t *bytes = (const uint8_t *)slice + sizeof(KnFlatString);
    if (KN_UNLIKELY(header & (KN_STRING_SLICE | KN_STRING_ALIAS)))
        bytes = KN_CELL(uint8_t, slice->base) +
                (header & KN_STRING_SLICE ? slice->offset : sizeof(KnFlatString));
    return (KnText){.bytes = bytes, .length = header >> 8, .wide = header & KN_STRING_WIDE};
}

KN_INLINE uint32_t kn_text_at(KnText text, uint32_t index) {
    return text.wide ? text.units[index] : text.bytes[index];
}

KN_INLINE JSValue kn_empty_string(const JSContext *ctx) {
    return kn_rom_cell(ctx, KN_ROM_EMPTY_STRING);
}

KN_INLINE JSValue kn_latin1_character(const JSContext *ctx, uint8_t character) {
    return kn_rom_cell(ctx, KN_ROM_CHARACTERS + character * 8u);
}

/* The size of a flat string's cell. */
KN_INLINE uint32_t kn_flat_size(uint32_t length, bool wide) {
    return sizeof(KnFlatString) + (((wide ? length * 2 : length + 1) + 3) & ~3u);
}

/* A flat string whose text the caller writes through kn_flat_bytes. */
JSValue kn_new_flat_string(JSContext *ctx, uint32_t length, bool wide);
KN_INLINE uint8_t *kn_flat_bytes(const JSContext *ctx, JSValue flat) {
    return KN_CELL(KnFlatString, flat)->bytes;
}

/* These two are kn_take for a string. */
KN_INLINE JSValue kn_take_flat_string(JSContext *ctx, uint32_t length, bool wide) {
    JSValue string = kn_take(ctx, kn_flat_size(length, wide));
    KnFlatString *flat = kn_heap_pointer(ctx, string - 1);
    flat->header = KN_HEADER(wide ? KN_STRING | KN_STRING_WIDE : KN_STRING, length);
    if (!wide)
        flat->bytes[length] = 0;
    return string;
}
KN_INLINE JSValue kn_take_slice(JSContext *ctx, JSValue base, uint32_t offset, uint32_t length,
                                bool wide) {
    JSValue string = kn_take(ctx, sizeof(KnSlice));
    uint32_t kind = KN_STRING | KN_STRING_SLICE | (wide ? KN_STRING_WIDE : 0);
    *KN_CELL(KnSlice, string) = (KnSlice){KN_HEADER(kind, length), base, offset};
    return string;
}

JSValue kn_throw_too_long(JSContext *ctx);

/* `bytes` must lie outside the heap. */
JSValue kn_new_latin1(JSContext *ctx, const void *bytes, uint32_t length);
JSValue kn_unit_string(JSContext *ctx, uint32_t unit);
/* start <= end <= length. */
JSValue kn_substring(JSContext *ctx, JSValue string, uint32_t start, uint32_t end);
JSValue kn_concat(JSContext *ctx, JSValue left, JSValue right);
/* Joins the primitives in the registers that an instruction lists. */
JSValue kn_concat_registers(JSContext *ctx, const JSValue *registers, const uint8_t *list);
/* Only a string at least this long can be the base of a slice. */
#define KN_SHARED_TEXT_LENGTH 64

/* Copies `count` units from `start` on. Narrowing keeps each unit's low byte. */
void kn_copy_text(void *target, bool wide, const KnText *source, uint32_t start, uint32_t count);
/* memcpy, quick for the few bytes that most strings have. */
void kn_copy_bytes(void *target, const void *source, uint32_t count);

/* Whether any unit is above 255. */
bool kn_needs_wide(const KnText *text);
int kn_compare_texts(const KnText *left, const KnText *right);
bool kn_strings_equal(const JSContext *ctx, JSValue left, JSValue right);
/* Negative, zero or positive, by UTF-16 units. */
int kn_compare_strings(const JSContext *ctx, JSValue left, JSValue right);
uint32_t kn_hash_text(const KnText *text);

#define KN_REPLACEMENT_CHARACTER 0xfffd
/* A malformed sequence gives one replacement for its longest valid start. */
uint32_t kn_decode_utf8(const uint8_t **next, const uint8_t *end);
/* Encodes the code point at *index, and returns its length in bytes. */
uint32_t kn_encode_utf8(const KnText *text, uint32_t *index, uint8_t *bytes);
/* Writes UTF-8, with U+FFFD for a lone surrogate. */
void kn_write_string(const JSContext *ctx, JSValue string, JSWriteFunc *write, void *opaque);

/* ---- Keys (atoms.c) ---- */

/* The integer key or the atom with a string's text. */
KnKey kn_intern(JSContext *ctx, JSValue string);
/* The same for a part of a string. It allocates only if the atom is new. */
KnKey kn_intern_range(JSContext *ctx, JSValue string, uint32_t start, uint32_t end);
/* The integer key that a text spells, or KN_HOLE. */
KnKey kn_integer_key(const KnText *text);
/* For the loader: the atom in ROM or an earlier image with this atom's text, or else itself. */
JSValue kn_flash_atom(const JSContext *ctx, JSValue atom);
/* Makes a new image's atom take the place of an equal one in the heap. If it returns true, a
 * collection must follow at once. */
bool kn_supersede_atom(JSContext *ctx, JSValue atom);
/* Whether a key is an array index, which goes beyond the integer keys up to 2^32 - 2. */
bool kn_array_index(const JSContext *ctx, KnKey key, uint32_t *index);
/* A key as programs see it: a string or a symbol. */
JSValue kn_key_value(JSContext *ctx, KnKey key);

/* ---- Building (builder.c) ---- */

/* After a failure the other calls do nothing, and kn_builder_finish returns JS_EXCEPTION. */
typedef struct {
    /* A flat string whose length is the capacity, or JS_EXCEPTION. */
    JSValue storage;
    uint32_t length, capacity;
    bool wide;
} KnBuilder;

/* Declares a builder that is kept until the end of the block. Every append may allocate. */
#define KN_BUILDER(name)                                                                           \
    KnBuilder name = {.storage = kn_empty_string(ctx)};                                            \
    KN_KEEP(&name.storage)

/* Makes room for `extra` more units, wide ones if `wide`. Returns false after a failure. */
bool kn_builder_reserve(JSContext *ctx, KnBuilder *builder, uint32_t extra, bool wide);
void kn_append_unit_slow(JSContext *ctx, KnBuilder *builder, uint32_t unit);
KN_INLINE void kn_append_unit(JSContext *ctx, KnBuilder *builder, uint32_t unit) {
    if (KN_LIKELY(builder->length < builder->capacity && !builder->wide && unit < 256))
        kn_flat_bytes(ctx, builder->storage)[builder->length++] = (uint8_t)unit;
    else
        kn_append_unit_slow(ctx, builder, unit);
}
void kn_append_code_point(JSContext *ctx, KnBuilder *builder, uint32_t code_point);
/* `bytes` must lie outside the heap. */
void kn_append_latin1(JSContext *ctx, KnBuilder *builder, const void *bytes, uint32_t length);
void kn_append_ascii(JSContext *ctx, KnBuilder *builder, const char *text);
void kn_append_range(JSContext *ctx, KnBuilder *builder, JSValue string, uint32_t start,
                     uint32_t end);
/* Appends ToString of a primitive. */
void kn_append_value(JSContext *ctx, KnBuilder *builder, JSValue primitive);
JSValue kn_builder_finish(JSContext *ctx, KnBuilder *builder);

#endif
