/* Quick ways to list and copy the properties of a record: an ordinary object that is its own
 * holder, whose enumerable properties all have names and values, as literals and JSON make. Its
 * shape has them in the standard's order, and reading them runs no code. The library handles all
 * other objects. */
#include "../engine/shape.h"

static bool is_ordinary_heap_object(const JSContext *ctx, JSValue value) {
    return kn_class_of(ctx, value) == JS_CLASS_OBJECT && kn_in_heap(ctx, value);
}

/* The same, or a snapshot's that has not been changed. It is only for reading. */
KN_FROZEN_TEST bool holds_its_properties(const JSContext *ctx, JSValue value) {
    return is_ordinary_heap_object(ctx, value) ||
           (KN_SNAPSHOTS && kn_class_of(ctx, value) == JS_CLASS_OBJECT &&
            kn_is_frozen(ctx, value) && kn_frozen_holder(ctx, value) == value);
}

/* The key of the property at `index`, or KN_HOLE if that is deleted or not enumerable. */
KN_INLINE KnKey enumerable_key(const JSContext *ctx, const KnShape *shape, uint32_t index) {
    bool enumerable = kn_shape_attributes(ctx, shape)[index] & KN_ENUMERABLE;
    return enumerable ? kn_shape_keys(ctx, shape)[index] : KN_HOLE;
}

/* The number of enumerable properties, or -1 if the value is no record. */
static int32_t record_size(JSContext *ctx, JSValue value) {
    if (!holds_its_properties(ctx, value))
        return -1;
    const KnShape *shape = kn_shape(ctx, value);
    const uint8_t *attributes = kn_shape_attributes(ctx, shape);
    const KnKey *keys = kn_shape_keys(ctx, shape);
    uint32_t count = shape->count;
    int32_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (keys[i] == KN_HOLE || !(attributes[i] & KN_ENUMERABLE))
            continue;
        if (JS_IsInt(keys[i]) || (attributes[i] & KN_ACCESSOR))
            return -1;
        /* A name that starts with a digit may be an index too large for an integer key. */
        if (!kn_is_string(ctx, keys[i]) || kn_string_length(ctx, keys[i]) == 10) {
            if (kn_is_symbol(ctx, keys[i]) || kn_text_at(kn_text(ctx, keys[i]), 0) - '0' < 10)
                return -1;
        }
        size++;
    }
    kn_charge(ctx, count / 4);
    return size;
}

/* Object.values, and with a magic of 1 Object.entries. */
KN_NATIVE_MAGIC(js_object_values) {
    int32_t size = record_size(ctx, argv[0]);
    if (size < 0)
        return kn_tail_call(ctx, KN_ROM(listOwnValues), JS_UNDEFINED, 2, argv[0],
                            JS_NewBool(magic));
    JSValue pair[2] = {JS_UNDEFINED, JS_UNDEFINED};
    JSValue list = kn_new_array(ctx, (uint32_t)size);
    if (list == JS_EXCEPTION)
        return list;
    KN_KEEP(&list, &pair[0], &pair[1]);
    for (uint32_t i = 0, filled = 0; filled < (uint32_t)size; i++) {
        const KnShape *shape = kn_shape(ctx, argv[0]);
        pair[0] = enumerable_key(ctx, shape, i);
        if (pair[0] == KN_HOLE)
            continue;
        pair[1] = *kn_slot(ctx, argv[0], shape, i);
        JSValue item = magic ? kn_new_array_from(ctx, pair, 2) : pair[1];
        if (item == JS_EXCEPTION)
            return item;
        kn_array_items(ctx, list)[filled++] = item;
        KN_CELL(KnArray, list)->length = kn_int((int32_t)filled);
    }
    return list;
}

/* ---- Copying ---- */

