/* Gets, sets, tests and deletes properties along prototype chains, and fills the look-up cache. */
#include "cache.h"
#include "shape.h"

/* The object on which a look-up starts. */
static JSValue lookup_start(const JSContext *ctx, JSValue value) {
    if (kn_is_object(ctx, value))
        return value;
    return KN_CELL(KnShape, ctx->rom->class_shapes[kn_wrapper_class(ctx, value)])->prototype;
}

static KN_COLD JSValue throw_nullish_base(JSContext *ctx, JSValue base, KnKey key, bool reading) {
    static const char *const messages[2][2] = {
        {"cannot set property % of undefined", "cannot set property % of null"},
        {"cannot read property % of undefined", "cannot read property % of null"}};
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, messages[reading][base == JS_NULL], key);
}

/* ---- Caching ---- */

static KN_NOINLINE JSValue frozen_cache_shape(const JSContext *ctx, JSValue object) {
    JSValue shape = kn_header(ctx, object);
    if (!kn_frozen_shape_varies(ctx, shape))
        return shape;
    return kn_frozen_holder(ctx, object) == object ? shape + KN_THAWED_SHAPE : 0;
}

/* The shape under which a look-up on this value is cached, or 0. */
static JSValue cache_shape(const JSContext *ctx, JSValue target, KnKey key) {
    if (JS_IsInt(key))
        return 0;
    if (!kn_is_object(ctx, target))
        return kn_is_string(ctx, target) ? ctx->string_shape : 0;
    JSValue shape = kn_header(ctx, target);
    uint32_t flags = KN_CELL(KnShape, shape)->flags;
    if (KN_LIKELY(!(flags & (KN_SHAPE_LAZY | KN_SHAPE_FROZEN))))
        return shape;
    if (KN_SNAPSHOTS && flags & KN_SHAPE_FROZEN)
        return frozen_cache_shape(ctx, target);
    bool varies = ctx->overlaid_function_keys & kn_key_bit(key) || key == KN_ATOM(prototype) ||
                  key == KN_ATOM(name) || key == KN_ATOM(length);
    return varies ? 0 : shape;
}

static void cache_beyond(JSContext *ctx, JSValue shape, KnKey key, KnCacheUse use, int32_t place,
                         uint32_t extra) {
    ctx->inherited_keys |= kn_key_bit(key);
    kn_cache_store(ctx, shape, key, use, place, extra);
}

/* Caches a stored property, which is `target`'s own or was found on a watched holder. */
static void cache_stored(JSContext *ctx, JSValue target, KnKey key, KnCacheUse use,
                         const KnOwn *own) {
    JSValue shape = cache_shape(ctx, target, key);
    if (shape == 0)
        return;
    const KnShape *layout = kn_shape(ctx, own->holder);
    if (own->attributes & KN_ACCESSOR) {
        JSValue accessor = kn_items(ctx, *own->slot)[use == KN_CACHE_WRITE];
        /* Objects that share a shape need not share their accessors. */
        if (layout->flags & KN_SHAPE_OWNED)
            cache_beyond(ctx, shape, key, use, KN_PLACE_ACCESSOR, accessor);
        return;
    }
    uint32_t last = layout->inline_slots - 1u;
    bool spilled = layout->flags & KN_SHAPE_SPILLED && own->index >= last;
    JSValue cell = spilled ? KN_CELL(KnObject, own->holder)->slots[last] : own->holder;
    uint32_t offset = (1 + own->index - (spilled ? last : 0)) * sizeof(JSValue);
    if (own->holder != target || !(kn_in_heap(ctx, target) || kn_is_frozen(ctx, target)))
        cache_beyond(ctx, shape, key, use, KN_PLACE_FIXED, cell - 1 + offset);
    else if (spilled)
        kn_cache_store(ctx, shape, key, use, -(int32_t)((1 + last) * sizeof(JSValue)), offset);
    else
        kn_cache_store(ctx, shape, key, use, (int32_t)offset, 0);
}

/* The cell on which to look up a frozen object's property, so that the answer can be cached. */
static KN_NOINLINE JSValue frozen_subject(JSContext *ctx, JSValue object, KnKey key,
                                          KnCacheUse use) {
    if (!kn_frozen_shape_varies(ctx, kn_header(ctx, object)))
        return object;
    if (!JS_IsInt(key))
        kn_cache_store(ctx, kn_header(ctx, object), key, use, KN_PLACE_VARIES, 0);
    return kn_frozen_holder(ctx, object);
}

