/* Finds and makes shapes. */
#include "shape.h"
#include "cache.h"

/* A shape that may not exist yet: `model`'s fields, with the keys that are listed. */
typedef struct {
    KnShape model;
    /* All but the last. Without `attributes`, they are plain. */
    const KnKey *keys;
    const uint8_t *attributes;
    KnKey last_key;
    uint32_t last_attributes;
} ShapeQuery;

static JSValue *shape_bucket(const JSContext *ctx, const KnShape *shape, KnKey first, KnKey last) {
    uint32_t hash = (shape->prototype + first * 3 + last * 31 + shape->count) * 0x9e3779b1u;
    return kn_shape_buckets(ctx) + (hash >> 16 & ctx->bucket_mask);
}

static void register_shape(JSContext *ctx, JSValue reference) {
    KnShape *shape = KN_CELL(KnShape, reference);
    const KnKey *keys = kn_shape_keys(ctx, shape);
    JSValue *bucket = shape_bucket(ctx, shape, shape->count > 1 ? keys[0] : 0,
                                   shape->count > 0 ? keys[shape->count - 1] : 0);
    shape->link = *bucket;
    *bucket = reference;
}

void kn_register_shapes(JSContext *ctx, JSValue chain) {
    while (chain != 0) {
        JSValue shape = chain;
        chain = KN_CELL(KnShape, shape)->link;
        register_shape(ctx, shape);
    }
}

static bool shape_matches(const JSContext *ctx, const KnShape *shape, const ShapeQuery *query) {
    const KnShape *model = &query->model;
    if (*(const uint32_t *)shape != *(const uint32_t *)model || shape->count != model->count ||
        shape->prototype != model->prototype)
        return false;
    if (shape->count == 0)
        return true;
    const KnKey *keys = kn_shape_keys(ctx, shape);
    const uint8_t *attributes = kn_shape_attributes(ctx, shape);
    uint32_t last = shape->count - 1u;
    if (keys[last] != query->last_key || attributes[last] != query->last_attributes)
        return false;
    for (uint32_t i = 0; i < last && keys != query->keys; i++) {
        if (keys[i] != query->keys[i] ||
            attributes[i] != (query->attributes ? query->attributes[i] : KN_PLAIN))
            return false;
    }
    return true;
}

/* Returns 0 if there is none. */
static JSValue find_shape(const JSContext *ctx, const ShapeQuery *query) {
    JSValue shape = *shape_bucket(ctx, &query->model, query->model.count > 1 ? query->keys[0] : 0,
                                  query->last_key);
    while (shape != 0 && !shape_matches(ctx, KN_CELL(KnShape, shape), query))
        shape = KN_CELL(KnShape, shape)->link;
    return shape;
}

static JSValue new_shape(JSContext *ctx, KnShape model) {
    if (!KN_RESERVE(sizeof(KnShape), &model.prototype, &model.keys))
        return JS_EXCEPTION;
    JSValue shape = kn_take(ctx, sizeof(KnShape));
    model.link = 0;
    *KN_CELL(KnShape, shape) = model;
    if (!(model.flags & KN_SHAPE_OWNED))
        register_shape(ctx, shape);
    return shape;
}

/* The shared shape that is `model`. */
static JSValue shared_shape(JSContext *ctx, KnShape model) {
    ShapeQuery query = {model, kn_shape_keys(ctx, &model), kn_shape_attributes(ctx, &model), 0, 0};
    if (model.count > 0) {
        query.last_key = query.keys[model.count - 1];
        query.last_attributes = query.attributes[model.count - 1];
    }
    JSValue shape = find_shape(ctx, &query);
    return shape != 0 ? shape : new_shape(ctx, model);
}

static KnShape plain_model(const JSContext *ctx, uint32_t count) {
    KnShape model = *KN_CELL(KnShape, ctx->rom->class_shapes[JS_CLASS_OBJECT]);
    model.inline_slots = (uint8_t)count;
    model.count = count & KN_MAX_COUNT;
    return model;
}

JSValue kn_empty_shape(JSContext *ctx, int class_id, JSValue prototype, uint32_t slots) {
    JSValue standard = ctx->rom->class_shapes[class_id];
    KnShape model = *KN_CELL(KnShape, standard);
    if (model.prototype == prototype && slots == 1)
        return standard;
    if (prototype != JS_NULL &&
        !(kn_shape(ctx, prototype)->flags & KN_SHAPE_WATCHED && kn_in_heap(ctx, prototype))) {
        KN_KEEP(&prototype);
        if (!kn_watch(ctx, prototype))
            return JS_EXCEPTION;
    }
    model.prototype = prototype;
    model.inline_slots = (uint8_t)slots;
    return shared_shape(ctx, model);
}

