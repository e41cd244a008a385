/* The elements of frozen arrays, and of views of frozen buffers. */
#include "../builtins/array.h"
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
    if (kn_is_detached(ctx, *view))
        cell->offset = kn_int(0);
    return true;
}

JSValue kn_frozen_get_element(JSContext *ctx, JSValue object, JSValue key) {
    int class_id = kn_shape(ctx, object)->class_id;
    const uint8_t *bytes = kn_is_typed_class(class_id) ? kn_frozen_bytes(ctx, object, key) : NULL;
    if (bytes)
        return kn_typed_load(ctx, class_id, bytes + (key >> 1 << kn_typed_shift(class_id)));
    JSValue item = class_id == JS_CLASS_SPARSE_ARRAY ? kn_frozen_item(ctx, object, key) : KN_HOLE;
    return item != KN_HOLE ? item : kn_keyed(ctx, object, key, JS_UNDEFINED, KN_OP_GET_ELEM);
}

JSValue kn_frozen_set_element(JSContext *ctx, JSValue object, JSValue key, JSValue value) {
    if (kn_is_typed_class(kn_shape(ctx, object)->class_id) && !kn_is_object(ctx, value))
        return kn_set_typed(ctx, object, key, value) < 0 ? JS_EXCEPTION : JS_TRUE;
    JSValue twin = kn_find_overlay(ctx, object);
    if (!kn_is_fast_array(ctx, twin) || key >= KN_CELL(KnArray, twin)->length)
        return kn_keyed(ctx, object, key, value, KN_OP_SET_ELEM);
    kn_array_items(ctx, twin)[key >> 1] = value;
    return JS_TRUE;
}