/* Follows KN_PLACE_VARIES, and replaces the object with its holder. */
static const KnCacheEntry *frozen_entry(JSContext *ctx, JSValue *object, KnKey key,
                                        KnCacheUse use) {
    JSValue twin = kn_find_overlay(ctx, *object);
    if (!JS_IsPtr(twin) && use == KN_CACHE_WRITE)
        return NULL;
    *object = JS_IsPtr(twin) ? twin : kn_first_holder(ctx, *object);
    JSValue shape = kn_header(ctx, *object);
    return kn_cache_find(ctx, kn_is_frozen(ctx, *object) ? shape + KN_THAWED_SHAPE : shape, key,
                         use);
}

/* ---- Reading ---- */

static JSValue call_getter(JSContext *ctx, JSValue getter, JSValue receiver) {
    return getter == JS_UNDEFINED ? getter : kn_tail_call(ctx, getter, receiver, 0);
}

static bool is_typed_length(const JSContext *ctx, JSValue target, JSValue found_on, KnKey key) {
    return key == KN_ATOM(length) && found_on == KN_ROM(TypedArrayPrototype) &&
           kn_is_typed_class(kn_class_of(ctx, target)) && kn_is_pristine(ctx, found_on);
}

static JSValue string_own_value(JSContext *ctx, JSValue string, KnKey key) {
    JSValue length = kn_int((int32_t)kn_string_length(ctx, string));
    if (JS_IsInt(key) && key < length)
        return kn_unit_string(ctx, kn_text_at(kn_text(ctx, string), key >> 1));
    return key == KN_ATOM(length) ? length : KN_HOLE;
}

/* With KN_HOLE as the receiver, this is kn_peek. */
static KN_NOINLINE JSValue look_up(JSContext *ctx, JSValue target, KnKey key, JSValue receiver) {
    bool peeking = receiver == KN_HOLE;
    if (kn_is_nullish(target))
        return peeking ? KN_HOLE : throw_nullish_base(ctx, target, key, true);
    if (kn_is_string(ctx, target)) {
        JSValue value = peeking && JS_IsInt(key) ? KN_HOLE : string_own_value(ctx, target, key);
        if (value != KN_HOLE || (peeking && JS_IsInt(key)))
            return value;
    }
    JSValue start = lookup_start(ctx, target);
    if (kn_is_frozen(ctx, start))
        start = target = frozen_subject(ctx, target, key, KN_CACHE_READ);
    for (JSValue object = start; object != JS_NULL;) {
        KnOwn own;
        KnOwnKind kind = kn_find_own(ctx, object, key, &own);
        if (kind == KN_OWN_ABSENT) {
            object = kn_shape(ctx, own.holder)->prototype;
            continue;
        }
        if (kind == KN_OWN_NEVER)
            return JS_UNDEFINED;
        if (kind == KN_OWN_PROXY)
            return peeking ? KN_HOLE
                           : kn_tail_call(ctx, KN_ROM(proxyGet), JS_UNDEFINED, 3, object, key,
                                          receiver);
        if (kind == KN_OWN_LENGTH && object == target)
            kn_cache_store(ctx, kn_header(ctx, target), key, KN_CACHE_READ,
                           offsetof(KnArray, length), 0);
        if (kind != KN_OWN_STORED)
            return peeking && kind > KN_OWN_CONSTANT ? KN_HOLE
                                                     : kn_own_value(ctx, object, key, kind, &own);
        if (is_typed_length(ctx, target, object, key) && (peeking || receiver == target)) {
            int32_t place = kn_is_indirect_view(ctx, target) ? offsetof(KnTypedArray, data)
                                                             : offsetof(KnTypedArray, length);
            cache_beyond(ctx, cache_shape(ctx, target, key), key, KN_CACHE_READ, place, 0);
            return kn_view_length(ctx, target);
        }
        cache_stored(ctx, target, key, KN_CACHE_READ, &own);
        if (!(own.attributes & KN_ACCESSOR))
            return *own.slot;
        return peeking ? KN_HOLE : call_getter(ctx, kn_items(ctx, *own.slot)[0], receiver);
    }
    JSValue shape = cache_shape(ctx, target, key);
    if (shape != 0)
        cache_beyond(ctx, shape, key, KN_CACHE_READ, KN_PLACE_FIXED,
                     ctx->rom_address + KN_ROM_UNDEFINED_BOX + offsetof(KnBox, value));
    return JS_UNDEFINED;
}

