/* Objects and their properties.
 *
 * Engine C never calls JavaScript. Where an operation reaches a getter, a setter or a proxy, it
 * returns KN_TAIL_CALL (native.h) before any side effect: its result is that call's. A native
 * returns that as its own result, or drops it and falls back to the library. */
#ifndef KN_OBJECT_H
#define KN_OBJECT_H

#include "frozen.h"

/* ---- Creation ---- */

/* kn_take for an object of `words` undefined slots and fields. */
KN_INLINE JSValue kn_take_object(JSContext *ctx, JSValue shape, uint32_t words) {
    JSValue object = kn_take(ctx, sizeof(KnObject) + words * sizeof(JSValue));
    KnObject *cell = kn_heap_pointer(ctx, object - 1);
    cell->shape = shape;
    do
        cell->slots[--words] = JS_UNDEFINED;
    while (words > 0);
    return object;
}
/* A plain object with room for `slots` properties in line. More go to a second cell. */
JSValue kn_new_object(JSContext *ctx, uint32_t slots);
/* A plain object with the given keys, distinct and at most 32, and values. `values` are kept by the
 * caller, and so are `keys`. */
JSValue kn_new_object_from(JSContext *ctx, const KnKey *keys, const JSValue *values,
                           uint32_t count);
/* {value, done} */
JSValue kn_new_iterator_result(JSContext *ctx, JSValue value, bool done);
/* An instance of a built-in class with undefined fields. With undefined as `prototype` it gets the
 * class's own. */
JSValue kn_new_instance(JSContext *ctx, int class_id, JSValue prototype);

/* ---- Operations that may end in a call: each returns a value, JS_EXCEPTION or KN_TAIL_CALL ----
 */

/* `target` may be a primitive in these three. */
JSValue kn_get(JSContext *ctx, JSValue target, KnKey key);
JSValue kn_get_for(JSContext *ctx, JSValue target, KnKey key, JSValue receiver);
/* If refused, throws when `throws` and returns JS_FALSE otherwise. With `throws` the result of a
 * success means nothing; without, it is JS_TRUE. */
JSValue kn_set(JSContext *ctx, JSValue target, KnKey key, JSValue value, JSValue receiver,
               bool throws);
JSValue kn_has(JSContext *ctx, JSValue object, KnKey key);
JSValue kn_delete(JSContext *ctx, JSValue object, KnKey key, bool throws);
/* CreateDataPropertyOrThrow. */
JSValue kn_create_property(JSContext *ctx, JSValue object, KnKey key, JSValue value);

/* kn_get for fast paths: never allocates, and returns KN_HOLE where that or a call is needed. */
JSValue kn_peek(JSContext *ctx, JSValue object, KnKey key);

/* ---- Own properties of any object but a proxy. An int result is -1 after a throw. ---- */

enum {
    KN_HAS_WRITABLE = KN_WRITABLE << 4,
    KN_HAS_ENUMERABLE = KN_ENUMERABLE << 4,
    KN_HAS_CONFIGURABLE = KN_CONFIGURABLE << 4,
    KN_HAS_VALUE = 1 << 8,
    KN_HAS_GETTER = 1 << 9,
    KN_HAS_SETTER = 1 << 10,
    KN_HAS_DATA = KN_HAS_WRITABLE | KN_HAS_ENUMERABLE | KN_HAS_CONFIGURABLE | KN_HAS_VALUE,
};

typedef struct {
    /* An accessor's getter is its `value`. */
    JSValue value, setter;
    uint32_t flags;
} KnProperty;

/* Returns whether it exists. The flags are attributes and KN_ACCESSOR. May allocate. */
int kn_get_own(JSContext *ctx, JSValue object, KnKey key, KnProperty *property);
/* [[DefineOwnProperty]], returning whether it was allowed. The flags are attributes and KN_HAS
 * bits. The value for an array's length or a typed array's element must be a primitive. */
int kn_define_own(JSContext *ctx, JSValue object, KnKey key, KnProperty property);
/* Adds a property that the object is known to lack and to accept. Returns 0. */
int kn_add_property(JSContext *ctx, JSValue object, KnKey key, JSValue value, uint32_t attributes);

enum {
    KN_LIST_STRINGS = 1,
    KN_LIST_SYMBOLS = 2,
    KN_LIST_ENUMERABLE_ONLY = 4,
    /* Leaves integer keys as integers. */
    KN_LIST_AS_KEYS = 8,
};
/* A dense array of own keys in the standard's order. Private names are never listed. */
JSValue kn_own_keys(JSContext *ctx, JSValue object, uint32_t filter);

JSValue kn_prototype_of(const JSContext *ctx, JSValue object);
/* Returns whether it was allowed. */
int kn_set_prototype(JSContext *ctx, JSValue object, JSValue prototype);
bool kn_is_extensible(const JSContext *ctx, JSValue object);
int kn_prevent_extensions(JSContext *ctx, JSValue object);

/* True if no original property of a ROM object has been changed or deleted, and its prototype is
 * the same. Properties may have been added. May say false of an untouched object. */
KN_INLINE bool kn_is_pristine(const JSContext *ctx, JSValue rom_object) {
    uint32_t hash = (rom_object - ctx->rom_address) >> 3;
    return !(ctx->changed_flash[hash >> 5 & 1] >> (hash & 31) & 1);
}

/* ---- Direct access, for fast paths over heap objects ---- */

