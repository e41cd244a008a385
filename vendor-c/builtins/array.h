/* What the natives of arrays, typed arrays and their iterators share. */
#ifndef KN_BUILTINS_ARRAY_H
#define KN_BUILTINS_ARRAY_H

#include "../engine/native.h"

/* What an iterator over an array or a collection gives. */
enum {
    KN_ITERATE_KEYS,
    KN_ITERATE_VALUES,
    KN_ITERATE_ENTRIES
};

/* The fields of an array, Map or Set iterator. The target is undefined once it has ended. */
enum {
    KN_ITERATOR_TARGET,
    KN_ITERATOR_CURSOR,
    KN_ITERATOR_KIND
};

enum {
    KN_SEARCH_INDEX,
    KN_SEARCH_INCLUDES
};

/* Added to a class id, these are the magics of the accessors of buffers and views. */
enum {
    KN_VIEW_LENGTH = 0x000,
    KN_VIEW_BYTE_LENGTH = 0x100,
    KN_VIEW_BYTE_OFFSET = 0x200,
    KN_VIEW_BUFFER = 0x300,
    KN_VIEW_DETACHED = 0x400,
    KN_VIEW_PROPERTY = 0x700,
    /* In the magic of a DataView's setter. */
    KN_VIEW_STORE = 0x100,
};

/* Charges for a simple loop over `count` elements. */
KN_INLINE void kn_charge_elements(JSContext *ctx, uint32_t count) {
    kn_charge(ctx, count / 16);
}

KN_INLINE JSValue kn_hole_as_undefined(JSValue item) {
    return item == KN_HOLE ? JS_UNDEFINED : item;
}
/* Whether equality with this value is equality of the 32 bits. */
KN_INLINE bool kn_equals_by_identity(const JSContext *ctx, JSValue value) {
    return !JS_IsPtr(value) || (kn_header(ctx, value) & 1) || kn_is_symbol(ctx, value);
}

/* SameValue with a key that is not equal by identity, for a candidate that is not the key itself.
 * Most fail without a call: equal cells have the same count, and atoms are unique. */
KN_INLINE bool kn_has_same_content(const JSContext *ctx, JSValue candidate, JSValue key) {
    if (!JS_IsPtr(candidate))
        return false;
    uint32_t left = kn_header(ctx, candidate), right = kn_header(ctx, key), both = left & right;
    if ((left ^ right) >> 8 != 0 || (left & 1))
        return false;
    if (both & KN_STRING)
        return !(both & KN_STRING_ATOM) && kn_strings_equal(ctx, candidate, key);
    return kn_same_value(ctx, candidate, key);
}

/* kn_position_argument, without a call for the usual arguments. */
KN_INLINE int kn_array_position(JSContext *ctx, JSValue *argument, uint32_t length, uint32_t absent,
                                uint32_t *position) {
    if (*argument == JS_UNDEFINED)
        *position = absent;
    else if (JS_IsInt(*argument) && *argument <= kn_int((int32_t)length))
        *position = *argument >> 1;
    else
        return kn_position_argument(ctx, argument, length, absent, position);
    return 0;
}

/* ---- array.c ---- */

/* Converts two arguments to a range within `length`, whose end is not before its start. */
int kn_range_arguments(JSContext *ctx, JSValue *arguments, uint32_t length, uint32_t *start,
                       uint32_t *end);

/* ---- array_iterator.c ---- */

JSValue kn_new_iterator(JSContext *ctx, int class_id, JSValue target, int kind);
/* The array [key, value]. */
JSValue kn_new_entry(JSContext *ctx, JSValue key, JSValue value);
/* An iterator's result for a value, for KN_HOLE at the end, or for JS_EXCEPTION. */
JSValue kn_step_result(JSContext *ctx, JSValue value);
/* The next value or KN_HOLE. KN_TAIL_CALL, with nothing pending, if the library must take the step.
 */
JSValue kn_array_iterator_step(JSContext *ctx, JSValue iterator);

/* ---- array_buffer.c ---- */

/* Detaching gives a buffer and all of its views no length and this data. */
KN_INLINE JSValue kn_detached_data(const JSContext *ctx) {
    return kn_rom_cell(ctx, KN_ROM_EMPTY_VALUES);
}
KN_INLINE bool kn_is_detached(const JSContext *ctx, JSValue buffer_or_view) {
    return kn_view_data(ctx, kn_current(ctx, buffer_or_view)) == kn_detached_data(ctx);
}
JSValue kn_throw_detached(JSContext *ctx);
/* Zeroed bytes for `length` elements of 1 << shift bytes. */
JSValue kn_new_buffer_data(JSContext *ctx, uint32_t length, uint32_t shift);
/* A typed array or DataView. `source` is a buffer, or what kn_new_buffer_data has just returned. */
JSValue kn_new_view(JSContext *ctx, int class_id, JSValue prototype, JSValue source,
                    uint32_t offset, uint32_t length);
/* A view's buffer, which is made on first use. */
JSValue kn_view_buffer(JSContext *ctx, JSValue view);
/* ToIndex, clamped to INT32_MAX. */
int kn_index_argument(JSContext *ctx, JSValue *argument, uint32_t *index);

/* ---- typed_array.c ---- */

/* The class id of a typed array that is not detached, or -1 after throwing. */
int kn_require_typed(JSContext *ctx, JSValue value);
KN_INLINE uint32_t kn_typed_length(const JSContext *ctx, JSValue view) {
    return kn_view_length(ctx, view) >> 1;
}
/* Converts an argument for kn_typed_store, or fails as the conversions of native.h do. */
JSValue kn_element_argument(JSContext *ctx, JSValue *argument, int class_id);
/* The element at an index below the length. */
JSValue kn_typed_element(JSContext *ctx, JSValue view, uint32_t index);

#endif
