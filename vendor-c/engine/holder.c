/* Makes objects changeable: overlays for those in flash, real properties for lazy functions.
 *
 * ctx->overlays is a hash table of pairs: a flash object, which never moves, and its overlay. */
#include "cache.h"
#include "frame.h"
#include "shape.h"

JSValue kn_overlay_of(const JSContext *ctx, JSValue flash_object) {
    if (kn_is_frozen(ctx, flash_object))
        return kn_frozen_holder(ctx, flash_object);
    JSValue overlay = kn_find_overlay(ctx, flash_object);
    return JS_IsPtr(overlay) ? overlay : flash_object;
}

static bool make_room_for_overlay(JSContext *ctx) {
    uint32_t size = ctx->overlay_count == 0 ? 0 : kn_count(ctx, ctx->overlays);
    if ((ctx->overlay_count + 1) * 8 <= size * 3)
        return true;
    JSValue table = kn_new_values(ctx, size == 0 ? 8 : size * 2);
    if (JS_IsException(table))
        return false;
    for (uint32_t i = 0; i < size; i += 2) {
        const JSValue *pair = kn_items(ctx, ctx->overlays) + i;
        if (pair[0] != KN_HOLE)
            kn_copy_values(kn_overlay_pair(ctx, table, pair[0]), pair, 2);
    }
    ctx->overlays = table;
    return true;
}

bool kn_put_overlay(JSContext *ctx, JSValue flash_cell, JSValue overlay) {
    KN_KEEP(&overlay);
    if (!make_room_for_overlay(ctx))
        return false;
    JSValue *pair = kn_overlay_pair(ctx, ctx->overlays, flash_cell);
    ctx->overlay_count += pair[0] == KN_HOLE;
    pair[0] = flash_cell;
    pair[1] = overlay;
    return true;
}

JSValue kn_lazy_property(const JSContext *ctx, JSValue function, KnKey key) {
    if (kn_shape(ctx, function)->class_id == JS_CLASS_C_FUNCTION) {
        if (key == KN_ATOM(length))
            return kn_int(kn_native_def(ctx, function)->arg_count);
        return key == KN_ATOM(name) ? KN_CELL(KnNative, function)->slot : KN_HOLE;
    }
    const KnCode *code = kn_code_of(ctx, function);
    const KnFunctionHeader *header = kn_function_header(ctx, code);
    if (key == KN_ATOM(length))
        return kn_int(header->length);
    if (key == KN_ATOM(name))
        return code->name;
    bool has_prototype =
        header->flags & KN_FUNCTION_GENERATOR ||
        (header->flags & (KN_FUNCTION_CONSTRUCTOR | KN_FUNCTION_CLASS)) == KN_FUNCTION_CONSTRUCTOR;
    return key == KN_ATOM(prototype) && has_prototype ? KN_TAIL_CALL : KN_HOLE;
}

static JSValue new_prototype_for(JSContext *ctx, JSValue function) {
    uint32_t flags = kn_function_header(ctx, kn_code_of(ctx, function))->flags;
    if (flags & KN_FUNCTION_GENERATOR)
        return kn_new_instance(ctx, JS_CLASS_OBJECT,
                               flags & KN_FUNCTION_ASYNC ? KN_ROM(AsyncGeneratorPrototype)
                                                         : KN_ROM(GeneratorPrototype));
    JSValue prototype = JS_UNDEFINED;
    KN_KEEP(&function, &prototype);
    prototype = kn_new_object(ctx, 3);
    if (JS_IsException(prototype) || !kn_store_new(ctx, prototype, KN_ATOM(constructor), function,
                                                   KN_WRITABLE | KN_CONFIGURABLE))
        return JS_EXCEPTION;
    return prototype;
}

/* Gives `target`, which is the function or its overlay, the function's properties. */
static bool materialise(JSContext *ctx, JSValue function, JSValue target) {
    const KnKey keys[] = {KN_ATOM(length), KN_ATOM(name), KN_ATOM(prototype)};
    uint32_t count = kn_lazy_property(ctx, function, keys[2]) == KN_HOLE ? 2 : 3;
    JSValue values = JS_UNDEFINED, shape = JS_UNDEFINED;
    KN_KEEP(&function, &target, &values, &shape);
    values = kn_new_values(ctx, 3);
    if (JS_IsException(values))
        return false;
    shape = kn_vary_shape(ctx, kn_header(ctx, target), kn_shape(ctx, function)->prototype, 0);
    for (uint32_t i = 0; i < count; i++) {
        if (JS_IsException(shape))
            return false;
        JSValue value =
            i < 2 ? kn_lazy_property(ctx, function, keys[i]) : new_prototype_for(ctx, function);
        if (JS_IsException(value))
            return false;
        kn_items(ctx, values)[i] = value;
        shape = kn_next_shape(ctx, shape, keys[i], i < 2 ? KN_CONFIGURABLE : KN_WRITABLE);
    }
    if (JS_IsException(shape))
        return false;
    KN_CELL(KnInstance, target)->shape = shape;
    KN_CELL(KnInstance, target)->slot = values;
    return true;
}

