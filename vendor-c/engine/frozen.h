/* Frozen cells: what a program's start-up built, lying in link data (docs/snapshots.md).
 *
 * No quick path that writes accepts one. The first write thaws it, in one of two ways. A cell that
 * few others refer to moves to the heap with them, and is ordinary from then on. Any other keeps
 * its identity, and gets a twin in the heap that is its holder.
 *
 * An object's shape has KN_SHAPE_FROZEN, and is followed by the ordinary shape that a copy takes.
 * A dense array is a JS_CLASS_SPARSE_ARRAY whose `elements` is the real array, its first holder.
 * A view of a frozen buffer has no `length`, and its length in `data`. These two are indirect. */
#ifndef KN_FROZEN_H
#define KN_FROZEN_H

#include "heap.h"

/* From a frozen shape to the one that follows it. */
#define KN_THAWED_SHAPE offsetof(KnShape, link)

/* Every program makes these tests, and a call would cost more than they do. */
#define KN_FROZEN_TEST static inline __attribute__((always_inline))

KN_FROZEN_TEST bool kn_is_frozen(const JSContext *ctx, JSValue object) {
    return KN_SNAPSHOTS &&
           KN_UNLIKELY(KN_CELL(KnShape, KN_CELL(KnObject, object)->shape)->flags & KN_SHAPE_FROZEN);
}

/* The holder of a frozen object that has not been changed. */
KN_INLINE JSValue kn_first_holder(const JSContext *ctx, JSValue object) {
    const KnShape *shape = kn_shape(ctx, object);
    return shape->flags & KN_SHAPE_INDIRECT && shape->class_id == JS_CLASS_SPARSE_ARRAY
               ? KN_CELL(KnArray, object)->elements
               : object;
}
/* A frozen object's twin, or else its first holder. */
JSValue kn_frozen_holder(const JSContext *ctx, JSValue object);

/* The cell that has an object's present fields. It is for reading, and no program may see it. */
KN_FROZEN_TEST JSValue kn_current(const JSContext *ctx, JSValue object) {
    return kn_is_frozen(ctx, object) ? kn_frozen_holder(ctx, object) : object;
}
KN_INLINE JSValue kn_current_value(const JSContext *ctx, JSValue value) {
    return KN_SNAPSHOTS && kn_is_object(ctx, value) ? kn_current(ctx, value) : value;
}

/* The same cell for writing, in the heap, or JS_EXCEPTION. */
JSValue kn_frozen_thaw(JSContext *ctx, JSValue cell);
KN_FROZEN_TEST JSValue kn_thawed(JSContext *ctx, JSValue object) {
    return kn_is_frozen(ctx, object) ? kn_frozen_thaw(ctx, object) : object;
}

/* Thaws a variable's object in place, and keeps the other variables that are listed. Evaluates to
 * false after throwing. */
#define KN_THAW(object, ...)                                                                       \
    (!kn_is_frozen(ctx, object) || __extension__({                                                 \
        KN_KEEP(__VA_ARGS__);                                                                      \
        !JS_IsException(object = kn_frozen_thaw(ctx, object));                                     \
    }))

/* Whether a flash object gets its holder from kn_frozen_thaw, unlike those of the ROM. */
bool kn_frozen_can_thaw(const JSContext *ctx, JSValue flash_object);
/* Whether any object of this frozen shape has a twin. */
bool kn_frozen_shape_varies(const JSContext *ctx, JSValue shape);

/* For a box instruction whose operand is no KN_BOX. Each may give JS_EXCEPTION. */
JSValue kn_frozen_box_value(JSContext *ctx, JSValue box);
JSValue kn_frozen_box_set(JSContext *ctx, JSValue box, JSValue value);

/* ---- Arrays and views (frozen_element.c) ---- */

/* If a root is a frozen array whose holder is fast, replaces it with that, thawed if `writes`. */
bool kn_frozen_open_array(JSContext *ctx, JSValue *array, bool writes);
/* kn_is_fast_array for a root, which it may replace: no fall-back to the library may follow. */
#define KN_OPEN_ARRAY(array, writes)                                                               \
    (kn_is_fast_array(ctx, *(array)) || (KN_SNAPSHOTS && kn_frozen_open_array(ctx, array, writes)))

KN_FROZEN_TEST bool kn_is_indirect(const JSContext *ctx, JSValue object) {
    return KN_SNAPSHOTS && KN_UNLIKELY(kn_shape(ctx, object)->flags & KN_SHAPE_INDIRECT);
}
/* kn_keyed's get and set, for an indirect object and any integer. */
JSValue kn_frozen_get_element(JSContext *ctx, JSValue object, JSValue key);
JSValue kn_frozen_set_element(JSContext *ctx, JSValue object, JSValue key, JSValue value);

KN_FROZEN_TEST bool kn_is_indirect_view(const JSContext *ctx, JSValue view) {
    return KN_SNAPSHOTS && KN_UNLIKELY((KN_CELL(KnTypedArray, view)->data & 1) == 0);
}
/* The data and the tagged length of an indirect view. */
JSValue kn_frozen_view_data(const JSContext *ctx, JSValue view);
JSValue kn_frozen_view_length(const JSContext *ctx, JSValue view);
bool kn_frozen_open_view(JSContext *ctx, const JSValue *view);
/* Call before writing through a view, which is a root. Returns false after throwing. */
KN_FROZEN_TEST bool kn_open_view(JSContext *ctx, const JSValue *view) {
    return !kn_is_indirect_view(ctx, *view) || kn_frozen_open_view(ctx, view);
}

/* ---- frozen_index.c ---- */

/* The position of a key among the `count` entries of a frozen cell of keys or of a collection, or
 * -1. Entries start at `first`, and take `width` values each. */
int32_t kn_frozen_find(const JSContext *ctx, JSValue cell, const JSValue *first, uint32_t count,
                       uint32_t width, JSValue key);

#endif
