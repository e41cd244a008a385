/* Lists an object's own keys: array indexes in order, then strings, then symbols. */
#include "shape.h"

typedef enum {
    INDEX_KEYS,
    STRING_KEYS,
    SYMBOL_KEYS
} KeyGroup;

static uint32_t index_of_key(const JSContext *ctx, KnKey key) {
    uint32_t index;
    kn_array_index(ctx, key, &index);
    return index;
}

static void sift_key_down(const JSContext *ctx, KnKey *keys, uint32_t parent, uint32_t count) {
    KnKey key = keys[parent];
    for (uint32_t child; (child = parent * 2 + 1) < count; parent = child) {
        if (child + 1 < count &&
            index_of_key(ctx, keys[child + 1]) > index_of_key(ctx, keys[child]))
            child++;
        if (index_of_key(ctx, keys[child]) <= index_of_key(ctx, key))
            break;
        keys[parent] = keys[child];
    }
    keys[parent] = key;
}

static void sort_indexes(const JSContext *ctx, KnKey *keys, uint32_t count) {
    uint32_t sorted = 1;
    while (sorted < count && index_of_key(ctx, keys[sorted - 1]) < index_of_key(ctx, keys[sorted]))
        sorted++;
    if (sorted >= count)
        return;
    for (uint32_t parent = count / 2; parent-- > 0;)
        sift_key_down(ctx, keys, parent, count);
    while (--count > 0) {
        KnKey largest = keys[0];
        keys[0] = keys[count];
        keys[count] = largest;
        sift_key_down(ctx, keys, 0, count);
    }
}

/* Lists one group of a shape's keys, and sets a bit in *groups for every group that it has. */
static KnKey *list_stored(const JSContext *ctx, const KnShape *shape, KeyGroup group,
                          uint32_t filter, KnKey *list, uint32_t *groups) {
    const KnKey *keys = kn_shape_keys(ctx, shape);
    const uint8_t *attributes = kn_shape_attributes(ctx, shape);
    uint32_t required = filter & KN_LIST_ENUMERABLE_ONLY ? KN_ENUMERABLE : 0, index;
    for (uint32_t i = 0; i < shape->count; i++) {
        KnKey key = keys[i];
        if (key == KN_HOLE || ~attributes[i] & required)
            continue;
        KeyGroup found = STRING_KEYS;
        if (JS_IsInt(key) || (kn_count(ctx, key) == 10 && kn_array_index(ctx, key, &index)))
            found = INDEX_KEYS;
        else if (kn_is_symbol(ctx, key))
            found = SYMBOL_KEYS;
        *groups |= 1u << found;
        if (found == group && !(found == SYMBOL_KEYS && kn_count(ctx, key) & KN_SYMBOL_PRIVATE))
            *list++ = key;
    }
    return list;
}

/* How many integer keys, from 0 on, an object may have without storing them. */
static uint32_t element_count(const JSContext *ctx, JSValue object) {
    int class_id = kn_class_of(ctx, object);
    if (class_id == JS_CLASS_STRING)
        return kn_string_length(ctx, kn_fields(ctx, object)[0]);
    if (class_id == JS_CLASS_ARRAY || kn_is_typed_class(class_id))
        return kn_view_length(ctx, object) >> 1;
    return 0;
}

static KnKey *list_unstored_names(const JSContext *ctx, JSValue object, KnKey *list) {
    int class_id = kn_class_of(ctx, object);
    bool lazy = kn_shape(ctx, kn_holder(ctx, object))->flags & KN_SHAPE_LAZY;
    if (lazy || class_id == JS_CLASS_ARRAY || class_id == JS_CLASS_STRING)
        *list++ = KN_ATOM(length);
    if (lazy)
        *list++ = KN_ATOM(name);
    if (lazy && kn_lazy_property(ctx, object, KN_ATOM(prototype)) != KN_HOLE)
        *list++ = KN_ATOM(prototype);
    return list;
}

JSValue kn_own_keys(JSContext *ctx, JSValue object, uint32_t filter) {
    object = kn_current(ctx, object);
    uint32_t elements = filter & KN_LIST_STRINGS ? element_count(ctx, object) : 0;
    uint32_t unstored = filter & KN_LIST_ENUMERABLE_ONLY ? 0 : 3;
    JSValue array = JS_UNDEFINED;
    KN_KEEP(&object, &array);
    array = kn_new_array(ctx, elements + unstored + kn_shape(ctx, kn_holder(ctx, object))->count);
    if (JS_IsException(array))
        return array;
    const KnShape *shape = kn_shape(ctx, kn_holder(ctx, object));
    KnKey *first = kn_array_items(ctx, array), *list = first;
    uint32_t groups = 0, indexes = 0;
    if (filter & KN_LIST_STRINGS) {
        bool has_holes = shape->class_id == JS_CLASS_ARRAY;
        for (uint32_t i = 0; i < elements; i++) {
            if (!has_holes || kn_array_items(ctx, object)[i] != KN_HOLE)
                *list++ = kn_int((int32_t)i);
        }
        /* Most objects have only names, and take one pass. */
        KnKey *names = list;
        for (bool again = false;; again = true) {
            indexes = (uint32_t)(names - first);
            list = unstored ? list_unstored_names(ctx, object, names) : names;
            list = list_stored(ctx, shape, STRING_KEYS, filter, list, &groups);
            if (again || !(groups & 1u << INDEX_KEYS))
                break;
            names = list_stored(ctx, shape, INDEX_KEYS, filter, names, &groups);
            sort_indexes(ctx, first, (uint32_t)(names - first));
        }
    }
    if (filter & KN_LIST_SYMBOLS)
        list = list_stored(ctx, shape, SYMBOL_KEYS, filter, list, &groups);
    KN_CELL(KnArray, array)->length = kn_int((int32_t)(list - first));
    kn_charge(ctx, (uint32_t)(list - first) / 4 + indexes * 2);

    for (uint32_t i = 0; i < indexes && !(filter & KN_LIST_AS_KEYS); i++) {
        JSValue name = kn_key_value(ctx, kn_array_items(ctx, array)[i]);
        if (JS_IsException(name))
            return name;
        kn_array_items(ctx, array)[i] = name;
    }
    return array;
}