static bool copy_flash_properties(JSContext *ctx, JSValue flash_object, JSValue overlay) {
    const KnShape *original = kn_shape(ctx, flash_object);
    JSValue values = kn_rom_cell(ctx, KN_ROM_EMPTY_VALUES), keys = JS_UNDEFINED;
    if (original->flags & KN_SHAPE_SPILLED)
        values = KN_CELL(KnInstance, flash_object)->slot;
    KN_KEEP(&overlay, &values, &keys);
    keys = kn_copy_keys(ctx, kn_header(ctx, flash_object), original->count + 2u);
    values = JS_IsException(keys) ? keys : kn_resize_values(ctx, values, original->count + 2u);
    if (JS_IsException(values) || !kn_own_shape(ctx, overlay))
        return false;
    KnShape *shape = kn_shape(ctx, overlay);
    shape->flags |= KN_SHAPE_SPILLED | (original->flags & KN_SHAPE_NOT_EXTENSIBLE);
    shape->count = original->count;
    shape->prototype = original->prototype;
    shape->keys = keys;
    KN_CELL(KnInstance, overlay)->slot = values;
    return true;
}

static JSValue add_overlay(JSContext *ctx, JSValue flash_object) {
    JSValue overlay = kn_new_object(ctx, 1);
    KN_KEEP(&overlay);
    if (JS_IsException(overlay))
        return overlay;
    bool lazy = kn_shape(ctx, flash_object)->flags & KN_SHAPE_LAZY;
    if (!(lazy ? materialise : copy_flash_properties)(ctx, flash_object, overlay) ||
        !kn_own_shape(ctx, overlay) || !kn_put_overlay(ctx, flash_object, overlay))
        return JS_EXCEPTION;
    kn_shape(ctx, overlay)->flags |= KN_SHAPE_WATCHED;
    if (!lazy) {
        ctx->rom_overlaid = true;
        kn_cache_clear(ctx);
    }
    return overlay;
}

JSValue kn_writable_holder(JSContext *ctx, JSValue object) {
    JSValue holder = kn_holder(ctx, object);
    if (!kn_in_heap(ctx, holder)) {
        if (!KN_SNAPSHOTS || !kn_frozen_can_thaw(ctx, object))
            return add_overlay(ctx, object);
        if (JS_IsException(holder = kn_frozen_thaw(ctx, object)))
            return holder;
    }
    if (KN_LIKELY(!(kn_shape(ctx, holder)->flags & KN_SHAPE_LAZY)))
        return holder;
    KN_KEEP(&holder);
    return materialise(ctx, holder, holder) ? holder : JS_EXCEPTION;
}

void kn_note_change(JSContext *ctx, JSValue object, KnKey key, bool existed) {
    if (kn_in_heap(ctx, object) || kn_is_frozen(ctx, object))
        return;
    if (kn_shape(ctx, object)->flags & KN_SHAPE_LAZY) {
        /* Lazy functions share a shape, so no entry for it may speak of this key again. */
        uint32_t bits = key == KN_HOLE ? ~0u : kn_key_bit(key);
        if (bits & ~ctx->overlaid_function_keys && bits & ctx->inherited_keys)
            kn_cache_clear(ctx);
        ctx->overlaid_function_keys |= bits;
    } else if (existed && (key == KN_HOLE || kn_find_key(ctx, kn_shape(ctx, object), key) >= 0)) {
        uint32_t hash = (object - ctx->rom_address) >> 3;
        ctx->changed_flash[hash >> 5 & 1] |= 1u << (hash & 31);
    }
}

static bool may_have_integer_keys(const JSContext *ctx, JSValue object) {
    const KnShape *shape = kn_shape(ctx, object);
    if (shape->class_id == JS_CLASS_ARRAY || shape->class_id == JS_CLASS_PROXY ||
        shape->class_id == JS_CLASS_STRING || kn_is_typed_class(shape->class_id))
        return true;
    for (uint32_t i = 0; i < shape->count; i++) {
        if (JS_IsInt(kn_shape_keys(ctx, shape)[i]))
            return true;
    }
    return false;
}

bool kn_watch(JSContext *ctx, JSValue prototype) {
    if (kn_shape(ctx, prototype)->flags & KN_SHAPE_WATCHED)
        return true;
    JSValue holder = kn_writable_holder(ctx, prototype);
    KN_KEEP(&holder);
    if (JS_IsException(holder) || !kn_own_shape(ctx, holder))
        return false;
    /* Its own entries stay right, and the flag makes every later change look at the others. */
    kn_shape(ctx, holder)->flags |= KN_SHAPE_WATCHED;
    ctx->indexed_prototypes |= may_have_integer_keys(ctx, holder);
    return true;
}
