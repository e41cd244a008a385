/* Interns strings as property keys.
 *
 * An atom lies in ROM, in an image or in the heap. The first two are sorted, and searched by
 * halves. Those in the heap are in a hash table that the collector treats as weak: 0 is an unused
 * entry and KN_HOLE a dead one. */
#include "cache.h"
#include "image.h"

#define MIN_ATOM_ENTRIES 8

static bool spells_index(const KnText *text, uint32_t *index) {
    if (text->length - 1 > 9 || (kn_text_at(*text, 0) == '0' && text->length > 1))
        return false;
    uint32_t value = 0;
    for (uint32_t i = 0; i < text->length; i++) {
        uint32_t digit = kn_text_at(*text, i) - '0';
        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *index = value;
    return value != UINT32_MAX;
}

KnKey kn_integer_key(const KnText *text) {
    uint32_t index;
    return spells_index(text, &index) && index <= KN_INT_MAX ? kn_int((int32_t)index) : KN_HOLE;
}

bool kn_array_index(const JSContext *ctx, KnKey key, uint32_t *index) {
    *index = key >> 1;
    if (JS_IsInt(key))
        return true;
    if (!kn_is_string(ctx, key) || kn_string_length(ctx, key) != 10)
        return false;
    KnText text = kn_text(ctx, key);
    return spells_index(&text, index);
}

JSValue kn_key_value(JSContext *ctx, KnKey key) {
    return JS_IsInt(key) ? kn_primitive_to_string(ctx, key) : key;
}

/* Orders a flat string against a text: by length, then by units. */
static int order_against(const JSContext *ctx, JSValue flat, const KnText *text) {
    int difference = (int)kn_string_length(ctx, flat) - (int)text->length;
    if (difference != 0)
        return difference;
    KnText candidate = kn_text(ctx, flat);
    return kn_compare_texts(&candidate, text);
}

static JSValue search_sorted(const JSContext *ctx, const JSValue *strings, uint32_t count,
                             const KnText *text) {
    while (count > 0) {
        uint32_t half = count / 2;
        int order = order_against(ctx, strings[half], text);
        if (order == 0)
            return strings[half];
        if (order < 0)
            strings += half + 1;
        count = order < 0 ? count - half - 1 : half;
    }
    return KN_HOLE;
}

static JSValue search_rom(const JSContext *ctx, const KnText *text) {
    const JSValue *mark = ctx->rom->atom_marks;
    for (uint32_t runs = ctx->rom->atom_run_count; runs > 1;) {
        uint32_t half = runs / 2;
        bool beyond = order_against(ctx, mark[half], text) <= 0;
        mark += beyond ? half : 0;
        runs = beyond ? runs - half : half;
    }
    for (JSValue atom = mark[0]; atom != mark[1];) {
        int order = order_against(ctx, atom, text);
        if (order >= 0)
            return order == 0 ? atom : KN_HOLE;
        atom += kn_flat_size(kn_string_length(ctx, atom), kn_header(ctx, atom) & KN_STRING_WIDE);
    }
    return KN_HOLE;
}

static JSValue find_in_flash(const JSContext *ctx, const KnText *text) {
    if (text->length == 0)
        return kn_empty_string(ctx);
    if (text->length == 1 && kn_text_at(*text, 0) <= 0xff)
        return kn_latin1_character(ctx, (uint8_t)kn_text_at(*text, 0));
    JSValue atom = KN_HOLE;
    for (const KnLink *link = kn_newest_link(ctx); link && atom == KN_HOLE;
         link = kn_previous_link(ctx, link))
        atom = search_sorted(ctx, link->constants, link->string_count, text);
    return atom != KN_HOLE ? atom : search_rom(ctx, text);
}

/* The entry with this text, or else the unused one that ends its probe sequence. */
static JSValue *probe_atoms(const JSContext *ctx, JSValue table, const KnText *text,
                            uint32_t hash) {
    JSValue *entries = KN_CELL(KnBytes, table)->words;
    for (uint32_t mask = kn_count(ctx, table) - 1;; hash++) {
        JSValue *entry = &entries[hash & mask];
        if (*entry == 0 || (*entry != KN_HOLE && order_against(ctx, *entry, text) == 0))
            return entry;
    }
}

static void insert_atom(JSContext *ctx, JSValue table, JSValue atom) {
    KnText text = kn_text(ctx, atom);
    *probe_atoms(ctx, table, &text, kn_hash_text(&text)) = atom;
    ctx->atom_count++;
}

static bool make_room_for_atom(JSContext *ctx) {
    uint32_t size = ctx->atoms == JS_UNDEFINED ? 0 : kn_count(ctx, ctx->atoms);
    if (ctx->atom_count < size - size / 4)
        return true;
    uint32_t live = 0, new_size = MIN_ATOM_ENTRIES;
    for (uint32_t i = 0; i < size; i++)
        live += JS_IsPtr(KN_CELL(KnBytes, ctx->atoms)->words[i]);
    while (new_size < live * 2)
        new_size *= 2;
    JSValue table = kn_new_bytes(ctx, new_size * sizeof(JSValue));
    if (JS_IsException(table))
        return false;
    memset(kn_bytes(ctx, table), 0, new_size * sizeof(JSValue));
    ctx->atom_count = 0;
    for (uint32_t i = 0; i < size; i++) {
        JSValue atom = KN_CELL(KnBytes, ctx->atoms)->words[i];
        if (JS_IsPtr(atom))
            insert_atom(ctx, table, atom);
    }
    ctx->atoms = table;
    return true;
}

static KnKey find_key(JSContext *ctx, const KnText *text) {
    if (text->length > 0 && kn_text_at(*text, 0) - '0' <= 9) {
        KnKey integer = kn_integer_key(text);
        if (integer != KN_HOLE)
            return integer;
    }
    uint32_t hash = kn_hash_text(text);
    const KnCacheEntry *entry = kn_cache_find(ctx, KN_ATOM_CACHE_SHAPE, hash << 2, KN_CACHE_READ);
    if (entry && order_against(ctx, entry->extra, text) == 0)
        return entry->extra;
    JSValue atom = ctx->atoms == JS_UNDEFINED ? 0 : *probe_atoms(ctx, ctx->atoms, text, hash);
    if (atom == 0)
        atom = find_in_flash(ctx, text);
    if (atom != KN_HOLE)
        kn_cache_store(ctx, KN_ATOM_CACHE_SHAPE, hash << 2, KN_CACHE_READ, 0, atom);
    return atom;
}

static KnText text_range(const JSContext *ctx, JSValue string, uint32_t start, uint32_t end) {
    KnText text = kn_text(ctx, string);
    text.bytes += start << text.wide;
    text.length = end - start;
    return text;
}

static KN_NOINLINE KnKey add_atom(JSContext *ctx, JSValue string, uint32_t start, uint32_t end) {
    KN_KEEP(&string);
    if (!make_room_for_atom(ctx))
        return JS_EXCEPTION;
    KnText text = text_range(ctx, string, start, end);
    bool wide = kn_needs_wide(&text);
    JSValue atom = string;
    uint32_t flat_header = KN_HEADER(wide ? KN_STRING | KN_STRING_WIDE : KN_STRING, text.length);
    if (kn_header(ctx, string) != flat_header || !kn_in_heap(ctx, string)) {
        atom = kn_new_flat_string(ctx, text.length, wide);
        if (JS_IsException(atom))
            return atom;
        text = text_range(ctx, string, start, end);
        kn_copy_text(kn_flat_bytes(ctx, atom), wide, &text, 0, text.length);
    }
    KN_CELL(KnFlatString, atom)->header |= KN_STRING_ATOM;
    insert_atom(ctx, ctx->atoms, atom);
    return atom;
}

KnKey kn_intern_range(JSContext *ctx, JSValue string, uint32_t start, uint32_t end) {
    KnText text = text_range(ctx, string, start, end);
    KnKey key = find_key(ctx, &text);
    return key != KN_HOLE ? key : add_atom(ctx, string, start, end);
}

static void make_alias(JSContext *ctx, JSValue string, JSValue atom) {
    KnSlice *alias = KN_CELL(KnSlice, string);
    alias->header = (kn_header(ctx, atom) & ~(uint32_t)KN_STRING_ATOM) | KN_STRING_ALIAS;
    alias->base = atom;
}

KnKey kn_intern(JSContext *ctx, JSValue string) {
    uint32_t header = kn_header(ctx, string), length = header >> 8;
    if (header & (KN_STRING_ATOM | KN_STRING_ALIAS))
        return header & KN_STRING_ATOM ? string : KN_CELL(KnSlice, string)->base;
    KnText text = kn_text(ctx, string);
    KnKey key = find_key(ctx, &text);
    if (key == KN_HOLE)
        return add_atom(ctx, string, 0, length);
    /* The next look-up is then free. A longer string may be the base of a slice. */
    if (!JS_IsInt(key) && length - 1 < KN_SHARED_TEXT_LENGTH - 1 && kn_in_heap(ctx, string))
        make_alias(ctx, string, key);
    return key;
}

JSValue kn_flash_atom(const JSContext *ctx, JSValue atom) {
    KnText text = kn_text(ctx, atom);
    JSValue earlier = find_in_flash(ctx, &text);
    return earlier == KN_HOLE ? atom : earlier;
}

bool kn_supersede_atom(JSContext *ctx, JSValue atom) {
    if (ctx->atoms == JS_UNDEFINED)
        return false;
    KnText text = kn_text(ctx, atom);
    JSValue *entry = probe_atoms(ctx, ctx->atoms, &text, kn_hash_text(&text));
    if (*entry == 0)
        return false;
    make_alias(ctx, *entry, atom);
    *entry = KN_HOLE;
    return true;
}