static bool is_skipped_key(const JSContext *ctx, JSValue skipped, KnKey key) {
    if (skipped == JS_UNDEFINED)
        return false;
    for (uint32_t i = 0; i < kn_array_length(ctx, skipped); i++) {
        if (kn_strictly_equal(ctx, kn_array_items(ctx, skipped)[i], key))
            return true;
    }
    return false;
}

static bool is_list_of_names(const JSContext *ctx, JSValue list) {
    if (kn_class_of(ctx, list) != JS_CLASS_ARRAY)
        return false;
    for (uint32_t i = 0; i < kn_array_length(ctx, list); i++) {
        if (!kn_is_string(ctx, kn_array_items(ctx, list)[i]))
            return false;
    }
    return true;
}

/* Copies the record argv[1] to argv[0], leaving out the names in argv[2]. Gives JS_FALSE if the
 * library must do it instead; what has been copied by then does no harm when copied again. */
static JSValue copy_record(JSContext *ctx, JSValue *argv, bool assigns) {
    if (!is_ordinary_heap_object(ctx, argv[0]) || record_size(ctx, argv[1]) < 0)
        return JS_FALSE;
    for (uint32_t i = 0; i < kn_shape(ctx, argv[1])->count; i++) {
        const KnShape *shape = kn_shape(ctx, argv[1]);
        KnKey key = enumerable_key(ctx, shape, i);
        if (key == KN_HOLE || is_skipped_key(ctx, argv[2], key))
            continue;
        JSValue value = *kn_slot(ctx, argv[1], shape, i);
        JSValue result = assigns ? kn_set(ctx, argv[0], key, value, argv[0], true)
                                 : kn_create_property(ctx, argv[0], key, value);
        if (result == JS_EXCEPTION)
            return result;
        if (result == KN_TAIL_CALL)
            return JS_FALSE;
        kn_charge(ctx, 1);
    }
    return JS_TRUE;
}

KN_NATIVE(js_assign_record) {
    return copy_record(ctx, argv, true);
}

/* Whether a spread copy of a value could have the very same shape. */
static bool is_clonable(JSContext *ctx, JSValue value) {
    if (!is_ordinary_heap_object(ctx, value))
        return false;
    const KnShape *shape = kn_shape(ctx, value);
    if (shape->flags & ~KN_SHAPE_SPILLED || shape->prototype != KN_ROM(ObjectPrototype))
        return false;
    const uint8_t *attributes = kn_shape_attributes(ctx, shape);
    for (uint32_t i = shape->count; i-- > 0;) {
        if (attributes[i] != KN_PLAIN)
            return false;
    }
    return true;
}

static JSValue clone_object(JSContext *ctx, const JSValue *source) {
    const KnShape *shape = kn_shape(ctx, *source);
    uint32_t slots = shape->inline_slots, spill_words = 0;
    if (shape->flags & KN_SHAPE_SPILLED)
        spill_words = 1 + kn_count(ctx, KN_CELL(KnObject, *source)->slots[slots - 1]);
    JSValue clone = kn_allocate(ctx, (1 + slots + spill_words) * sizeof(JSValue));
    if (clone == JS_EXCEPTION)
        return clone;
    /* A spill cell comes right after the object. */
    JSValue *words = KN_CELL(JSValue, clone);
    kn_copy_values(words, KN_CELL(JSValue, *source), 1 + slots);
    if (spill_words > 0) {
        kn_copy_values(words + 1 + slots, KN_CELL(JSValue, words[slots]), spill_words);
        words[slots] = clone + (1 + slots) * (uint32_t)sizeof(JSValue);
    }
    return clone;
}

