/* Operators and property access for compiled code, beyond its quick paths. */
#include "compiled_support.h"
#include "typed_element.h"

KN_INLINE JSValue settled(JSContext *ctx, JSValue *fp, JSValue result, KnReturnMode mode) {
    return KN_LIKELY(result != KN_TAIL_CALL) ? result : kn_settle(ctx, fp, result, mode);
}

JSValue kn_operate(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue left, JSValue right,
                   KnOpcode opcode) {
    kn_stop_at(ctx, fp, pc);
    if (opcode == KN_OP_ADD && kn_is_string(ctx, left) && kn_is_string(ctx, right))
        return kn_concat(ctx, left, right);
    double first, second;
    if (opcode < KN_OP_POW && kn_read_double(ctx, left, &first) &&
        kn_read_double(ctx, right, &second))
        return kn_new_number(ctx, kn_operate_on_doubles(first, second, opcode));
    JSValue result =
        opcode < KN_OP_NEG ? kn_binary(ctx, left, right, opcode) : kn_unary(ctx, left, opcode);
    return settled(ctx, fp, result, KN_RETURN_STORE);
}

JSValue kn_relate(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue left, JSValue right,
                  KnOpcode opcode) {
    double first, second;
    if (opcode >= KN_OP_JUMP_IF_LESS && kn_read_double(ctx, left, &first) &&
        kn_read_double(ctx, right, &second))
        return JS_NewBool(kn_doubles_relate(first, second, opcode));
    kn_stop_at(ctx, fp, pc);
    return settled(ctx, fp, kn_compare(ctx, left, right, opcode), KN_RETURN_JUMP_IF_TRUE);
}

bool kn_plain_number(JSContext *ctx, JSValue value, double *number) {
    return kn_read_double(ctx, value, number) || ((!JS_IsPtr(value) || kn_is_string(ctx, value)) &&
                                                  kn_primitive_to_number(ctx, value, number) == 0);
}

/* ---- Properties by name ---- */

/* A site that sees several shapes keeps one for a while, and the look-up cache has the rest. */
KN_INLINE bool is_open(const JSContext *ctx, JSValue held_shape) {
    return held_shape == KN_SITE_EMPTY || ctx->budget % 64 == 0;
}

bool kn_site_may_hold(JSContext *ctx, JSValue held_shape, JSValue shape, KnKey key) {
    if (!is_open(ctx, held_shape))
        return false;
    /* Sites are emptied only with the whole cache, which a watched shape does for this key. */
    uint32_t flags = KN_CELL(KnShape, shape)->flags;
    if (flags & KN_SHAPE_WATCHED)
        ctx->inherited_keys |= kn_key_bit(key);
    return flags & (KN_SHAPE_WATCHED | KN_SHAPE_FROZEN) || !(flags & KN_SHAPE_OWNED);
}

KN_INLINE uint32_t site_place(const KnCacheEntry *entry) {
    if (entry->place >= 0)
        return entry->place == KN_PLACE_FIXED ? entry->extra : (uint32_t)entry->place - 1;
    return entry->extra << 8 | (uint32_t)(2 - entry->place);
}

KN_NOINLINE JSValue kn_peek_site(JSContext *ctx, JSValue object, KnKey key, KnReadSite *site,
                                 bool any_place) {
    if (KN_UNLIKELY(!JS_IsPtr(object)))
        return kn_peek(ctx, object, key);
    JSValue shape = kn_header(ctx, object);
    bool is_string = (shape & (KN_STRING | 1)) == KN_STRING;
    if (is_string && key == KN_ATOM(length))
        return shape >> 8 << 1;
    if (is_string)
        shape = ctx->string_shape;
    const KnCacheEntry *entry = kn_cache_find(ctx, shape, key, KN_CACHE_READ);
    if (KN_UNLIKELY(!entry || entry->place <= KN_PLACE_ACCESSOR ||
                    (is_string && entry->place != KN_PLACE_FIXED)))
        return entry && entry->place == KN_PLACE_ACCESSOR ? KN_HOLE : kn_peek(ctx, object, key);
    bool fits = entry->place > 0 || (any_place && (entry->place == 0 || entry->extra >> 24 == 0));
    if (fits && kn_site_may_hold(ctx, site->shape, shape, key))
        *site = (KnReadSite){shape, site_place(entry)};
    return *kn_cached_slot(ctx, entry, kn_cell(ctx, object));
}

static KN_NOINLINE JSValue read_site_slowly(JSContext *ctx, JSValue *fp, uint32_t pc,
                                            JSValue object, KnKey key, KnReadSite *site,
                                            bool any_place) {
    JSValue value = kn_peek_site(ctx, object, key, site, any_place);
    if (value != KN_HOLE)
        return value;
    kn_stop_at(ctx, fp, pc);
    return settled(ctx, fp, kn_get(ctx, object, key), KN_RETURN_STORE);
}

