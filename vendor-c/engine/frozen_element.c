/* The elements of frozen arrays, and of views of frozen buffers. */
#include "operators.h"
#include "snapshot.h"

JSValue kn_frozen_holder(const JSContext *ctx, JSValue object) {
    JSValue twin = kn_find_overlay(ctx, object);
    return JS_IsPtr(twin) ? twin : kn_first_holder(ctx, object);
}

bool kn_frozen_open_array(JSContext *ctx, JSValue *array, bool writes) {
    JSValue holder = kn_current_value(ctx, *array);
    if (!kn_is_fast_array(ctx, holder))
        return false;
    if (writes && JS_IsException(holder = kn_frozen_thaw(ctx, *array))) {
        /* The library's version will come to the same error. */
        ctx->exception = JS_UNDEFINED;
        return false;
    }
    *array = holder;
    return true;
}

JSValue kn_frozen_view_data(const JSContext *ctx, JSValue view) {
    return KN_CELL(KnArrayBuffer, kn_frozen_holder(ctx, KN_CELL(KnTypedArray, view)->buffer))->data;
}

JSValue kn_frozen_view_length(const JSContext *ctx, JSValue view) {
    JSValue buffer = kn_frozen_holder(ctx, KN_CELL(KnTypedArray, view)->buffer);
    return KN_CELL(KnArrayBuffer, buffer)->length == 0 ? 0 : KN_CELL(KnTypedArray, view)->data;
}

/* A view that is in the heap, or can move there, stops being indirect. */
bool kn_frozen_open_view(JSContext *ctx, const JSValue *view) {
    if (JS_IsException(kn_frozen_thaw(ctx, KN_CELL(KnTypedArray, *view)->buffer)))
        return false;
    if (!kn_in_heap(ctx, *view) && kn_is_movable(ctx, kn_snapshot_at(ctx, *view), *view) &&
        JS_IsException(kn_frozen_thaw(ctx, *view)))
        return false;
    const KnShape *old = kn_shape(ctx, *view);
    if (old->flags & (KN_SHAPE_FROZEN | KN_SHAPE_OWNED))
        return true;
    JSValue shape = kn_vary_shape(ctx, kn_header(ctx, *view), old->prototype,
                                  old->flags & ~(uint32_t)KN_SHAPE_INDIRECT);
    if (JS_IsException(shape))
        return false;
    KnTypedArray *cell = KN_CELL(KnTypedArray, *view);
    cell->length = kn_frozen_view_length(ctx, *view);
    cell->data = kn_frozen_view_data(ctx, *view);
    cell->shape = shape;
    return true;
}

/* NULL unless the holder is dense and has the element. */
KN_INLINE JSValue *held_element(const JSContext *ctx, JSValue holder, JSValue key) {
    const KnArray *array = KN_CELL(KnArray, holder);
    if (kn_shape(ctx, holder)->class_id != JS_CLASS_ARRAY || key >= array->length)
        return NULL;
    JSValue *element = kn_items(ctx, array->elements) + (key >> 1);
    return *element == KN_HOLE ? NULL : element;
}

KN_INLINE JSValue frozen_array_element(const JSContext *ctx, JSValue array, JSValue key) {
    JSValue twin = kn_find_overlay(ctx, array);
    const JSValue *element =
        held_element(ctx, JS_IsPtr(twin) ? twin : KN_CELL(KnArray, array)->elements, key);
    return element ? *element : KN_HOLE;
}

JSValue kn_frozen_array_element(const JSContext *ctx, JSValue array, JSValue key) {
    return frozen_array_element(ctx, array, key);
}

JSValue kn_frozen_get_element(JSContext *ctx, JSValue object, JSValue key) {
    int class_id = kn_shape(ctx, object)->class_id;
    const KnTypedArray *view = KN_CELL(KnTypedArray, object);
    if (class_id == JS_CLASS_SPARSE_ARRAY) {
        JSValue element = frozen_array_element(ctx, object, key);
        if (KN_LIKELY(element != KN_HOLE))
            return element;
    } else if (KN_LIKELY(class_id != JS_CLASS_DATA_VIEW && key < view->data)) {
        JSValue twin = kn_find_overlay(ctx, view->buffer);
        const KnArrayBuffer *buffer = KN_CELL(KnArrayBuffer, JS_IsPtr(twin) ? twin : view->buffer);
        const uint8_t *bytes = kn_bytes(ctx, buffer->data) + (view->offset >> 1);
        if (KN_UNLIKELY(buffer->length == 0))
            return JS_UNDEFINED;
        if (class_id == JS_CLASS_UINT8_ARRAY)
            return kn_int(bytes[key >> 1]);
        if (class_id == JS_CLASS_UINT16_ARRAY)
            return kn_int(((const KnUnit *)bytes)[key >> 1]);
        return kn_typed_load(ctx, class_id, bytes + (key >> 1 << kn_typed_shift(class_id)));
    }
    return kn_keyed(ctx, object, key, JS_UNDEFINED, KN_OP_GET_ELEM);
}

JSValue kn_frozen_set_element(JSContext *ctx, JSValue object, JSValue key, JSValue value) {
    int class_id = kn_shape(ctx, object)->class_id;
    if (kn_is_typed_class(class_id) && !kn_is_object(ctx, value))
        return kn_set_typed(ctx, object, key, value) < 0 ? JS_EXCEPTION : JS_TRUE;
    JSValue twin = kn_find_overlay(ctx, object);
    JSValue *element = JS_IsPtr(twin) ? held_element(ctx, twin, key) : NULL;
    if (!element)
        return kn_keyed(ctx, object, key, value, KN_OP_SET_ELEM);
    *element = value;
    return JS_TRUE;
}
