/* Iterators over arrays, typed arrays and array-like objects. */
#include "array.h"

JSValue kn_new_iterator(JSContext *ctx, int class_id, JSValue target, int kind) {
    KN_KEEP(&target);
    JSValue iterator = kn_new_instance(ctx, class_id, JS_UNDEFINED);
    if (iterator == JS_EXCEPTION)
        return iterator;
    JSValue *fields = kn_fields(ctx, iterator);
    fields[KN_ITERATOR_TARGET] = target;
    fields[KN_ITERATOR_CURSOR] = kn_int(0);
    fields[KN_ITERATOR_KIND] = kn_int(kind);
    return iterator;
}

JSValue kn_new_entry(JSContext *ctx, JSValue key, JSValue value) {
    JSValue pair[] = {key, value};
    KN_KEEP(&pair[0], &pair[1]);
    return kn_new_array_from(ctx, pair, 2);
}

JSValue kn_step_result(JSContext *ctx, JSValue value) {
    if (value == JS_EXCEPTION)
        return value;
    bool done = value == KN_HOLE;
    return kn_new_iterator_result(ctx, done ? JS_UNDEFINED : value, done);
}

JSValue kn_array_iterator_step(JSContext *ctx, JSValue iterator) {
    JSValue *fields = kn_fields(ctx, iterator);
    JSValue target = fields[KN_ITERATOR_TARGET], cursor = fields[KN_ITERATOR_CURSOR];
    if (target == JS_UNDEFINED)
        return KN_HOLE;
    target = kn_current(ctx, target);
    bool dense = kn_is_fast_array(ctx, target);
    if (!JS_IsInt(cursor) || !(dense || kn_is_typed_class(kn_shape(ctx, target)->class_id)))
        return KN_TAIL_CALL;
    /* Both kinds of array keep their length in the same place. */
    uint32_t index = cursor >> 1;
    if (index >= kn_typed_length(ctx, target)) {
        fields[KN_ITERATOR_TARGET] = JS_UNDEFINED;
        return !dense && kn_is_detached(ctx, target) ? kn_throw_detached(ctx) : KN_HOLE;
    }
    fields[KN_ITERATOR_CURSOR] = cursor + kn_int(1);
    int kind = kn_int_value(fields[KN_ITERATOR_KIND]);
    if (kind == KN_ITERATE_KEYS)
        return cursor;
    JSValue value =
        dense ? kn_array_items(ctx, target)[index] : kn_typed_element(ctx, target, index);
    if (value == KN_HOLE)
        value = JS_UNDEFINED;
    if (kind == KN_ITERATE_VALUES || value == JS_EXCEPTION)
        return value;
    return kn_new_entry(ctx, cursor, value);
}

KN_NATIVE(js_array_iterator_next) {
    if (kn_class_of(ctx, *this_val) != JS_CLASS_ARRAY_ITERATOR)
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not an array iterator", *this_val);
    JSValue value = kn_array_iterator_step(ctx, *this_val);
    if (value == KN_TAIL_CALL)
        return kn_fall_back(ctx, KN_ROM(arrayIteratorNext));
    return kn_step_result(ctx, value);
}

/* keys, values and entries. */
KN_NATIVE_MAGIC(js_array_iterate) {
    JSValue object = kn_to_object(ctx, *this_val);
    if (object == JS_EXCEPTION)
        return object;
    return kn_new_iterator(ctx, JS_CLASS_ARRAY_ITERATOR, object, magic);
}

KN_NATIVE_MAGIC(js_typed_iterate) {
    if (kn_require_typed(ctx, *this_val) < 0)
        return JS_EXCEPTION;
    return kn_new_iterator(ctx, JS_CLASS_ARRAY_ITERATOR, *this_val, magic);
}
