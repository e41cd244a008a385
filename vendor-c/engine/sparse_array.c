/* Holes, changes of length, and the change of an array between dense and sparse. */
#include "cache.h"
#include "shape.h"

int kn_make_sparse(JSContext *ctx, JSValue array) {
    JSValue sparse = JS_UNDEFINED;
    KN_KEEP(&array, &sparse);
    sparse = kn_new_instance(ctx, JS_CLASS_SPARSE_ARRAY, kn_shape(ctx, array)->prototype);
    if (JS_IsException(sparse) || !kn_own_shape(ctx, sparse) ||
        !kn_store_new(ctx, sparse, KN_ATOM(length), KN_CELL(KnArray, array)->length, KN_WRITABLE))
        return -1;
    for (uint32_t i = 0; i < kn_array_length(ctx, array); i++) {
        JSValue item = kn_array_items(ctx, array)[i];
        if (item != KN_HOLE && !kn_store_new(ctx, sparse, kn_int((int32_t)i), item, KN_PLAIN))
            return -1;
    }
    for (uint32_t i = 0; i < kn_shape(ctx, array)->count; i++) {
        const KnShape *shape = kn_shape(ctx, array);
        KnKey key = kn_shape_keys(ctx, shape)[i];
        if (key != KN_HOLE && !kn_store_new(ctx, sparse, key, *kn_slot(ctx, array, shape, i),
                                            kn_shape_attributes(ctx, shape)[i]))
            return -1;
    }
    if (kn_shape(ctx, array)->flags & KN_SHAPE_WATCHED) {
        kn_shape(ctx, sparse)->flags |= KN_SHAPE_WATCHED;
        kn_cache_clear(ctx);
    }
    kn_copy_values(KN_CELL(JSValue, array), KN_CELL(JSValue, sparse),
                   sizeof(KnArray) / sizeof(JSValue));
    return 0;
}

void kn_consider_dense(JSContext *ctx, JSValue array) {
    const KnShape *shape = kn_shape(ctx, array);
    JSValue length = *kn_slot(ctx, array, shape, 0);
    uint32_t count = shape->count, capacity = length >> 1;
    /* Looking only when the count doubles keeps adding linear. */
    if (count < 16 || (count & (count - 1)) != 0 || !JS_IsInt(length) || capacity / 4 > count ||
        capacity > KN_MAX_COUNT || shape->flags != (KN_SHAPE_OWNED | KN_SHAPE_SPILLED) ||
        shape->prototype != KN_ROM(ArrayPrototype) ||
        kn_shape_attributes(ctx, shape)[0] != KN_WRITABLE)
        return;
    for (uint32_t i = 1; i < count; i++) {
        KnKey key = kn_shape_keys(ctx, shape)[i];
        if (key != KN_HOLE && (!JS_IsInt(key) || kn_shape_attributes(ctx, shape)[i] != KN_PLAIN))
            return;
    }
    KN_KEEP(&array);
    if (!kn_has_room(ctx, kn_array_size(capacity)) && !kn_make_room(ctx, kn_array_size(capacity)))
        return;
    JSValue dense = kn_new_array(ctx, capacity);
    shape = kn_shape(ctx, array);
    for (uint32_t i = 1; i < count; i++) {
        KnKey key = kn_shape_keys(ctx, shape)[i];
        if (key != KN_HOLE)
            kn_array_items(ctx, dense)[key >> 1] = *kn_slot(ctx, array, shape, i);
    }
    KN_CELL(KnArray, dense)->length = length;
    *KN_CELL(KnArray, array) = *KN_CELL(KnArray, dense);
}

/* Whether this many elements are worth their holes, given the share of the heap that they may use.
 */
