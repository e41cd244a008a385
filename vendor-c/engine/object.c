/* Creates objects, and gets and sets their prototypes and extensibility. */
#include "cache.h"
#include "frame.h"
#include "shape.h"

static JSValue new_shaped(JSContext *ctx, JSValue shape) {
    const KnShape *layout = KN_CELL(KnShape, shape);
    uint32_t words = layout->inline_slots + kn_class_fields[layout->class_id];
    if (!KN_RESERVE(sizeof(KnObject) + words * sizeof(JSValue), &shape))
        return JS_EXCEPTION;
    return kn_take_object(ctx, shape, words);
}

static KN_NOINLINE JSValue cache_instance_shape(JSContext *ctx, JSValue prototype, uint32_t slots) {
    KN_KEEP(&prototype);
    JSValue shape = kn_empty_shape(ctx, JS_CLASS_OBJECT, prototype, slots);
    if (!JS_IsException(shape))
        kn_cache_store(ctx, KN_INSTANCE_CACHE_SHAPE(slots), prototype, KN_CACHE_READ, 0, shape);
    return shape;
}

/* The slots that other instances of a prototype have needed, if those are more. */
KN_INLINE uint32_t instance_slots(const JSContext *ctx, JSValue prototype, uint32_t slots) {
    if (prototype != JS_NULL && kn_shape(ctx, prototype)->instance_slots > slots)
        slots = kn_shape(ctx, prototype)->instance_slots;
    return slots < 1 ? 1 : slots > KN_MAX_INLINE_SLOTS ? KN_MAX_INLINE_SLOTS : slots;
}

static JSValue new_plain_object(JSContext *ctx, JSValue prototype, uint32_t slots) {
    slots = instance_slots(ctx, prototype, slots);
    const KnCacheEntry *entry =
        kn_cache_find(ctx, KN_INSTANCE_CACHE_SHAPE(slots), prototype, KN_CACHE_READ);
    JSValue shape = KN_LIKELY(entry) ? entry->extra : cache_instance_shape(ctx, prototype, slots);
    return JS_IsException(shape) ? shape : new_shaped(ctx, shape);
}

JSValue kn_new_object(JSContext *ctx, uint32_t slots) {
    return new_plain_object(ctx, KN_ROM(ObjectPrototype), slots);
}

JSValue kn_new_object_from(JSContext *ctx, const KnKey *keys, const JSValue *values,
                           uint32_t count) {
    if (count == 0)
        return kn_new_object(ctx, 1);
    JSValue shape = kn_listed_shape(ctx, keys, count);
    uint32_t size = sizeof(KnObject) + count * sizeof(JSValue);
    if (JS_IsException(shape) || !KN_RESERVE(size, &shape))
        return JS_EXCEPTION;
    JSValue object = kn_take(ctx, size);
    KN_CELL(KnObject, object)->shape = shape;
    kn_copy_values(KN_CELL(KnObject, object)->slots, values, count);
    return object;
}

JSValue kn_new_instance(JSContext *ctx, int class_id, JSValue prototype) {
    JSValue shape = ctx->rom->class_shapes[class_id];
    if (prototype != JS_UNDEFINED) {
        if (class_id == JS_CLASS_OBJECT)
            return new_plain_object(ctx, prototype, 2);
        shape = kn_empty_shape(ctx, class_id, prototype, 1);
    }
    JSValue instance = JS_IsException(shape) ? shape : new_shaped(ctx, shape);
    if (class_id == JS_CLASS_ARRAY && !JS_IsException(instance)) {
        KN_CELL(KnArray, instance)->length = kn_int(0);
        KN_CELL(KnArray, instance)->elements = kn_rom_cell(ctx, KN_ROM_EMPTY_VALUES);
    }
    return instance;
}

JSValue kn_new_receiver(JSContext *ctx, JSValue constructor, JSValue new_target) {
    uint32_t slots = kn_function_header(ctx, kn_code_of(ctx, constructor))->instance_slots;
    JSValue prototype = kn_get(ctx, new_target, KN_ATOM(prototype));
    if (KN_UNLIKELY(!kn_is_object(ctx, prototype))) {
        if (prototype == KN_TAIL_CALL || JS_IsException(prototype))
            return prototype == KN_TAIL_CALL ? KN_HOLE : prototype;
        prototype = KN_ROM(ObjectPrototype);
    }
    return new_plain_object(ctx, prototype, slots);
}

JSValue kn_cached_instance_shape(const JSContext *ctx, JSValue prototype, uint32_t slots) {
    const KnCacheEntry *entry =
        kn_cache_find(ctx, KN_INSTANCE_CACHE_SHAPE(instance_slots(ctx, prototype, slots)),
                      prototype, KN_CACHE_READ);
    return entry ? entry->extra : 0;
}