/* An entry that the interpreter would find at once, or NULL. */
KN_INLINE const KnCacheEntry *near_entry(const JSContext *ctx, JSValue object, KnKey key,
                                         KnCacheUse use) {
    if (KN_UNLIKELY(!JS_IsPtr(object)))
        return NULL;
    JSValue shape = kn_header(ctx, object);
    const KnCacheEntry *entry = kn_cache_slot(ctx, shape, key, use);
    if (KN_UNLIKELY(!kn_cache_hit(entry, shape, key, use))) {
        entry = kn_cache_way(ctx, entry, 1);
        if (!kn_cache_hit(entry, shape, key, use))
            return NULL;
    }
    return entry->place > KN_PLACE_ACCESSOR ? entry : NULL;
}

JSValue kn_read_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, KnKey key,
                     KnReadSite *site, bool any_place) {
    const KnCacheEntry *entry = near_entry(ctx, object, key, KN_CACHE_READ);
    if (KN_LIKELY(entry && (!is_open(ctx, site->shape) || (!any_place && entry->place <= 0))))
        return *kn_cached_slot(ctx, entry, kn_cell(ctx, object));
    return read_site_slowly(ctx, fp, pc, object, key, site, any_place);
}

static KN_NOINLINE JSValue write_site_slowly(JSContext *ctx, JSValue *fp, uint32_t pc,
                                             JSValue object, KnKey key, KnWriteSite *site,
                                             JSValue value) {
    JSValue shape = JS_IsPtr(object) ? kn_header(ctx, object) : KN_SITE_EMPTY;
    const KnCacheEntry *entry = kn_cache_find(ctx, shape, key, KN_CACHE_WRITE);
    if (entry && entry->place > 0 && kn_site_may_hold(ctx, site->shape, shape, key))
        *site =
            (KnWriteSite){shape, (uint32_t)entry->place - 1, entry->extra ? entry->extra : shape};
    kn_stop_at(ctx, fp, pc);
    return settled(ctx, fp, kn_set(ctx, object, key, value, object, true), KN_RETURN_DISCARD);
}

JSValue kn_write_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, KnKey key,
                      KnWriteSite *site, JSValue value) {
    const KnCacheEntry *entry = near_entry(ctx, object, key, KN_CACHE_WRITE);
    if (KN_UNLIKELY(!entry || (is_open(ctx, site->shape) && entry->place > 0)))
        return write_site_slowly(ctx, fp, pc, object, key, site, value);
    kn_write_cached(ctx, entry, object, value);
    return JS_UNDEFINED;
}

JSValue kn_define_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, KnKey key,
                       KnWriteSite *site, JSValue value) {
    JSValue shape = JS_IsPtr(object) ? kn_header(ctx, object) : KN_SITE_EMPTY;
    const KnCacheEntry *entry = kn_cache_find(ctx, shape, key, KN_CACHE_TRANSITION);
    uint32_t place = entry ? kn_transition_place(ctx, entry) : 0;
    if (place == 0) {
        kn_stop_at(ctx, fp, pc);
        return settled(ctx, fp, kn_keyed(ctx, object, key, value, KN_OP_DEFINE_ELEM),
                       KN_RETURN_DISCARD);
    }
    if (kn_site_may_hold(ctx, site->shape, shape, key))
        *site = (KnWriteSite){shape, place - 1, entry->extra};
    kn_write_own(ctx, object, place, value, entry->extra);
    return JS_UNDEFINED;
}

JSValue kn_private_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, JSValue name,
                        KnWriteSite *site, JSValue value) {
    bool reading = value == KN_HOLE;
    if (JS_IsPtr(object) && JS_IsPtr(name)) {
        JSValue shape = kn_header(ctx, object);
        const KnCacheEntry *entry =
            kn_cache_find(ctx, shape, name, reading ? KN_CACHE_READ : KN_CACHE_WRITE);
        if (entry && entry->place > 0 && entry->extra == 0) {
            JSValue *slot = kn_cached_slot(ctx, entry, kn_cell(ctx, object));
            if (kn_site_may_hold(ctx, site->shape, shape, name))
                *site = (KnWriteSite){shape, (uint32_t)entry->place - 1, name};
            return reading ? *slot : (*slot = value);
        }
    }
    kn_stop_at(ctx, fp, pc);
    return reading ? kn_get_private(ctx, object, name) : kn_set_private(ctx, object, name, value);
}