static bool stays_dense(const JSContext *ctx, JSValue array, uint32_t length, uint32_t share) {
    if (length > KN_MAX_COUNT)
        return false;
    uint32_t old = kn_array_length(ctx, array), present = 0;
    if (length <= old + 64 || length <= ctx->heap_size / share / sizeof(JSValue))
        return true;
    for (const JSValue *items = kn_array_items(ctx, array); old > 0; old--)
        present += items[old - 1] != KN_HOLE;
    return length / 4 <= present;
}

int kn_add_element(JSContext *ctx, JSValue array, uint32_t index, JSValue value) {
    if (index >= kn_array_capacity(ctx, array)) {
        if (!stays_dense(ctx, array, index + 1, 64))
            return kn_make_sparse(ctx, array);
        KN_KEEP(&array, &value);
        if (kn_array_reserve(ctx, array, index + 1) < 0)
            return -1;
    }
    kn_array_items(ctx, array)[index] = value;
    if (index >= kn_array_length(ctx, array))
        KN_CELL(KnArray, array)->length = kn_int((int32_t)index + 1);
    return true;
}

int kn_to_array_length(JSContext *ctx, JSValue primitive, uint32_t *length) {
    *length = primitive >> 1;
    if (JS_IsInt(primitive) && kn_int_value(primitive) >= 0)
        return 0;
    double number;
    if (kn_primitive_to_number(ctx, primitive, &number) < 0)
        return -1;
    *length = (uint32_t)kn_wrap_int32(number);
    if (kn_float_equal(kn_float_from_long(*length), number))
        return 0;
    JS_ThrowRangeError(ctx, "invalid array length");
    return -1;
}

static KN_COLD int set_sparse_length(JSContext *ctx, JSValue array, uint32_t wanted) {
    JSValue holder = kn_writable_holder(ctx, array), length = JS_UNDEFINED, doomed = JS_UNDEFINED;
    KN_KEEP(&holder, &length, &doomed);
    if (JS_IsException(holder))
        return -1;
    uint32_t old =
        (uint32_t)kn_number_to_int32(ctx, *kn_slot(ctx, holder, kn_shape(ctx, holder), 0));
    uint32_t reached = wanted, index;
    /* A few elements are found by index, so that pop is not linear in the others. */
    bool few = old <= wanted || (old - wanted <= 8 && old <= KN_INT_MAX);
    if (!few &&
        JS_IsException(doomed = kn_own_keys(ctx, holder, KN_LIST_STRINGS | KN_LIST_AS_KEYS)))
        return -1;
    for (uint32_t i = few ? old : kn_array_length(ctx, doomed); i-- > (few ? wanted : 0);) {
        KnKey key = few ? kn_int((int32_t)i) : kn_array_items(ctx, doomed)[i];
        if (!kn_array_index(ctx, key, &index) || index < wanted)
            continue;
        int deleted = kn_delete_own(ctx, holder, key);
        if (deleted < 0)
            return -1;
        if (!deleted) {
            reached = index + 1;
            break;
        }
    }
    length = JS_NewUint32(ctx, reached);
    if (JS_IsException(length))
        return -1;
    *kn_slot(ctx, holder, kn_shape(ctx, holder), 0) = length;
    return reached == wanted;
}

int kn_set_array_length(JSContext *ctx, JSValue array, uint32_t length) {
    if (JS_IsException(array = kn_thawed(ctx, array)))
        return -1;
    KN_KEEP(&array);
    if (kn_class_of(ctx, array) == JS_CLASS_ARRAY) {
        if (length <= kn_array_length(ctx, array)) {
            kn_array_truncate(ctx, array, length);
            return true;
        }
        if (length <= kn_array_capacity(ctx, array) || stays_dense(ctx, array, length, 2)) {
            if (kn_array_reserve(ctx, array, length) < 0)
                return -1;
            KN_CELL(KnArray, array)->length = kn_int((int32_t)length);
            return true;
        }
        if (kn_make_sparse(ctx, array) < 0)
            return -1;
    }
    return set_sparse_length(ctx, array, length);
}