static KN_NOINLINE JSValue look_up_frozen(JSContext *ctx, JSValue target, KnKey key,
                                          JSValue receiver) {
    JSValue holder = target;
    const KnCacheEntry *entry = frozen_entry(ctx, &holder, key, KN_CACHE_READ);
    if (entry && entry->place > KN_PLACE_ACCESSOR)
        return *kn_cached_slot(ctx, entry, kn_cell(ctx, holder));
    if (entry && receiver != KN_HOLE)
        return call_getter(ctx, entry->extra, receiver);
    return look_up(ctx, target, key, receiver);
}

KN_INLINE JSValue cached_look_up(JSContext *ctx, JSValue target, KnKey key, JSValue receiver) {
    if (JS_IsPtr(target) && !JS_IsInt(key)) {
        const KnCacheEntry *entry = kn_cache_find(ctx, kn_header(ctx, target), key, KN_CACHE_READ);
        if (entry && entry->place > KN_PLACE_ACCESSOR)
            return *kn_cached_slot(ctx, entry, kn_cell(ctx, target));
        if (KN_SNAPSHOTS && entry && entry->place == KN_PLACE_VARIES)
            return look_up_frozen(ctx, target, key, receiver);
        if (entry)
            return receiver == KN_HOLE ? KN_HOLE : call_getter(ctx, entry->extra, receiver);
    }
    return look_up(ctx, target, key, receiver);
}

JSValue kn_get(JSContext *ctx, JSValue target, KnKey key) {
    return cached_look_up(ctx, target, key, target);
}

JSValue kn_peek(JSContext *ctx, JSValue object, KnKey key) {
    return cached_look_up(ctx, object, key, KN_HOLE);
}

JSValue kn_get_for(JSContext *ctx, JSValue target, KnKey key, JSValue receiver) {
    /* The cache answers for a typed array's length getter, which depends on the receiver. */
    if (key == KN_ATOM(length))
        return look_up(ctx, target, key, receiver);
    return cached_look_up(ctx, target, key, receiver);
}

JSValue kn_has(JSContext *ctx, JSValue object, KnKey key) {
    while (object != JS_NULL) {
        KnOwn own;
        KnOwnKind kind = kn_find_own(ctx, object, key, &own);
        if (kind == KN_OWN_PROXY)
            return kn_tail_call(ctx, KN_ROM(proxyHas), JS_UNDEFINED, 2, object, key);
        if (kind != KN_OWN_ABSENT)
            return JS_NewBool(kind != KN_OWN_NEVER);
        object = kn_shape(ctx, own.holder)->prototype;
    }
    return JS_FALSE;
}

/* ---- Writing ---- */

static JSValue refuse(JSContext *ctx, bool throws, const char *message, KnKey key) {
    return throws ? kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, message, key) : JS_FALSE;
}

/* An operation that is refused has allocated nothing, or has kept the key. */
static JSValue outcome_of(JSContext *ctx, int allowed, bool throws, const char *message,
                          KnKey key) {
    return allowed < 0 ? JS_EXCEPTION : allowed ? JS_TRUE : refuse(ctx, throws, message, key);
}

static const char read_only_message[] = "cannot assign to read-only property %";
static const char cannot_add_message[] = "cannot add property %, as the object does not allow it";

static JSValue hand_over_set(JSContext *ctx, JSValue helper, JSValue object, KnKey key,
                             JSValue value, JSValue receiver, bool throws) {
    if (throws)
        return kn_tail_call(ctx, KN_ROM(setOrThrow), JS_UNDEFINED, 5, helper, object, key, value,
                            receiver);
    return kn_tail_call(ctx, helper, JS_UNDEFINED, 4, object, key, value, receiver);
}

static JSValue call_setter(JSContext *ctx, JSValue setter, KnKey key, JSValue value,
                           JSValue receiver, bool throws) {
    if (setter == JS_UNDEFINED)
        return refuse(ctx, throws, "cannot set property %, which has only a getter", key);
    if (throws)
        return kn_tail_call(ctx, setter, receiver, 1, value);
    return kn_tail_call(ctx, KN_ROM(callSetter), JS_UNDEFINED, 3, setter, receiver, value);
}

static bool needs_primitive(const JSContext *ctx, JSValue object, KnKey key, KnOwnKind kind) {
    int class_id = kn_class_of(ctx, object);
    return kind == KN_OWN_TYPED || kind == KN_OWN_NEVER ||
           (key == KN_ATOM(length) &&
            (class_id == JS_CLASS_ARRAY || class_id == JS_CLASS_SPARSE_ARRAY));
}

