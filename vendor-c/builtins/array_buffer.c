/* ArrayBuffer, DataView, and what every view of a buffer has. A view refers to the bytes itself, so
 * that a typed array needs no buffer object until a program asks for it. */
#include "../engine/shape.h"
#include "array.h"

#define MAX_BUFFER_BYTES (KN_MAX_COUNT * 4u)

KN_INLINE bool is_view_class(int class_id) {
    return class_id >= JS_CLASS_UINT8C_ARRAY && class_id <= JS_CLASS_DATA_VIEW;
}

static uint32_t view_byte_length(JSContext *ctx, JSValue view) {
    int class_id = kn_shape(ctx, view)->class_id;
    return kn_typed_length(ctx, kn_current(ctx, view))
           << (kn_is_typed_class(class_id) ? kn_typed_shift(class_id) : 0);
}

JSValue kn_throw_detached(JSContext *ctx) {
    return JS_ThrowTypeError(ctx, "the ArrayBuffer is detached");
}

int kn_index_argument(JSContext *ctx, JSValue *argument, uint32_t *index) {
    int32_t integer;
    if (kn_integer_argument(ctx, argument, &integer) < 0)
        return -1;
    double number;
    if (integer < 0 || (integer == INT32_MAX && kn_number_argument(ctx, argument, &number) == 0 &&
                        kn_float_less(9007199254740991.0, number))) {
        kn_throw_about(ctx, JS_CLASS_RANGE_ERROR, "% is not a valid index or length", *argument);
        return -1;
    }
    *index = (uint32_t)integer;
    return 0;
}

JSValue kn_new_buffer_data(JSContext *ctx, uint32_t length, uint32_t shift) {
    if (length > MAX_BUFFER_BYTES >> shift)
        return JS_ThrowRangeError(ctx, "an ArrayBuffer must be smaller than 64 MiB");
    JSValue data = kn_new_bytes(ctx, length << shift);
    if (data == JS_EXCEPTION)
        return data;
    uint32_t words = kn_count(ctx, data);
    memset(KN_CELL(KnBytes, data)->words, 0, words * 4);
    kn_charge_elements(ctx, words);
    return data;
}

static JSValue new_array_buffer(JSContext *ctx, JSValue data, uint32_t length, JSValue prototype) {
    if (data == JS_EXCEPTION)
        return data;
    KN_KEEP(&data);
    JSValue buffer = kn_new_instance(ctx, JS_CLASS_ARRAY_BUFFER, prototype);
    if (buffer == JS_EXCEPTION)
        return buffer;
    KN_CELL(KnArrayBuffer, buffer)->length = kn_int((int32_t)length);
    KN_CELL(KnArrayBuffer, buffer)->data = data;
    return buffer;
}

/* Makes a new view, whose buffer still lies in flash, an indirect one. */
static KN_COLD JSValue make_view_indirect(JSContext *ctx, JSValue view) {
    KN_KEEP(&view);
    JSValue shape =
        kn_vary_shape(ctx, kn_header(ctx, view), kn_shape(ctx, view)->prototype, KN_SHAPE_INDIRECT);
    if (shape == JS_EXCEPTION)
        return shape;
    KnTypedArray *typed = KN_CELL(KnTypedArray, view);
    typed->shape = shape;
    typed->data = typed->length;
    typed->length = kn_int(0);
    return view;
}

JSValue kn_new_view(JSContext *ctx, int class_id, JSValue prototype, JSValue source,
                    uint32_t offset, uint32_t length) {
    if (source == JS_EXCEPTION)
        return source;
    KN_KEEP(&source);
    JSValue view = kn_new_instance(ctx, class_id, prototype);
    if (view == JS_EXCEPTION)
        return view;
    KnTypedArray *typed = KN_CELL(KnTypedArray, view);
    typed->length = kn_int((int32_t)length);
    typed->offset = kn_int((int32_t)offset);
    typed->data = source;
    if (kn_is_object(ctx, source)) {
        typed->buffer = source;
        source = kn_current(ctx, source);
        typed->data = KN_CELL(KnArrayBuffer, source)->data;
        if (kn_is_frozen(ctx, source))
            return make_view_indirect(ctx, view);
    }
    return view;
}