JSValue kn_literal_shape(JSContext *ctx, JSValue keys) {
    KnShape model = plain_model(ctx, kn_count(ctx, keys));
    model.keys = keys;
    const KnCacheEntry *entry = kn_cache_find(ctx, KN_LITERAL_CACHE_SHAPE, keys, KN_CACHE_READ);
    JSValue shape = entry ? entry->extra : shared_shape(ctx, model);
    if (JS_IsException(shape) ||
        !KN_RESERVE(sizeof(KnObject) + model.count * sizeof(JSValue), &shape))
        return JS_EXCEPTION;
    if (!entry)
        kn_cache_store(ctx, KN_LITERAL_CACHE_SHAPE, keys, KN_CACHE_READ, 0, shape);
    return shape;
}

JSValue kn_listed_shape(JSContext *ctx, const KnKey *keys, uint32_t count) {
    ShapeQuery query = {plain_model(ctx, count), keys, NULL, keys[count - 1], KN_PLAIN};
    JSValue shape = find_shape(ctx, &query);
    if (shape != 0)
        return shape;
    query.model.keys = kn_copy_keys(ctx, JS_UNDEFINED, count);
    if (JS_IsException(query.model.keys))
        return JS_EXCEPTION;
    kn_copy_values(kn_shape_keys(ctx, &query.model), keys, count);
    memset(kn_shape_attributes(ctx, &query.model), KN_PLAIN, count);
    return new_shape(ctx, query.model);
}

static KN_NOINLINE JSValue make_next_shape(JSContext *ctx, JSValue shape, KnKey key,
                                           uint32_t attributes) {
    const KnShape *base = KN_CELL(KnShape, shape);
    uint32_t count = base->count;
    ShapeQuery query = {*base, kn_shape_keys(ctx, base), kn_shape_attributes(ctx, base), key,
                        attributes};
    query.model.count++;
    if (count >= base->inline_slots)
        query.model.flags |= KN_SHAPE_SPILLED;
    JSValue next = find_shape(ctx, &query);
    if (next != 0)
        return next;

    bool has_next = count < kn_count(ctx, base->keys);
    if (has_next && query.keys[count] == key && query.attributes[count] == attributes)
        return new_shape(ctx, query.model);
    if (!has_next || query.keys[count] != KN_HOLE) {
        uint32_t capacity = count < base->inline_slots ? base->inline_slots : count + count / 2 + 2;
        KN_KEEP(&key, &query.model.prototype);
        query.model.keys = kn_copy_keys(ctx, shape, capacity);
        if (JS_IsException(query.model.keys))
            return JS_EXCEPTION;
    }
    kn_shape_keys(ctx, &query.model)[count] = key;
    kn_shape_attributes(ctx, &query.model)[count] = (uint8_t)attributes;
    return new_shape(ctx, query.model);
}

JSValue kn_next_shape(JSContext *ctx, JSValue shape, KnKey key, uint32_t attributes) {
    if (attributes != KN_PLAIN || JS_IsInt(key))
        return make_next_shape(ctx, shape, key, attributes);
    const KnCacheEntry *entry = kn_cache_find(ctx, shape, key, KN_CACHE_TRANSITION);
    if (entry)
        return entry->extra;
    KN_KEEP(&shape, &key);
    JSValue next = make_next_shape(ctx, shape, key, attributes);
    if (!JS_IsException(next))
        kn_cache_store(ctx, shape, key, KN_CACHE_TRANSITION, 0, next);
    return next;
}

JSValue kn_vary_shape(JSContext *ctx, JSValue shape, JSValue prototype, uint32_t flags) {
    KnShape model = *KN_CELL(KnShape, shape);
    model.prototype = prototype;
    model.flags = (uint8_t)flags;
    return shared_shape(ctx, model);
}

bool kn_own_shape(JSContext *ctx, JSValue object) {
    const KnShape *shared = kn_shape(ctx, object);
    if (shared->flags & KN_SHAPE_OWNED)
        return true;
    KN_KEEP(&object);
    JSValue keys = shared->count == 0 ? kn_rom_cell(ctx, KN_ROM_EMPTY_KEYS)
                                      : kn_copy_keys(ctx, kn_header(ctx, object), shared->count);
    if (JS_IsException(keys))
        return false;
    KnShape model = *kn_shape(ctx, object);
    model.flags |= KN_SHAPE_OWNED;
    model.keys = keys;
    JSValue shape = new_shape(ctx, model);
    if (JS_IsException(shape))
        return false;
    KN_CELL(KnObject, object)->shape = shape;
    return true;
}