/* Writes a writable data property that `object` has, or an element that a typed array lacks. */
static JSValue write_own(JSContext *ctx, JSValue object, KnKey key, JSValue value, KnOwnKind kind,
                         const KnOwn *own, bool throws) {
    if (needs_primitive(ctx, object, key, kind)) {
        if (kn_is_object(ctx, value))
            return hand_over_set(ctx, KN_ROM(setConverted), object, key, value, object, throws);
        if (kind == KN_OWN_TYPED || kind == KN_OWN_NEVER)
            return kn_set_typed(ctx, object, key, value) < 0 ? JS_EXCEPTION : JS_TRUE;
    } else if (kind != KN_OWN_LAZY && kn_in_heap(ctx, own->holder)) {
        kn_note_change(ctx, object, key, true);
        if (kind == KN_OWN_STORED)
            cache_stored(ctx, object, key, KN_CACHE_WRITE, own);
        *own->slot = value;
        return JS_TRUE;
    }
    KN_KEEP(&key);
    int allowed = kn_define_own(ctx, object, key, (KnProperty){value, JS_UNDEFINED, KN_HAS_VALUE});
    return outcome_of(ctx, allowed, throws, "cannot set property %", key);
}

static JSValue write_new(JSContext *ctx, JSValue object, KnKey key, JSValue value, bool throws) {
    JSValue before = kn_header(ctx, object);
    KN_KEEP(&object, &key, &before);
    int allowed = kn_try_add(ctx, object, key, value, KN_PLAIN);
    const KnShape *shape = kn_shape(ctx, object);
    uint32_t index;
    if (allowed > 0 && !(shape->flags & KN_SHAPE_OWNED) &&
        !(KN_CELL(KnShape, before)->flags & KN_SHAPE_LAZY) && !kn_array_index(ctx, key, &index)) {
        int32_t place = shape->flags & KN_SHAPE_SPILLED ? KN_PLACE_NEW
                                                        : (int32_t)(shape->count * sizeof(JSValue));
        cache_beyond(ctx, before, key, KN_CACHE_WRITE, place, kn_header(ctx, object));
    }
    return outcome_of(ctx, allowed, throws, cannot_add_message, key);
}

/* Writes a data property that a frozen object has or will accept. `slot` may be NULL. */
static KN_COLD JSValue write_frozen(JSContext *ctx, JSValue object, KnKey key, JSValue value,
                                    const JSValue *slot, bool throws) {
    if (slot && *slot == value)
        return JS_TRUE;
    KN_KEEP(&object, &key, &value);
    JSValue holder = kn_frozen_thaw(ctx, object);
    if (JS_IsException(holder))
        return holder;
    if (holder != object)
        frozen_subject(ctx, object, key, KN_CACHE_WRITE);
    return kn_set(ctx, holder, key, value, holder, throws);
}

static KN_COLD JSValue write_other(JSContext *ctx, JSValue receiver, KnKey key, JSValue value,
                                   bool throws) {
    if (!kn_is_object(ctx, receiver))
        return refuse(ctx, throws, "cannot create property % on a primitive", key);
    return hand_over_set(ctx, KN_ROM(setOnReceiver), receiver, key, value, receiver, throws);
}

static KN_NOINLINE JSValue set_uncached(JSContext *ctx, JSValue target, KnKey key, JSValue value,
                                        JSValue receiver, bool throws) {
    if (kn_is_nullish(target))
        return throw_nullish_base(ctx, target, key, false);
    bool direct = target == receiver && kn_is_object(ctx, target);
    if (kn_is_string(ctx, target) &&
        (key == KN_ATOM(length) || (JS_IsInt(key) && key >> 1 < kn_string_length(ctx, target))))
        return refuse(ctx, throws, read_only_message, key);
    KnOwnKind kind = KN_OWN_ABSENT;
    for (JSValue object = lookup_start(ctx, target); object != JS_NULL && kind == KN_OWN_ABSENT;) {
        KnOwn own;
        kind = kn_find_own(ctx, object, key, &own);
        if (kind == KN_OWN_PROXY)
            return hand_over_set(ctx, KN_ROM(proxySet), object, key, value, receiver, throws);
        if (kind == KN_OWN_NEVER && object != receiver)
            return JS_TRUE;
        if (kind >= KN_OWN_STORED && own.attributes & KN_ACCESSOR) {
            if (direct)
                cache_stored(ctx, target, key, KN_CACHE_WRITE, &own);
            return call_setter(ctx, kn_items(ctx, *own.slot)[1], key, value, receiver, throws);
        }
        if (kind >= KN_OWN_STORED && !(own.attributes & KN_WRITABLE))
            return refuse(ctx, throws, read_only_message, key);
        if (kind != KN_OWN_ABSENT && object == receiver) {
            if (kn_is_frozen(ctx, object) && kind >= KN_OWN_STORED && kind <= KN_OWN_LENGTH)
                return write_frozen(ctx, object, key, value, own.slot, throws);
            return write_own(ctx, object, key, value, kind, &own, throws);
        }
        object = kn_shape(ctx, own.holder)->prototype;
    }
    if (direct && kn_is_frozen(ctx, target) && kn_is_extensible(ctx, target))
        return write_frozen(ctx, target, key, value, NULL, throws);
    return direct ? write_new(ctx, target, key, value, throws)
                  : write_other(ctx, receiver, key, value, throws);
}