JSValue kn_view_buffer(JSContext *ctx, JSValue view) {
    const KnTypedArray *typed = KN_CELL(KnTypedArray, view);
    if (typed->buffer != JS_UNDEFINED)
        return typed->buffer;
    KN_KEEP(&view);
    JSValue buffer = new_array_buffer(ctx, typed->data, view_byte_length(ctx, view), JS_UNDEFINED);
    if (buffer != JS_EXCEPTION)
        KN_CELL(KnTypedArray, view)->buffer = buffer;
    return buffer;
}

/* ---- The public API ---- */

const uint8_t *JS_ReadArrayBuffer(JSContext *ctx, size_t *psize, JSValue obj) {
    int class_id = kn_class_of(ctx, obj);
    *psize = 0;
    if (!is_view_class(class_id) && class_id != JS_CLASS_ARRAY_BUFFER) {
        kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not an ArrayBuffer or a view of one", obj);
        return NULL;
    }
    if (kn_is_detached(ctx, obj)) {
        kn_throw_detached(ctx);
        return NULL;
    }
    *psize = view_byte_length(ctx, obj);
    if (class_id == JS_CLASS_ARRAY_BUFFER)
        return kn_bytes(ctx, KN_CELL(KnArrayBuffer, kn_current(ctx, obj))->data);
    return kn_typed_bytes(ctx, obj);
}

uint8_t *JS_GetArrayBuffer(JSContext *ctx, size_t *psize, JSValue obj) {
    const uint8_t *bytes = JS_ReadArrayBuffer(ctx, psize, obj);
    if (!KN_SNAPSHOTS || !bytes)
        return (uint8_t *)bytes;
    KN_KEEP(&obj);
    if (kn_class_of(ctx, obj) == JS_CLASS_ARRAY_BUFFER ? JS_IsException(kn_thawed(ctx, obj))
                                                       : !kn_open_view(ctx, &obj))
        return NULL;
    return (uint8_t *)JS_ReadArrayBuffer(ctx, psize, obj);
}

JSValue JS_NewArrayBufferCopy(JSContext *ctx, const uint8_t *buf, size_t len) {
    uint32_t length = len > MAX_BUFFER_BYTES ? UINT32_MAX : (uint32_t)len;
    if (length > 0 && length <= MAX_BUFFER_BYTES) {
        buf = kn_reserve_for_copy(ctx, sizeof(KnBytes) + (length + 3) / 4 * 4, buf, length);
        if (!buf)
            return JS_EXCEPTION;
    }
    JSValue data = kn_new_buffer_data(ctx, length, 0);
    if (data != JS_EXCEPTION && length > 0)
        memcpy(kn_bytes(ctx, data), buf, length);
    return new_array_buffer(ctx, data, length, JS_UNDEFINED);
}

/* ---- ArrayBuffer ---- */

/* (length, prototype) */
KN_COLD KN_NATIVE(js_buffer_new) {
    uint32_t length;
    if (kn_index_argument(ctx, &argv[0], &length) < 0)
        return JS_EXCEPTION;
    JSValue data = kn_new_buffer_data(ctx, length, 0);
    return new_array_buffer(ctx, data, length, argv[1]);
}

KN_NATIVE(js_buffer_is_view) {
    return JS_NewBool(is_view_class(kn_class_of(ctx, argv[0])));
}

/* Gives its argument, a buffer or a view, unless that is detached. */
KN_NATIVE(js_buffer_require_attached) {
    return kn_is_detached(ctx, argv[0]) ? kn_throw_detached(ctx) : argv[0];
}

/* (target, source, start, count), between buffers that are long enough. */
KN_COLD KN_NATIVE(js_buffer_copy) {
    uint32_t count = argv[3] >> 1;
    if (JS_IsException(argv[0] = kn_thawed(ctx, argv[0])))
        return JS_EXCEPTION;
    argv[1] = kn_current(ctx, argv[1]);
    memcpy(kn_bytes(ctx, KN_CELL(KnArrayBuffer, argv[0])->data),
           kn_bytes(ctx, KN_CELL(KnArrayBuffer, argv[1])->data) + (argv[2] >> 1), count);
    kn_charge_elements(ctx, count / 4);
    return JS_UNDEFINED;
}

/* A buffer keeps no list of its views, which would cost each of them RAM and time. They are found
 * in the heap instead, which has no gaps just after a collection. */