JSValue kn_take_receiver(JSContext *ctx, JSValue new_target, uint32_t slots) {
    const KnCacheEntry *entry =
        kn_cache_find(ctx, kn_header(ctx, new_target), KN_ATOM(prototype), KN_CACHE_READ);
    JSValue prototype = KN_LIKELY(entry && entry->place > KN_PLACE_ACCESSOR)
                            ? *kn_cached_slot(ctx, entry, kn_cell(ctx, new_target))
                            : JS_UNDEFINED;
    if (KN_UNLIKELY(!kn_is_object(ctx, prototype)))
        return 0;
    slots = instance_slots(ctx, prototype, slots);
    entry = kn_cache_find(ctx, KN_INSTANCE_CACHE_SHAPE(slots), prototype, KN_CACHE_READ);
    if (KN_UNLIKELY(!entry || !kn_has_room(ctx, sizeof(KnObject) + slots * sizeof(JSValue))))
        return 0;
    return kn_take_object(ctx, entry->extra, slots);
}

bool kn_is_constructor(const JSContext *ctx, JSValue value) {
    while (kn_class_of(ctx, value) == JS_CLASS_BOUND_FUNCTION)
        value = KN_CELL(KnBoundFunction, value)->target;
    switch (kn_class_of(ctx, value)) {
    case JS_CLASS_CLOSURE:
        return kn_function_header(ctx, kn_code_of(ctx, value))->flags & KN_FUNCTION_CONSTRUCTOR;
    case JS_CLASS_C_FUNCTION: {
        uint8_t type = kn_native_def(ctx, value)->def_type;
        return type == JS_CFUNC_constructor || type == JS_CFUNC_constructor_magic;
    }
    case JS_CLASS_PROXY:
        return KN_CELL(KnProxy, value)->callability == kn_int(2);
    default:
        return false;
    }
}

JSValue kn_prototype_of(const JSContext *ctx, JSValue object) {
    return kn_shape(ctx, kn_holder(ctx, object))->prototype;
}

bool kn_is_extensible(const JSContext *ctx, JSValue object) {
    return !(kn_shape(ctx, kn_holder(ctx, object))->flags & KN_SHAPE_NOT_EXTENSIBLE);
}

int kn_set_prototype(JSContext *ctx, JSValue object, JSValue prototype) {
    if (prototype == kn_prototype_of(ctx, object))
        return true;
    if (!kn_is_extensible(ctx, object) || object == KN_ROM(ObjectPrototype))
        return false;
    /* A proxy's shape has a null prototype, which ends the search as the standard does. */
    for (JSValue above = prototype; above != JS_NULL; above = kn_prototype_of(ctx, above)) {
        if (above == object)
            return false;
    }
    KN_KEEP(&object, &prototype);
    if (prototype != JS_NULL && !kn_watch(ctx, prototype))
        return -1;
    JSValue holder = kn_writable_holder(ctx, object);
    if (JS_IsException(holder))
        return -1;
    kn_note_change(ctx, object, KN_HOLE, true);
    KnShape *shape = kn_shape(ctx, holder);
    if (shape->flags & KN_SHAPE_OWNED) {
        shape->prototype = prototype;
        kn_cache_clear(ctx);
        return true;
    }
    JSValue varied = kn_vary_shape(ctx, kn_header(ctx, holder), prototype, shape->flags);
    if (JS_IsException(varied))
        return -1;
    KN_CELL(KnObject, kn_current(ctx, object))->shape = varied;
    return true;
}

int kn_prevent_extensions(JSContext *ctx, JSValue object) {
    if (!kn_is_extensible(ctx, object))
        return true;
    if (JS_IsException(object = kn_thawed(ctx, object)))
        return -1;
    KN_KEEP(&object);
    if (kn_class_of(ctx, object) == JS_CLASS_ARRAY && kn_make_sparse(ctx, object) < 0)
        return -1;
    JSValue holder = kn_writable_holder(ctx, object);
    if (JS_IsException(holder))
        return -1;
    KnShape *shape = kn_shape(ctx, holder);
    if (shape->flags & KN_SHAPE_OWNED) {
        shape->flags |= KN_SHAPE_NOT_EXTENSIBLE;
        return true;
    }
    JSValue varied = kn_vary_shape(ctx, kn_header(ctx, holder), shape->prototype,
                                   shape->flags | KN_SHAPE_NOT_EXTENSIBLE);
    if (JS_IsException(varied))
        return -1;
    KN_CELL(KnObject, object)->shape = varied;
    return true;
}
