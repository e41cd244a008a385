/* Adds, changes and removes a holder's stored properties. Each step allocates first, so running
 * out of memory leaves the object as it was. */
#include "cache.h"
#include "frame.h"
#include "shape.h"

/* Integer keys below this, as in an arguments object, leave a shape shared. */
#define SHARED_INTEGER_KEYS 8

static uint32_t grown_capacity(uint32_t count) {
    return count + count / 2 + 2;
}

/* Cache entries name slots by position, and those of a watched holder by address. */
static void forget_layout(JSContext *ctx, JSValue holder) {
    const KnShape *shape = kn_shape(ctx, holder);
    for (uint32_t i = 0; i < shape->count; i++)
        kn_cache_forget(ctx, kn_header(ctx, holder), kn_shape_keys(ctx, shape)[i]);
}

/* Makes a place for one more value. A new spill cell takes over the last inline slot, so the caller
 * must mark the shape as spilled before the next allocation. */
static bool make_slot(JSContext *ctx, JSValue holder) {
    const KnShape *shape = kn_shape(ctx, holder);
    uint32_t last = shape->inline_slots - 1u;
    if (!(shape->flags & KN_SHAPE_SPILLED) && shape->count <= last)
        return true;
    bool spilled = shape->flags & KN_SHAPE_SPILLED;
    JSValue spill =
        spilled ? KN_CELL(KnObject, holder)->slots[last] : kn_rom_cell(ctx, KN_ROM_EMPTY_VALUES);
    if (shape->count < last + kn_count(ctx, spill))
        return true;
    KN_KEEP(&holder);
    spill = kn_resize_values(ctx, spill, grown_capacity(shape->count - last));
    if (JS_IsException(spill))
        return false;
    JSValue *slot = &KN_CELL(KnObject, holder)->slots[last];
    if (!spilled)
        kn_items(ctx, spill)[0] = *slot;
    *slot = spill;
    shape = kn_shape(ctx, holder);
    if (shape->flags & KN_SHAPE_WATCHED)
        forget_layout(ctx, holder);
    else if (shape->flags & KN_SHAPE_OWNED && !spilled)
        kn_cache_forget(ctx, kn_header(ctx, holder), kn_shape_keys(ctx, shape)[last]);
    return true;
}

/* An object that outgrows its slots while it is `this` is most likely being constructed, so later
 * instances of its prototype get more. */
static void learn_instance_size(JSContext *ctx, JSValue object) {
    const KnShape *shape = kn_shape(ctx, object);
    if (ctx->frame == ctx->stack_base || kn_frame(ctx, ctx->frame)[0] != object ||
        shape->class_id != JS_CLASS_OBJECT || shape->prototype == JS_NULL ||
        !kn_in_heap(ctx, shape->prototype))
        return;
    KnShape *family = kn_shape(ctx, shape->prototype);
    if (family->instance_slots < shape->count)
        family->instance_slots = (uint8_t)shape->count;
}

static bool add_to_shared(JSContext *ctx, JSValue holder, KnKey key, JSValue value,
                          uint32_t attributes) {
    JSValue next = JS_UNDEFINED;
    KN_KEEP(&holder, &value, &next);
    next = kn_next_shape(ctx, kn_header(ctx, holder), key, attributes);
    if (JS_IsException(next) || !make_slot(ctx, holder))
        return false;
    KN_CELL(KnObject, holder)->shape = next;
    const KnShape *shape = KN_CELL(KnShape, next);
    *kn_slot(ctx, holder, shape, shape->count - 1u) = value;
    if (shape->flags & KN_SHAPE_SPILLED)
        learn_instance_size(ctx, holder);
    return true;
}

/* A dictionary that has been emptied gives its room back. Both cells shrink in place. */
static void shrink_storage(JSContext *ctx, JSValue holder) {
    const KnShape *shape = kn_shape(ctx, holder);
    uint32_t capacity = shape->count * 2u + 8;
    if (kn_count(ctx, shape->keys) <= capacity * 2)
        return;
    const uint8_t *attributes = kn_shape_attributes(ctx, shape);
    KN_CELL(KnKeys, shape->keys)->header = KN_HEADER(KN_KEYS, capacity);
    memcpy(kn_shape_attributes(ctx, shape), attributes, shape->count);
    if (!(shape->flags & KN_SHAPE_SPILLED))
        return;
    JSValue spill = KN_CELL(KnObject, holder)->slots[shape->inline_slots - 1];
    if (kn_count(ctx, spill) > capacity)
        KN_CELL(KnValues, spill)->header = KN_HEADER(KN_VALUES, capacity);
}