JSValue kn_global_site(JSContext *ctx, JSValue *fp, uint32_t pc, KnKey name, KnWord *site,
                       JSValue value) {
    bool reading = value == KN_HOLE;
    const KnCacheEntry *entry =
        kn_cache_find(ctx, ctx->global_shape, name, reading ? KN_CACHE_READ : KN_CACHE_WRITE);
    /* A name that is absent is cached too. */
    if (entry && entry->place == KN_PLACE_FIXED &&
        entry->extra != ctx->rom_address + KN_ROM_UNDEFINED_BOX + offsetof(KnBox, value))
        *site = entry->extra;
    kn_stop_at(ctx, fp, pc);
    return reading ? settled(ctx, fp, kn_get_global(ctx, name), KN_RETURN_STORE)
                   : settled(ctx, fp, kn_set_global(ctx, name, value), KN_RETURN_DISCARD);
}

JSValue kn_literal_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue keys, JSValue *site) {
    kn_stop_at(ctx, fp, pc);
    /* JS_EXCEPTION is also KN_SITE_EMPTY. */
    return *site = kn_literal_shape(ctx, keys);
}

/* ---- Elements ---- */

KN_INLINE void *element_in_range(const JSContext *ctx, int class_id, JSValue array, JSValue index) {
    if (!kn_is_typed_class(class_id) || index >= KN_CELL(KnTypedArray, array)->length)
        return NULL;
    return kn_direct_bytes(ctx, array) + (index >> 1 << kn_typed_shift(class_id));
}

const void *kn_find_typed(JSContext *ctx, JSValue array, JSValue index, int class_id) {
    if (kn_class_of(ctx, array) != class_id || !JS_IsInt(index) ||
        index >= kn_view_length(ctx, array))
        return NULL;
    return kn_typed_bytes(ctx, array) + (index >> 1 << kn_typed_shift(class_id));
}

JSValue kn_read_element(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, JSValue key) {
    kn_stop_at(ctx, fp, pc);
    if (!JS_IsInt(key)) {
        if (kn_is_atom(ctx, key))
            return settled(ctx, fp, kn_get(ctx, object, key), KN_RETURN_STORE);
    } else if (kn_is_object(ctx, object)) {
        int class_id = kn_shape(ctx, object)->class_id;
        JSValue value;
        if (class_id == JS_CLASS_ARRAY && kn_read_dense(ctx, KN_CELL(KnArray, object), key, &value))
            return value;
        const void *element = element_in_range(ctx, class_id, object, key);
        if (element)
            return kn_typed_load(ctx, class_id, element);
        if (KN_SNAPSHOTS && kn_shape(ctx, object)->flags & KN_SHAPE_INDIRECT)
            return settled(ctx, fp, kn_frozen_get_element(ctx, object, key), KN_RETURN_STORE);
    } else if (kn_is_string(ctx, object) && key >> 1 < kn_string_length(ctx, object)) {
        return kn_unit_string(ctx, kn_text_at(kn_text(ctx, object), key >> 1));
    }
    return settled(ctx, fp, kn_keyed(ctx, object, key, JS_UNDEFINED, KN_OP_GET_ELEM),
                   KN_RETURN_STORE);
}

JSValue kn_write_element(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, JSValue key,
                         JSValue value) {
    kn_stop_at(ctx, fp, pc);
    if (!JS_IsInt(key)) {
        if (kn_is_atom(ctx, key))
            return settled(ctx, fp, kn_set(ctx, object, key, value, object, true),
                           KN_RETURN_DISCARD);
    } else if (kn_is_fast_array(ctx, object)) {
        if (kn_store_within(ctx, KN_CELL(KnArray, object), key, value))
            return JS_UNDEFINED;
        if (key == KN_CELL(KnArray, object)->length)
            return kn_array_append(ctx, object, value) < 0 ? JS_EXCEPTION : JS_UNDEFINED;
    } else {
        int class_id = kn_class_of(ctx, object);
        void *element = element_in_range(ctx, class_id, object, key);
        if (element && class_id < JS_CLASS_BIGINT64_ARRAY && kn_is_number(ctx, value)) {
            kn_typed_store(ctx, class_id, element, value);
            return JS_UNDEFINED;
        }
    }
    return settled(ctx, fp, kn_keyed(ctx, object, key, value, KN_OP_SET_ELEM), KN_RETURN_DISCARD);
}

JSValue kn_define_element(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, JSValue key,
                          JSValue value) {
    kn_stop_at(ctx, fp, pc);
    if (kn_is_ordinary_array(ctx, object) && key == KN_CELL(KnArray, object)->length)
        return kn_array_append(ctx, object, value) < 0 ? JS_EXCEPTION : JS_UNDEFINED;
    return settled(ctx, fp, kn_keyed(ctx, object, key, value, KN_OP_DEFINE_ELEM),
                   KN_RETURN_DISCARD);
}