/* Properties 0 to shape->count - 1 are in order of creation, with KN_HOLE for a deleted key. */
KN_INLINE KnKey *kn_shape_keys(const JSContext *ctx, const KnShape *shape) {
    return KN_CELL(KnKeys, shape->keys)->keys;
}
KN_INLINE uint8_t *kn_shape_attributes(const JSContext *ctx, const KnShape *shape) {
    return (uint8_t *)(kn_shape_keys(ctx, shape) + kn_count(ctx, shape->keys));
}
KN_INLINE JSValue *kn_slot(const JSContext *ctx, JSValue object, const KnShape *shape,
                           uint32_t index) {
    JSValue *slots = KN_CELL(KnObject, object)->slots;
    uint32_t last = shape->inline_slots - 1u;
    if (index < last || !(shape->flags & KN_SHAPE_SPILLED))
        return slots + index;
    return kn_items(ctx, slots[last]) + (index - last);
}

/* ---- Dense arrays (array.c) ---- */

/* The bytes that kn_take_array takes. */
KN_INLINE uint32_t kn_array_size(uint32_t capacity) {
    return sizeof(KnArray) + (capacity == 0 ? 0 : sizeof(KnValues) + capacity * sizeof(JSValue));
}
/* kn_take for an array. The caller fills all of its capacity. */
KN_INLINE JSValue kn_take_array(JSContext *ctx, uint32_t length, uint32_t capacity) {
    JSValue array = kn_take(ctx, kn_array_size(capacity));
    KnArray *cell = kn_heap_pointer(ctx, array - 1);
    *cell =
        (KnArray){ctx->array_shape, JS_UNDEFINED, kn_int((int32_t)length), array + sizeof(KnArray)};
    if (capacity == 0)
        cell->elements = kn_rom_cell(ctx, KN_ROM_EMPTY_VALUES);
    else
        ((KnValues *)(cell + 1))->header = KN_HEADER(KN_VALUES, capacity);
    return array;
}
/* An empty array with room for `capacity` elements. */
JSValue kn_new_array(JSContext *ctx, uint32_t capacity);
/* `items` are kept by the caller. */
JSValue kn_new_array_from(JSContext *ctx, const JSValue *items, uint32_t count);
/* These return 0. */
int kn_array_reserve(JSContext *ctx, JSValue array, uint32_t capacity);
int kn_array_append(JSContext *ctx, JSValue array, JSValue item);
/* Shortens a dense array. */
void kn_array_truncate(JSContext *ctx, JSValue array, uint32_t length);
/* Drops the first `count` elements in constant time. */
void kn_array_drop_front(JSContext *ctx, JSValue array, uint32_t count);

KN_INLINE uint32_t kn_array_length(const JSContext *ctx, JSValue array) {
    return KN_CELL(KnArray, array)->length >> 1;
}
KN_INLINE uint32_t kn_array_capacity(const JSContext *ctx, JSValue array) {
    return kn_count(ctx, KN_CELL(KnArray, array)->elements);
}
KN_INLINE JSValue *kn_array_items(const JSContext *ctx, JSValue array) {
    return kn_items(ctx, KN_CELL(KnArray, array)->elements);
}
/* A dense array in which a hole reads as undefined and can be written without a look-up. */
KN_INLINE bool kn_is_fast_array(const JSContext *ctx, JSValue value) {
    return kn_class_of(ctx, value) == JS_CLASS_ARRAY && !ctx->indexed_prototypes;
}
/* A fast array with Array.prototype and no named property. */
KN_INLINE bool kn_is_plain_array(const JSContext *ctx, JSValue value) {
    return JS_IsPtr(value) && kn_header(ctx, value) == ctx->array_shape && !ctx->indexed_prototypes;
}
/* A plain array whose iteration no program has changed. */
bool kn_iterates_plainly(const JSContext *ctx, JSValue value);

/* ---- Typed array elements (typed_element.c) ---- */

/* log2 of an element's size. */
uint32_t kn_typed_shift(int class_id);
KN_FROZEN_TEST JSValue kn_view_data(const JSContext *ctx, JSValue view) {
    return kn_is_indirect_view(ctx, view) ? kn_frozen_view_data(ctx, view)
                                          : KN_CELL(KnTypedArray, view)->data;
}
/* Tagged. It also serves a dense array and a buffer's holder. */
KN_FROZEN_TEST JSValue kn_view_length(const JSContext *ctx, JSValue view) {
    return kn_is_indirect_view(ctx, view) ? kn_frozen_view_length(ctx, view)
                                          : KN_CELL(KnTypedArray, view)->length;
}
/* For a view in which an index has been found below `length`, so that it is not indirect. */
KN_INLINE uint8_t *kn_direct_bytes(const JSContext *ctx, JSValue view) {
    const KnTypedArray *typed = KN_CELL(KnTypedArray, view);
    return kn_bytes(ctx, typed->data) + (typed->offset >> 1);
}
/* They may be written only after kn_open_view. */
KN_INLINE uint8_t *kn_typed_bytes(const JSContext *ctx, JSValue view) {
    return kn_bytes(ctx, kn_view_data(ctx, view)) + (KN_CELL(KnTypedArray, view)->offset >> 1);
}
/* `element` is aligned to its size, or to 4 bytes if that is less. */
JSValue kn_typed_load(JSContext *ctx, int class_id, const void *element);
/* Converts a primitive for an element of this class, to a number or a BigInt. */
JSValue kn_typed_convert(JSContext *ctx, int class_id, JSValue primitive);
/* Stores what kn_typed_convert gave. */
void kn_typed_store(const JSContext *ctx, int class_id, void *element, JSValue numeric);

/* ---- Functions ---- */

bool kn_is_constructor(const JSContext *ctx, JSValue value);

#endif