KN_NATIVE(js_copy_properties) {
    if (argv[0] == JS_UNDEFINED) {
        if (argv[2] == JS_UNDEFINED && is_clonable(ctx, argv[1]))
            return clone_object(ctx, &argv[1]);
        int32_t size = record_size(ctx, argv[1]);
        JSValue target = kn_new_object(ctx, size > 0 ? (uint32_t)size : 1);
        if (target == JS_EXCEPTION)
            return target;
        argv[0] = target;
    }
    bool simple = argv[2] == JS_UNDEFINED || is_list_of_names(ctx, argv[2]);
    JSValue copied = simple ? copy_record(ctx, argv, false) : JS_FALSE;
    if (copied == JS_FALSE)
        return kn_fall_back(ctx, KN_ROM(copyAnyProperties));
    return copied == JS_EXCEPTION ? copied : argv[0];
}

/* ---- Sealing and freezing ---- */

/* (object, attributes to lose). Objects that shared a shape go on sharing one. */
KN_NATIVE(js_restrict_shared) {
    if (!is_ordinary_heap_object(ctx, argv[0]) || kn_shape(ctx, argv[0])->flags & KN_SHAPE_OWNED)
        return JS_FALSE;
    const KnShape *old = kn_shape(ctx, argv[0]);
    JSValue shape = kn_empty_shape(ctx, JS_CLASS_OBJECT, old->prototype, old->inline_slots);
    for (uint32_t i = 0; shape != JS_EXCEPTION && i < (old = kn_shape(ctx, argv[0]))->count; i++) {
        KnKey key = kn_shape_keys(ctx, old)[i];
        bool is_private = kn_is_symbol(ctx, key) && kn_count(ctx, key) & KN_SYMBOL_PRIVATE;
        uint32_t lost = is_private ? 0 : argv[1] >> 1;
        shape = kn_next_shape(ctx, shape, key, kn_shape_attributes(ctx, old)[i] & ~lost);
    }
    if (shape != JS_EXCEPTION)
        shape = kn_vary_shape(ctx, shape, old->prototype, old->flags | KN_SHAPE_NOT_EXTENSIBLE);
    if (shape == JS_EXCEPTION)
        return shape;
    KN_CELL(KnObject, argv[0])->shape = shape;
    return JS_TRUE;
}

/* ---- for-in ---- */

/* Whether an object may have an enumerable property. */
static bool may_enumerate(const JSContext *ctx, JSValue object) {
    int class_id = kn_class_of(ctx, kn_current(ctx, object));
    if (class_id == JS_CLASS_ARRAY || class_id == JS_CLASS_STRING || kn_is_typed_class(class_id))
        return true;
    const KnShape *shape = kn_shape(ctx, kn_holder(ctx, object));
    for (uint32_t i = 0; i < shape->count; i++) {
        if (enumerable_key(ctx, shape, i) != KN_HOLE)
            return true;
    }
    return false;
}

KN_NATIVE(js_for_in_keys) {
    const uint32_t filter = KN_LIST_STRINGS | KN_LIST_ENUMERABLE_ONLY;
    if (kn_is_nullish(argv[0]))
        return kn_new_array(ctx, 0);
    JSValue object = kn_to_object(ctx, argv[0]);
    if (object == JS_EXCEPTION)
        return object;
    /* Usually nothing is inherited, and the object's own keys are the answer. */
    for (JSValue above = object; above != JS_NULL; above = kn_prototype_of(ctx, above)) {
        if (kn_class_of(ctx, above) == JS_CLASS_PROXY ||
            (above != object && may_enumerate(ctx, above)))
            return kn_tail_call(ctx, KN_ROM(listInheritedKeys), JS_UNDEFINED, 1, object);
    }
    return kn_own_keys(ctx, object, filter);
}

KN_NATIVE(js_for_in_has) {
    if (!kn_is_object(ctx, argv[0]))
        return JS_TRUE;
    if (!kn_is_atom(ctx, argv[1]) && kn_key_argument(ctx, &argv[1]))
        return JS_EXCEPTION;
    if (holds_its_properties(ctx, argv[0]) &&
        kn_find_key(ctx, kn_shape(ctx, argv[0]), argv[1]) >= 0)
        return JS_TRUE;
    return kn_has(ctx, argv[0], argv[1]);
}