static void drop_deleted_keys(JSContext *ctx, JSValue holder) {
    forget_layout(ctx, holder);
    KnShape *shape = kn_shape(ctx, holder);
    KnKey *keys = kn_shape_keys(ctx, shape);
    uint8_t *attributes = kn_shape_attributes(ctx, shape);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < shape->count; i++) {
        KnKey key = keys[i];
        if (key == KN_HOLE)
            continue;
        JSValue *slot = kn_slot(ctx, holder, shape, i), value = *slot;
        keys[i] = *slot = KN_HOLE;
        keys[kept] = key;
        attributes[kept] = attributes[i];
        *kn_slot(ctx, holder, shape, kept++) = value;
    }
    shape->count = kept & KN_MAX_COUNT;
    shape->link = 0;
    shrink_storage(ctx, holder);
    kn_reindex_keys(ctx, shape->keys);
}

static bool add_to_owned(JSContext *ctx, JSValue holder, KnKey key, JSValue value,
                         uint32_t attributes) {
    KN_KEEP(&holder, &key, &value);
    if (!kn_own_shape(ctx, holder))
        return false;
    KnShape *shape = kn_shape(ctx, holder);
    if (shape->count == kn_count(ctx, shape->keys) && shape->link > shape->count / 8u)
        drop_deleted_keys(ctx, holder);
    if (shape->count == kn_count(ctx, shape->keys)) {
        JSValue keys = kn_copy_keys(ctx, kn_header(ctx, holder), grown_capacity(shape->count));
        if (JS_IsException(keys))
            return false;
        kn_shape(ctx, holder)->keys = keys;
    }
    if (!make_slot(ctx, holder))
        return false;
    shape = kn_shape(ctx, holder);
    uint32_t index = shape->count++;
    if (index >= shape->inline_slots)
        shape->flags |= KN_SHAPE_SPILLED;
    kn_shape_keys(ctx, shape)[index] = key;
    kn_shape_attributes(ctx, shape)[index] = (uint8_t)attributes;
    *kn_slot(ctx, holder, shape, index) = value;
    kn_cache_forget(ctx, kn_header(ctx, holder), key);
    if (JS_IsInt(key) && shape->flags & KN_SHAPE_WATCHED)
        ctx->indexed_prototypes = true;
    return true;
}

bool kn_store_new(JSContext *ctx, JSValue holder, KnKey key, JSValue value, uint32_t attributes) {
    const KnShape *shape = kn_shape(ctx, holder);
    if (shape->flags & KN_SHAPE_OWNED || shape->count >= KN_MAX_SHARED_KEYS ||
        (JS_IsInt(key) && key >= kn_int(SHARED_INTEGER_KEYS)))
        return add_to_owned(ctx, holder, key, value, attributes);
    return add_to_shared(ctx, holder, key, value, attributes);
}

bool kn_store_attributes(JSContext *ctx, JSValue holder, uint32_t index, uint32_t attributes) {
    /* The cache holds an accessor's functions, which the caller is about to change. */
    if (kn_shape_attributes(ctx, kn_shape(ctx, holder))[index] == attributes &&
        !(attributes & KN_ACCESSOR))
        return true;
    KN_KEEP(&holder);
    if (!kn_own_shape(ctx, holder))
        return false;
    const KnShape *shape = kn_shape(ctx, holder);
    kn_shape_attributes(ctx, shape)[index] = (uint8_t)attributes;
    kn_cache_forget(ctx, kn_header(ctx, holder), kn_shape_keys(ctx, shape)[index]);
    return true;
}

bool kn_store_remove(JSContext *ctx, JSValue holder, uint32_t index) {
    KN_KEEP(&holder);
    if (!kn_own_shape(ctx, holder))
        return false;
    KnShape *shape = kn_shape(ctx, holder);
    KnKey *key = &kn_shape_keys(ctx, shape)[index];
    kn_cache_forget(ctx, kn_header(ctx, holder), *key);
    *key = *kn_slot(ctx, holder, shape, index) = KN_HOLE;
    if (++shape->link > shape->count / 2u + 4)
        drop_deleted_keys(ctx, holder);
    return true;
}
