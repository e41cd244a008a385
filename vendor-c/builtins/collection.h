/* The table behind Map, Set, WeakMap and WeakSet (collection_table.c). */
#ifndef KN_COLLECTION_H
#define KN_COLLECTION_H

#include "array.h"

typedef struct KN_ALIASED {
    JSValue shape, slot;
    /* In order of insertion, with KN_HOLE for what was deleted. An entry is a key and a value, or
     * in a Set only a key. A KN_VALUES cell, or KN_WEAK_PAIRS in a weak collection that is in use.
     */
    JSValue entries;
    /* Tagged integers: the live entries, which a weak collection overstates, and all used ones. */
    JSValue size, used;
    /* A hash index, or undefined while there are few entries. */
    JSValue index;
    /* How cursors map to positions. Undefined until the first iteration. */
    JSValue numbering;
} KnCollection;

/* Added to a class id in the magic of keys, values and entries. */
enum {
    KN_COLLECTION_KIND = 0x100
};

KN_INLINE uint32_t kn_entry_width(int class_id) {
    return class_id == JS_CLASS_SET ? 1 : 2;
}
KN_INLINE bool kn_is_weak_class(int class_id) {
    return class_id >= JS_CLASS_WEAK_MAP;
}

/* The entry with this key, or NULL. Never allocates. */
JSValue *kn_collection_find(JSContext *ctx, JSValue collection, JSValue key);
/* The entry with this key, which is added if need be, or NULL after a throw. Both point at roots.
 */
JSValue *kn_collection_add(JSContext *ctx, const JSValue *collection, JSValue *key);
/* Deletes an entry that kn_collection_find gave. It may collect, but cannot fail. */
void kn_collection_remove(JSContext *ctx, JSValue collection, JSValue *entry);
int kn_collection_clear(JSContext *ctx, JSValue collection);
/* Gives a copy of a frozen collection entries of its own. Returns false after throwing. The three
 * functions above take no frozen one. */
bool kn_collection_take_entries(JSContext *ctx, JSValue collection);

/* The first live entry at or after a cursor, which it advances, or NULL. A cursor is a tagged
 * integer that starts as 0 and stays right whatever is done to the collection. Never allocates. */
const JSValue *kn_collection_next(JSContext *ctx, JSValue collection, JSValue *cursor);

/* ---- collection.c ---- */

/* What an iterator of this kind gives next, or KN_HOLE. The cursor may lie in the heap. */
JSValue kn_collection_step(JSContext *ctx, JSValue collection, JSValue *cursor, int kind);
/* The same for a Map or Set iterator. */
JSValue kn_collection_iterator_step(JSContext *ctx, JSValue iterator);

#endif
