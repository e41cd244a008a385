/* The tables that live in scratch between collections: the look-up cache, the memo, and the
 * buckets of shared shapes, in that order. */
#include "cache.h"
#include "machine_code.h"

#define MIN_CACHE_ENTRIES 4
#define MAX_CACHE_ENTRIES 4096
#define MAX_SHAPE_BUCKETS 65536
#define MEMO_WAYS 4

typedef struct KN_ALIASED {
    JSValue first, second, value;
} Memo;

static uint32_t power_of_two_within(uint32_t wanted, uint32_t least, uint32_t most) {
    while (least < most && least * 2 <= wanted)
        least *= 2;
    return least;
}

static uint32_t cache_entries(uint32_t heap_size) {
    return power_of_two_within(heap_size / 256, MIN_CACHE_ENTRIES, MAX_CACHE_ENTRIES);
}

static uint32_t memo_sets(uint32_t heap_size) {
    return power_of_two_within(heap_size / 8192, 1, 256);
}

static uint32_t shape_bucket_count(uint32_t heap_size) {
    return power_of_two_within(heap_size / 1024, 2, MAX_SHAPE_BUCKETS);
}

uint32_t kn_scratch_size(uint32_t heap_size) {
    uint32_t tables = cache_entries(heap_size) * sizeof(KnCacheEntry) +
                      memo_sets(heap_size) * MEMO_WAYS * sizeof(Memo) +
                      shape_bucket_count(heap_size) * sizeof(JSValue);
    /* A word of marks and a forwarding address for every 32 words of the rest. */
    uint32_t collector = (heap_size / (128 + 8) + 1) * 8;
    return tables > collector ? tables : collector;
}

static Memo *memos(const JSContext *ctx) {
    return (Memo *)((char *)ctx->cache + ctx->cache_mask + sizeof(KnCacheEntry));
}

JSValue *kn_shape_buckets(const JSContext *ctx) {
    return (JSValue *)(memos(ctx) + (ctx->memo_mask + 1) * MEMO_WAYS);
}

void kn_cache_clear(JSContext *ctx) {
    KnCacheEntry *end = (KnCacheEntry *)memos(ctx);
    for (KnCacheEntry *entry = ctx->cache; entry < end; entry += MIN_CACHE_ENTRIES)
        entry[0].shape = entry[1].shape = entry[2].shape = entry[3].shape = 0;
    ctx->inherited_keys = 0;
    if (ctx->compiled)
        ctx->compiled->forget(ctx);
}

void kn_reset_scratch(JSContext *ctx) {
    ctx->cache_mask = (cache_entries(ctx->heap_size) - 1) * sizeof(KnCacheEntry);
    ctx->memo_mask = (uint16_t)(memo_sets(ctx->heap_size) - 1);
    ctx->bucket_mask = (uint16_t)(shape_bucket_count(ctx->heap_size) - 1);
    kn_cache_clear(ctx);
    JSValue *end = kn_shape_buckets(ctx) + ctx->bucket_mask + 1;
    memset(memos(ctx), 0, (size_t)((char *)end - (char *)memos(ctx)));
}

const KnCacheEntry *kn_cache_find_displaced(const JSContext *ctx, const KnCacheEntry *first,
                                            JSValue shape, KnKey used_key) {
    for (uint32_t way = 1; way < KN_CACHE_WAYS; way++) {
        KnCacheEntry *entry = kn_cache_way(ctx, first, way);
        if (entry->shape != shape || entry->key != used_key)
            continue;
        if (way == 1)
            return entry;
        /* Entries in use rise to where the interpreter sees them, and idle ones sink. */
        KnCacheEntry found = *entry, *front = kn_cache_way(ctx, first, ctx->budget & 1);
        *entry = *front;
        *front = found;
        return front;
    }
    return NULL;
}

void kn_cache_store(JSContext *ctx, JSValue shape, KnKey key, KnCacheUse use, int32_t place,
                    uint32_t extra) {
    KnCacheEntry *entry = kn_cache_slot(ctx, shape, key, use);
    if (entry->shape != 0 && !kn_cache_hit(entry, shape, key, use)) {
        uint32_t way = 1;
        while (way < KN_CACHE_WAYS && kn_cache_way(ctx, entry, way)->shape != 0)
            way++;
        /* In a full group the budget picks the loser, so that no cycle of keys always misses. */
        if (way == KN_CACHE_WAYS)
            way = 1 + (uint32_t)ctx->budget % (KN_CACHE_WAYS - 1);
        *kn_cache_way(ctx, entry, way) = *entry;
    }
    *entry = (KnCacheEntry){shape, key + use, place, extra};
}

void kn_cache_forget(JSContext *ctx, JSValue shape, KnKey key) {
    if (JS_IsInt(key))
        return;
    if ((KN_CELL(KnShape, shape)->flags & KN_SHAPE_WATCHED) &&
        (ctx->inherited_keys & kn_key_bit(key))) {
        kn_cache_clear(ctx);
        return;
    }
    /* An owned shape has no transitions. */
    for (KnCacheUse use = KN_CACHE_READ; use <= KN_CACHE_WRITE; use += KN_CACHE_WRITE) {
        const KnCacheEntry *first = kn_cache_slot(ctx, shape, key, use);
        for (uint32_t way = 0; way < KN_CACHE_WAYS; way++) {
            if (kn_cache_way(ctx, first, way)->shape == shape)
                kn_cache_way(ctx, first, way)->shape = 0;
        }
    }
}

/* A miss costs an allocation, so the choice of a set must not depend on any address. */
static Memo *memo_set(const JSContext *ctx, JSValue first) {
    uint32_t hash = kn_is_object(ctx, first) ? 0 : kn_count(ctx, first);
    return memos(ctx) + (hash & ctx->memo_mask) * MEMO_WAYS;
}

JSValue kn_recall(JSContext *ctx, JSValue first, JSValue second) {
    const Memo *set = memo_set(ctx, first);
    for (int way = 0; way < MEMO_WAYS; way++) {
        if (set[way].first == first && set[way].second == second)
            return set[way].value;
    }
    return KN_HOLE;
}

void kn_remember(JSContext *ctx, JSValue first, JSValue second, JSValue value) {
    Memo *set = memo_set(ctx, first);
    for (int way = MEMO_WAYS - 1; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = (Memo){first, second, value};
}
