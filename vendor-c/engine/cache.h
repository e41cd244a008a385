/* The look-up cache: one table for all code, keyed by a shape and a key.
 *
 * An entry about a receiver's own property holds as long as the shape does; an owned shape forgets
 * the key when it changes. An entry that looked further, at a prototype or into flash, also sets
 * the key's bit in ctx->inherited_keys, and a watched object that changes such a key clears the
 * table. A hit only ever saves time, never an allocation: heap use must not depend on addresses. */
#ifndef KN_CACHE_H
#define KN_CACHE_H

#include "value.h"

/* What an entry is for. It is added to the key, which is a reference. */
typedef enum {
    KN_CACHE_READ = 0,
    KN_CACHE_WRITE = 2,
    /* `extra` is the shape with this key added as a plain property. */
    KN_CACHE_TRANSITION = 3,
} KnCacheUse;

/* A positive `place` is a byte offset in the receiver; for a write, `extra` is then 0 or the shape
 * that the receiver takes. A small negative one is the negated offset of the spill cell's
 * reference, with the offset in that cell in `extra`. */
enum {
    /* The value is at the address `extra`. */
    KN_PLACE_FIXED = 0,
    /* `extra` is the getter or the setter. */
    KN_PLACE_ACCESSOR = -0x10000,
    /* The write adds a plain property, and nothing inherited stands in its way. */
    KN_PLACE_NEW = -0x10001,
    /* Some frozen objects of this shape have twins: look again, under the holder's shape. */
    KN_PLACE_VARIES = -0x10002,
};

/* Other things are cached under "shapes" that no cell has as its first word, with the answer in
 * `extra`: an atom by its text's hash, a literal's shape by its keys cell, and an instance's shape
 * by its prototype. */
#define KN_ATOM_CACHE_SHAPE 0xfffffffeu
#define KN_LITERAL_CACHE_SHAPE 0xfffffffcu
#define KN_INSTANCE_CACHE_SHAPE(slots) (0xffff0070u + ((slots) << 8))

KN_INLINE KnCacheEntry *kn_cache_slot(const JSContext *ctx, JSValue shape, KnKey key,
                                      KnCacheUse use) {
    uint32_t offset = ((shape ^ key) << 2 ^ (use == KN_CACHE_READ ? 0 : (uint32_t)use << 6));
    return (KnCacheEntry *)((char *)ctx->cache + (offset & ctx->cache_mask));
}

KN_INLINE bool kn_cache_hit(const KnCacheEntry *entry, JSValue shape, KnKey key, KnCacheUse use) {
    return entry->shape == shape && entry->key == key + use;
}

/* An entry that another displaces stays in its aligned group of four ways. Way 0 is `entry`. The
 * interpreter looks at two ways, and everything else at all. */
#define KN_CACHE_WAYS 4
KN_INLINE KnCacheEntry *kn_cache_way(const JSContext *ctx, const KnCacheEntry *entry,
                                     uint32_t way) {
    return (KnCacheEntry *)((char *)ctx->cache +
                            (((const char *)entry - (char *)ctx->cache) ^ way * sizeof *entry));
}

const KnCacheEntry *kn_cache_find_displaced(const JSContext *ctx, const KnCacheEntry *first,
                                            JSValue shape, KnKey used_key);

/* Returns NULL on a miss. */
KN_INLINE const KnCacheEntry *kn_cache_find(const JSContext *ctx, JSValue shape, KnKey key,
                                            KnCacheUse use) {
    const KnCacheEntry *entry = kn_cache_slot(ctx, shape, key, use);
    return KN_LIKELY(kn_cache_hit(entry, shape, key, use))
               ? entry
               : kn_cache_find_displaced(ctx, entry, shape, key + use);
}

/* The slot that a read or write entry with a place above KN_PLACE_ACCESSOR names. */
KN_INLINE JSValue *kn_cached_slot(const JSContext *ctx, const KnCacheEntry *entry, void *receiver) {
    if (entry->place > 0)
        return (JSValue *)((char *)receiver + entry->place);
    if (entry->place == KN_PLACE_FIXED)
        return kn_pointer(ctx, entry->extra);
    JSValue spill = *(JSValue *)((char *)receiver - entry->place);
    return kn_pointer(ctx, spill - 1 + entry->extra);
}

KN_INLINE uint32_t kn_key_bit(KnKey key) {
    return 1u << ((key >> 2 ^ key >> 7) & 31);
}

void kn_cache_store(JSContext *ctx, JSValue shape, KnKey key, KnCacheUse use, int32_t place,
                    uint32_t extra);
/* Call when an owned shape gains, loses or changes a key. */
void kn_cache_forget(JSContext *ctx, JSValue shape, KnKey key);
void kn_cache_clear(JSContext *ctx);

/* The bytes at the end of a heap of this size that are scratch. */
uint32_t kn_scratch_size(uint32_t heap_size);
/* Divides scratch among the cache, the memo and the shape table, and empties them. */
void kn_reset_scratch(JSContext *ctx);
/* The heads of the chains of shared shapes. */
JSValue *kn_shape_buckets(const JSContext *ctx);

#endif