JSValue kn_set(JSContext *ctx, JSValue target, KnKey key, JSValue value, JSValue receiver,
               bool throws) {
    const KnCacheEntry *entry =
        target == receiver && JS_IsPtr(target) && !JS_IsInt(key)
            ? kn_cache_find(ctx, kn_header(ctx, target), key, KN_CACHE_WRITE)
            : NULL;
    if (!entry)
        return set_uncached(ctx, target, key, value, receiver, throws);
    if (KN_SNAPSHOTS && entry->place == KN_PLACE_VARIES) {
        JSValue holder = target;
        if (!(entry = frozen_entry(ctx, &holder, key, KN_CACHE_WRITE)))
            return set_uncached(ctx, target, key, value, receiver, throws);
        target = holder;
    }
    if (entry->place == KN_PLACE_ACCESSOR)
        return call_setter(ctx, entry->extra, key, value, receiver, throws);
    if (entry->place == KN_PLACE_NEW)
        return kn_store_new(ctx, target, key, value, KN_PLAIN) ? JS_TRUE : JS_EXCEPTION;
    *kn_cached_slot(ctx, entry, kn_cell(ctx, target)) = value;
    if (entry->place > 0 && entry->extra != 0)
        KN_CELL(KnObject, target)->shape = entry->extra;
    return JS_TRUE;
}

JSValue kn_create_property(JSContext *ctx, JSValue object, KnKey key, JSValue value) {
    KnOwn own;
    KnOwnKind kind = kn_find_own(ctx, object, key, &own);
    if (kind == KN_OWN_STORED && own.attributes == KN_PLAIN && kn_in_heap(ctx, object)) {
        *own.slot = value;
        return JS_TRUE;
    }
    if (kind == KN_OWN_PROXY || (kind == KN_OWN_TYPED && kn_is_object(ctx, value)))
        return kn_tail_call(ctx, KN_ROM(createOrThrow), JS_UNDEFINED, 3, object, key, value);
    KN_KEEP(&key);
    int allowed = kind == KN_OWN_ABSENT
                      ? kn_try_add(ctx, object, key, value, KN_PLAIN)
                      : kn_define_own(ctx, object, key,
                                      (KnProperty){value, JS_UNDEFINED, KN_PLAIN | KN_HAS_DATA});
    return outcome_of(ctx, allowed, true, "cannot define property %", key);
}

JSValue kn_delete(JSContext *ctx, JSValue object, KnKey key, bool throws) {
    if (kn_class_of(ctx, object) == JS_CLASS_PROXY)
        return kn_tail_call(ctx, throws ? KN_ROM(deleteOrThrow) : KN_ROM(proxyDelete), JS_UNDEFINED,
                            2, object, key);
    return outcome_of(ctx, kn_delete_own(ctx, object, key), throws, "cannot delete property %",
                      key);
}

/* ---- Private names ---- */

static bool find_private(JSContext *ctx, JSValue object, JSValue name, KnCacheUse use, KnOwn *own) {
    if (!kn_is_object(ctx, object) || !kn_is_symbol(ctx, name) ||
        kn_find_own(ctx, object, name, own) != KN_OWN_STORED || own->attributes != KN_WRITABLE) {
        kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "the object has no private member %", name);
        return false;
    }
    cache_stored(ctx, object, name, use, own);
    return true;
}

JSValue kn_get_private(JSContext *ctx, JSValue object, JSValue name) {
    KnOwn own;
    object = kn_current_value(ctx, object);
    return find_private(ctx, object, name, KN_CACHE_READ, &own) ? *own.slot : JS_EXCEPTION;
}

JSValue kn_set_private(JSContext *ctx, JSValue object, JSValue name, JSValue value) {
    KnOwn own;
    if (KN_SNAPSHOTS && kn_is_object(ctx, object) && !KN_THAW(object, &name, &value))
        return JS_EXCEPTION;
    return find_private(ctx, object, name, KN_CACHE_WRITE, &own) ? *own.slot = value : JS_EXCEPTION;
}
