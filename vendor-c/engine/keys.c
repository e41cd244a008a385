/* Lists of keys. A large one in the heap ends in a hash index. Keys hash by address, so the index
 * is rebuilt when it is first used after a collection. */
#include "shape.h"

typedef struct KN_ALIASED {
    uint32_t collections;
    /* How many keys have entries. */
    uint32_t indexed;
    /* One more than a key's position, or 0. They are bytes if the positions fit. */
    uint32_t entries[];
} KeyIndex;

static uint32_t unindexed_size(uint32_t capacity) {
    return sizeof(KnKeys) + capacity * sizeof(KnKey) + ((capacity + 3) & ~3u);
}

static uint32_t index_entries(uint32_t capacity) {
    uint32_t entries = KN_LINEAR_KEYS * 2;
    while (entries < capacity + capacity / 3)
        entries *= 2;
    return entries;
}

static uint32_t key_index_bytes(uint32_t capacity) {
    return index_entries(capacity) * (capacity <= UINT8_MAX ? 1 : 4);
}

uint32_t kn_keys_size(uint32_t capacity) {
    uint32_t size = unindexed_size(capacity);
    return capacity <= KN_LINEAR_KEYS ? size : size + sizeof(KeyIndex) + key_index_bytes(capacity);
}

static KeyIndex *key_index(const JSContext *ctx, JSValue keys) {
    return (KeyIndex *)(KN_CELL(char, keys) + unindexed_size(kn_count(ctx, keys)));
}

void kn_reindex_keys(JSContext *ctx, JSValue keys) {
    if (kn_count(ctx, keys) > KN_LINEAR_KEYS)
        key_index(ctx, keys)->collections = ctx->collections - 1;
}

JSValue kn_copy_keys(JSContext *ctx, JSValue shape, uint32_t capacity) {
    if (capacity > KN_MAX_COUNT)
        return JS_ThrowRangeError(ctx, "an object can have at most %d properties", KN_MAX_COUNT);
    uint32_t size = kn_keys_size(capacity), count = 0;
    if (!KN_RESERVE(size, &shape))
        return JS_EXCEPTION;
    JSValue copy = kn_take(ctx, size);
    KnKeys *cell = KN_CELL(KnKeys, copy);
    cell->header = KN_HEADER(KN_KEYS, capacity);
    if (shape != JS_UNDEFINED) {
        const KnShape *source = KN_CELL(KnShape, shape);
        count = source->count;
        kn_copy_values(cell->keys, kn_shape_keys(ctx, source), count);
        kn_copy_values(cell->keys + capacity, (const JSValue *)kn_shape_attributes(ctx, source),
                       (count + 3) / 4);
    }
    while (count < capacity)
        cell->keys[count++] = KN_HOLE;
    kn_reindex_keys(ctx, copy);
    return copy;
}

KN_INLINE uint32_t key_hash(KnKey key) {
    uint32_t hash = key * 0x9e3779b1u;
    return hash ^ hash >> 16;
}

KN_INLINE uint32_t key_index_entry(const KeyIndex *index, bool small, uint32_t position) {
    return small ? ((const uint8_t *)index->entries)[position] : index->entries[position];
}

static KN_NOINLINE int32_t find_indexed_key(JSContext *ctx, const KnShape *shape, KnKey key) {
    const KnKey *keys = kn_shape_keys(ctx, shape);
    uint32_t capacity = kn_count(ctx, shape->keys), mask = index_entries(capacity) - 1;
    bool small = capacity <= UINT8_MAX;
    KeyIndex *index = key_index(ctx, shape->keys);
    if (index->collections != ctx->collections) {
        memset(index->entries, 0, key_index_bytes(capacity));
        index->collections = ctx->collections;
        index->indexed = 0;
    }
    while (index->indexed < shape->count) {
        KnKey added = keys[index->indexed++];
        if (added == KN_HOLE)
            continue;
        uint32_t position = key_hash(added) & mask;
        while (key_index_entry(index, small, position) != 0)
            position = (position + 1) & mask;
        if (small)
            ((uint8_t *)index->entries)[position] = (uint8_t)index->indexed;
        else
            index->entries[position] = index->indexed;
    }
    for (uint32_t position = key_hash(key);; position++) {
        uint32_t entry = key_index_entry(index, small, position & mask);
        if (entry == 0 || keys[entry - 1] == key)
            return entry <= shape->count ? (int32_t)entry - 1 : -1;
    }
}

int32_t kn_find_key(JSContext *ctx, const KnShape *shape, KnKey key) {
    if (shape->count > KN_LINEAR_KEYS && kn_in_heap(ctx, shape->keys))
        return find_indexed_key(ctx, shape, key);
    const KnKey *keys = kn_shape_keys(ctx, shape);
    if (KN_SNAPSHOTS && shape->count > KN_LINEAR_KEYS &&
        kn_is_kind(ctx, shape->keys, KN_FROZEN_KEYS))
        return kn_frozen_find(ctx, shape->keys, keys, shape->count, 1, key);
    for (const KnKey *candidate = keys + shape->count; candidate != keys;) {
        if (*--candidate == key)
            return (int32_t)(candidate - keys);
    }
    return -1;
}
