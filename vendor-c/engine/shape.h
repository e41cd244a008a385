/* Shapes, and where objects keep their properties.
 *
 * Shared shapes are found by their content in a hash table that each collection rebuilds, so there
 * is no tree of transitions, and a shape lives only as long as an object has it. */
#ifndef KN_SHAPE_H
#define KN_SHAPE_H

#include "native.h"

/* A keys cell up to this size is searched in order. */
#define KN_LINEAR_KEYS 16
/* An object with more properties owns its shape. */
#define KN_MAX_SHARED_KEYS 48
#define KN_MAX_INLINE_SLOTS 48

/* ---- keys.c ---- */

/* The size of a keys cell in the heap. */
uint32_t kn_keys_size(uint32_t capacity);
/* A keys cell with the keys of `shape`, or with none if that is undefined. */
JSValue kn_copy_keys(JSContext *ctx, JSValue shape, uint32_t capacity);
/* Call after moving keys within a cell. */
void kn_reindex_keys(JSContext *ctx, JSValue keys);
/* The index of a key in a shape, or -1. */
int32_t kn_find_key(JSContext *ctx, const KnShape *shape, KnKey key);

/* ---- shape.c ---- */

/* For the collector: puts a chain of shared shapes in the emptied table. */
void kn_register_shapes(JSContext *ctx, JSValue chain);
/* The shared shape without keys. `prototype` is an object or null. */
JSValue kn_empty_shape(JSContext *ctx, int class_id, JSValue prototype, uint32_t slots);
/* The shape of an object literal, with room left for the object. Its keys cell is in flash. */
JSValue kn_literal_shape(JSContext *ctx, JSValue keys);
/* The same for keys that the caller keeps. */
JSValue kn_listed_shape(JSContext *ctx, const KnKey *keys, uint32_t count);
/* The shared shape with one more key. */
JSValue kn_next_shape(JSContext *ctx, JSValue shape, KnKey key, uint32_t attributes);
/* The shared shape that is like `shape`, but for its prototype and flags. */
JSValue kn_vary_shape(JSContext *ctx, JSValue shape, JSValue prototype, uint32_t flags);
/* Gives a heap object a shape of its own. Returns false after throwing. */
bool kn_own_shape(JSContext *ctx, JSValue object);

/* ---- storage.c: these take a holder, and return false after throwing ---- */

bool kn_store_new(JSContext *ctx, JSValue holder, KnKey key, JSValue value, uint32_t attributes);
bool kn_store_attributes(JSContext *ctx, JSValue holder, uint32_t index, uint32_t attributes);
bool kn_store_remove(JSContext *ctx, JSValue holder, uint32_t index);

/* ---- holder.c ----
 *
 * An object's holder has its stored properties, its prototype and its extensibility. That is the
 * object itself, except for a flash object that has been changed: its holder is an overlay, a plain
 * object in the heap that no program sees. A snapshot's objects have holders too (frozen.h). */

KN_INLINE JSValue *kn_overlay_pair(const JSContext *ctx, JSValue table, JSValue flash_cell) {
    JSValue *pairs = kn_items(ctx, table);
    uint32_t mask = kn_count(ctx, table) - 2;
    for (uint32_t position = flash_cell * 0x9e3779b1u >> 8;; position += 2) {
        JSValue *pair = pairs + (position & mask);
        if (pair[0] == flash_cell || pair[0] == KN_HOLE)
            return pair;
    }
}
/* What the table of overlays, which is not empty, has for a cell, or KN_HOLE. */
KN_INLINE JSValue kn_find_overlay(const JSContext *ctx, JSValue flash_cell) {
    return kn_overlay_pair(ctx, ctx->overlays, flash_cell)[1];
}
/* Returns false after throwing. */
bool kn_put_overlay(JSContext *ctx, JSValue flash_cell, JSValue overlay);