KN_COLD KN_NATIVE(js_buffer_detach) {
    if (kn_is_frozen(ctx, argv[0])) {
        /* Indirect views keep their length, so it may no longer be read without the getter. */
        if (JS_IsException(argv[0] = kn_frozen_thaw(ctx, argv[0])))
            return JS_EXCEPTION;
        kn_note_change(ctx, KN_ROM(TypedArrayPrototype), KN_HOLE, true);
    }
    JS_GC(ctx);
    JSValue data = KN_CELL(KnArrayBuffer, argv[0])->data;
    for (JSValue cell = ctx->heap_start + 1; cell < ctx->heap_top;
         cell += kn_cell_size(ctx, cell)) {
        int class_id = kn_class_of(ctx, cell);
        KnTypedArray *view = KN_CELL(KnTypedArray, cell);
        if ((is_view_class(class_id) || cell == argv[0]) && view->data == data) {
            view->length = kn_int(0);
            view->data = kn_detached_data(ctx);
            if (cell != argv[0])
                view->offset = kn_int(0);
        }
    }
    return JS_UNDEFINED;
}

/* ---- The accessors of buffers and views ---- */

KN_NATIVE_MAGIC(js_view_get) {
    int class_id = kn_class_of(ctx, *this_val), wanted = magic & ~KN_VIEW_PROPERTY;
    if (wanted != (kn_is_typed_class(class_id) ? JS_CLASS_TYPED_ARRAY : class_id)) {
        const char *message = wanted == JS_CLASS_TYPED_ARRAY ? "% is not a typed array"
                              : wanted == JS_CLASS_DATA_VIEW ? "% is not a DataView"
                                                             : "% is not an ArrayBuffer";
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, message, *this_val);
    }
    int property = magic & KN_VIEW_PROPERTY;
    if (property == KN_VIEW_BUFFER)
        return kn_view_buffer(ctx, *this_val);
    if (property == KN_VIEW_DETACHED)
        return JS_NewBool(kn_is_detached(ctx, *this_val));
    if (class_id == JS_CLASS_DATA_VIEW && kn_is_detached(ctx, *this_val))
        return kn_throw_detached(ctx);
    if (property == KN_VIEW_BYTE_LENGTH)
        return kn_int((int32_t)view_byte_length(ctx, *this_val));
    if (property == KN_VIEW_LENGTH)
        return kn_view_length(ctx, kn_current(ctx, *this_val));
    bool stale = kn_is_indirect_view(ctx, *this_val) && kn_is_detached(ctx, *this_val);
    return stale ? kn_int(0) : KN_CELL(KnTypedArray, *this_val)->offset;
}

/* ---- DataView ---- */

/* (buffer, offset, length, prototype), all checked by the library. */
KN_NATIVE(js_data_view_new) {
    return kn_new_view(ctx, JS_CLASS_DATA_VIEW, argv[3], argv[0], argv[1] >> 1, argv[2] >> 1);
}

/* The getters and the setters. The magic is the class of the typed array with such elements. */
KN_NATIVE_MAGIC(js_data_view_access) {
    if (kn_class_of(ctx, *this_val) != JS_CLASS_DATA_VIEW)
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a DataView", *this_val);
    int class_id = magic & ~KN_VIEW_STORE;
    bool store = magic & KN_VIEW_STORE;
    uint32_t index, size = 1u << kn_typed_shift(class_id);
    if (kn_index_argument(ctx, &argv[0], &index) < 0)
        return JS_EXCEPTION;
    uint32_t words[2];
    if (store) {
        JSValue numeric = kn_element_argument(ctx, &argv[1], class_id);
        if (numeric == JS_EXCEPTION)
            return numeric;
        kn_typed_store(ctx, class_id, words, numeric);
        if (!kn_open_view(ctx, this_val))
            return JS_EXCEPTION;
    }
    if (index + size > kn_typed_length(ctx, *this_val)) {
        if (kn_is_detached(ctx, *this_val))
            return kn_throw_detached(ctx);
        return kn_throw_about(ctx, JS_CLASS_RANGE_ERROR, "offset % is outside the DataView",
                              argv[0]);
    }

    /* Every target is little-endian. */
    JSValue little_endian = argv[1 + store];
    uint32_t flip = little_endian != JS_UNDEFINED && kn_truthy(ctx, little_endian) ? 0 : size - 1;
    uint8_t *bytes = kn_typed_bytes(ctx, *this_val) + index, *element = (uint8_t *)words;
    uint8_t *target = store ? bytes : element, *source = store ? element : bytes;
    for (uint32_t i = 0; i < size; i++)
        target[i] = source[i ^ flip];
    return store ? JS_UNDEFINED : kn_typed_load(ctx, class_id, words);
}
