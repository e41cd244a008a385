/* The methods of Map, Set, WeakMap and WeakSet, and their iterators. A magic is a class id. */
#include "collection.h"

static KN_COLD JSValue throw_not_a_collection(JSContext *ctx, JSValue value, int class_id) {
    static const char *const messages[] = {"% is not a Map", "% is not a Set", "% is not a WeakMap",
                                           "% is not a WeakSet"};
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, messages[class_id - JS_CLASS_MAP], value);
}

/* (classId, prototype) */
KN_NATIVE(js_collection_new) {
    JSValue collection = kn_new_instance(ctx, kn_int_value(argv[0]), argv[1]);
    if (collection == JS_EXCEPTION)
        return collection;
    KnCollection *cell = KN_CELL(KnCollection, collection);
    cell->entries = kn_rom_cell(ctx, KN_ROM_EMPTY_VALUES);
    cell->size = cell->used = kn_int(0);
    return collection;
}

KN_NATIVE_MAGIC(js_collection_get) {
    if (kn_class_of(ctx, *this_val) != magic)
        return throw_not_a_collection(ctx, *this_val, magic);
    const JSValue *entry = kn_collection_find(ctx, *this_val, argv[0]);
    return entry ? entry[1] : JS_UNDEFINED;
}

KN_NATIVE_MAGIC(js_collection_has) {
    if (kn_class_of(ctx, *this_val) != magic)
        return throw_not_a_collection(ctx, *this_val, magic);
    return JS_NewBool(kn_collection_find(ctx, *this_val, argv[0]) != NULL);
}

static bool can_be_held_weakly(JSContext *ctx, JSValue value) {
    return kn_is_object(ctx, value) ||
           (kn_is_symbol(ctx, value) && !(kn_count(ctx, value) & KN_SYMBOL_REGISTERED));
}

/* set and add. */
KN_NATIVE_MAGIC(js_collection_add) {
    if (kn_class_of(ctx, *this_val) != magic)
        return throw_not_a_collection(ctx, *this_val, magic);
    if (kn_is_weak_class(magic) && !can_be_held_weakly(ctx, argv[0]))
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% cannot be held weakly", argv[0]);
    if (JS_IsException(argv[2] = kn_thawed(ctx, *this_val)))
        return JS_EXCEPTION;
    JSValue *entry = kn_collection_add(ctx, &argv[2], &argv[0]);
    if (!entry)
        return JS_EXCEPTION;
    if (magic != JS_CLASS_SET)
        entry[1] = magic == JS_CLASS_WEAK_SET ? JS_TRUE : argv[1];
    return *this_val;
}

KN_NATIVE_MAGIC(js_collection_delete) {
    if (kn_class_of(ctx, *this_val) != magic)
        return throw_not_a_collection(ctx, *this_val, magic);
    JSValue *entry = kn_collection_find(ctx, *this_val, argv[0]);
    if (!entry)
        return JS_FALSE;
    if (kn_is_frozen(ctx, *this_val)) {
        if (JS_IsException(*this_val = kn_frozen_thaw(ctx, *this_val)))
            return JS_EXCEPTION;
        /* Only a damaged snapshot's index finds what is not there. */
        if (!(entry = kn_collection_find(ctx, *this_val, argv[0])))
            return JS_FALSE;
    }
    kn_collection_remove(ctx, *this_val, entry);
    return JS_TRUE;
}

KN_NATIVE_MAGIC(js_collection_clear) {
    if (kn_class_of(ctx, *this_val) != magic)
        return throw_not_a_collection(ctx, *this_val, magic);
    JSValue holder = kn_thawed(ctx, *this_val);
    return JS_IsException(holder) || kn_collection_clear(ctx, holder) < 0 ? JS_EXCEPTION
                                                                          : JS_UNDEFINED;
}

KN_NATIVE_MAGIC(js_collection_size) {
    if (kn_class_of(ctx, *this_val) != magic)
        return throw_not_a_collection(ctx, *this_val, magic);
    return KN_CELL(KnCollection, kn_current(ctx, *this_val))->size;
}

/* ---- Iteration ---- */

static JSValue open_collection(JSContext *ctx, JSValue collection, int class_id, int kind) {
    if (kn_class_of(ctx, collection) != class_id)
        return throw_not_a_collection(ctx, collection, class_id);
    int iterator_class = class_id == JS_CLASS_MAP ? JS_CLASS_MAP_ITERATOR : JS_CLASS_SET_ITERATOR;
    return kn_new_iterator(ctx, iterator_class, collection, kind);
}

/* keys, values and entries. */
KN_NATIVE_MAGIC(js_collection_iterate) {
    return open_collection(ctx, *this_val, magic % KN_COLLECTION_KIND, magic / KN_COLLECTION_KIND);
}

KN_INLINE JSValue entry_value(JSContext *ctx, JSValue collection, const JSValue *entry) {
    return entry[kn_entry_width(kn_shape(ctx, collection)->class_id) - 1];
}

JSValue kn_collection_step(JSContext *ctx, JSValue collection, JSValue *cursor, int kind) {
    const JSValue *entry = kn_collection_next(ctx, collection, cursor);
    if (!entry)
        return KN_HOLE;
    if (kind == KN_ITERATE_KEYS)
        return entry[0];
    JSValue value = entry_value(ctx, collection, entry);
    return kind == KN_ITERATE_VALUES ? value : kn_new_entry(ctx, entry[0], value);
}

JSValue kn_collection_iterator_step(JSContext *ctx, JSValue iterator) {
    JSValue *fields = kn_fields(ctx, iterator);
    if (fields[KN_ITERATOR_TARGET] == JS_UNDEFINED)
        return KN_HOLE;
    JSValue value = kn_collection_step(ctx, fields[KN_ITERATOR_TARGET], &fields[KN_ITERATOR_CURSOR],
                                       kn_int_value(fields[KN_ITERATOR_KIND]));
    if (value == KN_HOLE)
        fields[KN_ITERATOR_TARGET] = JS_UNDEFINED;
    return value;
}

KN_NATIVE_MAGIC(js_collection_iterator_next) {
    if (kn_class_of(ctx, *this_val) != magic) {
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR,
                              magic == JS_CLASS_MAP_ITERATOR ? "% is not a Map iterator"
                                                             : "% is not a Set iterator",
                              *this_val);
    }
    return kn_step_result(ctx, kn_collection_iterator_step(ctx, *this_val));
}

/* (collection, classId): an iterator for js_collection_next_entry alone. */
KN_NATIVE(js_collection_open) {
    return open_collection(ctx, argv[0], kn_int_value(argv[1]), KN_ITERATE_KEYS);
}

/* Gives the next key or a hole, and leaves the value in place of the iterator's kind. */
KN_NATIVE(js_collection_next_entry) {
    JSValue *fields = kn_fields(ctx, argv[0]);
    JSValue collection = fields[KN_ITERATOR_TARGET];
    const JSValue *entry = kn_collection_next(ctx, collection, &fields[KN_ITERATOR_CURSOR]);
    if (!entry)
        return KN_HOLE;
    fields[KN_ITERATOR_KIND] = entry_value(ctx, collection, entry);
    return entry[0];
}