/* A frozen dense array's element, or KN_HOLE. The key is any integer. */
KN_INLINE JSValue kn_frozen_item(const JSContext *ctx, JSValue array, JSValue key) {
    JSValue holder = kn_find_overlay(ctx, array);
    if (KN_LIKELY(!JS_IsPtr(holder)))
        holder = KN_CELL(KnArray, array)->elements;
    else if (kn_shape(ctx, holder)->class_id != JS_CLASS_ARRAY)
        return KN_HOLE;
    return key < KN_CELL(KnArray, holder)->length ? kn_array_items(ctx, holder)[key >> 1] : KN_HOLE;
}
/* The bytes of an indirect view in which an integer key is in range, or else NULL. */
KN_INLINE const uint8_t *kn_frozen_bytes(const JSContext *ctx, JSValue view, JSValue key) {
    const KnTypedArray *typed = KN_CELL(KnTypedArray, view);
    JSValue twin = kn_find_overlay(ctx, typed->buffer);
    const KnArrayBuffer *buffer = KN_CELL(KnArrayBuffer, JS_IsPtr(twin) ? twin : typed->buffer);
    if (KN_UNLIKELY(key >= typed->data || buffer->length == 0))
        return NULL;
    return kn_bytes(ctx, buffer->data) + (typed->offset >> 1);
}

JSValue kn_overlay_of(const JSContext *ctx, JSValue flash_object);
KN_INLINE JSValue kn_holder(const JSContext *ctx, JSValue object) {
    return ctx->overlay_count == 0 || kn_in_heap(ctx, object) ? object : kn_overlay_of(ctx, object);
}
/* Returns a holder that is in the heap and not lazy. */
JSValue kn_writable_holder(JSContext *ctx, JSValue object);
/* Call before changing an object's property, or with KN_HOLE its prototype. */
void kn_note_change(JSContext *ctx, JSValue object, KnKey key, bool existed);
/* Readies an object to be a prototype. Returns false after throwing. */
bool kn_watch(JSContext *ctx, JSValue prototype);
/* A lazy function's length or name; KN_TAIL_CALL for a prototype yet to be made; else KN_HOLE. */
JSValue kn_lazy_property(const JSContext *ctx, JSValue function, KnKey key);

/* ---- own_property.c ---- */

typedef enum {
    KN_OWN_ABSENT,
    /* A numeric key that a typed array lacks, and that no prototype can give it. */
    KN_OWN_NEVER,
    KN_OWN_PROXY,
    /* The rest exist. These three have a slot: the holder's, a dense array's element, its length.
     */
    KN_OWN_STORED,
    KN_OWN_ELEMENT,
    KN_OWN_LENGTH,
    /* The value is `constant`: a lazy function's length or name, a String's length. */
    KN_OWN_CONSTANT,
    /* kn_own_value must allocate for these. */
    KN_OWN_CHARACTER,
    KN_OWN_TYPED,
    KN_OWN_LAZY,
} KnOwnKind;

typedef struct {
    JSValue holder, constant;
    JSValue *slot;
    uint32_t index, attributes;
} KnOwn;

/* Never allocates. Always sets own->holder. */
KnOwnKind kn_find_own(JSContext *ctx, JSValue object, KnKey key, KnOwn *own);
/* The value, or accessor pair, of a property that exists. */
JSValue kn_own_value(JSContext *ctx, JSValue object, KnKey key, KnOwnKind kind, const KnOwn *own);
/* Each returns whether it was allowed, or -1 after throwing. */
int kn_delete_own(JSContext *ctx, JSValue object, KnKey key);
/* Adds an absent property, unless the object refuses it. */
int kn_try_add(JSContext *ctx, JSValue object, KnKey key, JSValue value, uint32_t attributes);
/* Converts a primitive and stores it, if the key is in range. Returns 0. */
int kn_set_typed(JSContext *ctx, JSValue array, KnKey key, JSValue primitive);

/* ---- array.c: these return -1 after throwing ---- */

int kn_make_sparse(JSContext *ctx, JSValue array);
/* Makes a sparse array in the heap dense, if it has filled up and there is room. Never throws. */
void kn_consider_dense(JSContext *ctx, JSValue array);
/* Stores an absent element of a dense array, or returns 0 after making the array sparse. */
int kn_add_element(JSContext *ctx, JSValue array, uint32_t index, JSValue value);
/* Returns whether every element beyond the length could be deleted. */
int kn_set_array_length(JSContext *ctx, JSValue array, uint32_t length);
/* The length that a primitive stands for. Returns 0. */
int kn_to_array_length(JSContext *ctx, JSValue primitive, uint32_t *length);

/* ---- property.c ---- */

/* The look-ups behind the interpreter's cache hits. They fill the cache. */
JSValue kn_get_private(JSContext *ctx, JSValue object, JSValue name);
JSValue kn_set_private(JSContext *ctx, JSValue object, JSValue name, JSValue value);

#endif
