/* Finds and adds own properties, those of exotic objects included. */
#include "shape.h"

/* CanonicalNumericIndexString, for a key that is no integer key. */
static bool is_numeric_key(const JSContext *ctx, KnKey key) {
    if (!kn_is_string(ctx, key) || kn_string_length(ctx, key) == 0)
        return false;
    KnText text = kn_text(ctx, key);
    uint32_t first = kn_text_at(text, 0);
    if (first - '0' > 9 && first != '-' && first != 'I' && first != 'N')
        return false;
    if (text.length == 2 && first == '-' && kn_text_at(text, 1) == '0')
        return true;
    char digits[KN_NUMBER_CHARS];
    KnText printed = {
        {(const uint8_t *)digits}, kn_format_double(digits, kn_text_to_number(&text)), false};
    return kn_compare_texts(&text, &printed) == 0;
}

static bool is_private_name(const JSContext *ctx, KnKey key) {
    return kn_is_symbol(ctx, key) && kn_count(ctx, key) & KN_SYMBOL_PRIVATE;
}

static KN_NOINLINE KnOwnKind find_exotic(JSContext *ctx, JSValue object, KnKey key, KnOwn *own) {
    if (kn_is_frozen(ctx, object))
        object = own->holder;
    int class_id = kn_shape(ctx, object)->class_id;
    if (class_id == JS_CLASS_ARRAY) {
        KnArray *array = KN_CELL(KnArray, object);
        if (key == KN_ATOM(length)) {
            own->slot = &array->length;
            own->attributes = KN_WRITABLE;
            return KN_OWN_LENGTH;
        }
        if (!JS_IsInt(key) || key >= array->length)
            return KN_OWN_ABSENT;
        own->slot = kn_items(ctx, array->elements) + (key >> 1);
        own->attributes = KN_PLAIN;
        return *own->slot == KN_HOLE ? KN_OWN_ABSENT : KN_OWN_ELEMENT;
    }
    if (class_id == JS_CLASS_PROXY)
        return is_private_name(ctx, key) ? KN_OWN_ABSENT : KN_OWN_PROXY;
    if (class_id == JS_CLASS_STRING) {
        own->constant = kn_int((int32_t)kn_string_length(ctx, kn_fields(ctx, object)[0]));
        own->attributes = JS_IsInt(key) ? KN_ENUMERABLE : 0;
        if (key == KN_ATOM(length))
            return KN_OWN_CONSTANT;
        return JS_IsInt(key) && key < own->constant ? KN_OWN_CHARACTER : KN_OWN_ABSENT;
    }
    if (kn_is_typed_class(class_id)) {
        own->attributes = KN_PLAIN;
        if (JS_IsInt(key))
            return key < kn_view_length(ctx, object) ? KN_OWN_TYPED : KN_OWN_NEVER;
        return is_numeric_key(ctx, key) ? KN_OWN_NEVER : KN_OWN_ABSENT;
    }
    if (!(kn_shape(ctx, own->holder)->flags & KN_SHAPE_LAZY))
        return KN_OWN_ABSENT;
    own->constant = kn_lazy_property(ctx, object, key);
    own->attributes = own->constant == KN_TAIL_CALL ? KN_WRITABLE : KN_CONFIGURABLE;
    if (own->constant == KN_HOLE)
        return KN_OWN_ABSENT;
    return own->constant == KN_TAIL_CALL ? KN_OWN_LAZY : KN_OWN_CONSTANT;
}

KnOwnKind kn_find_own(JSContext *ctx, JSValue object, KnKey key, KnOwn *own) {
    own->holder = kn_holder(ctx, object);
    uint32_t class_id = kn_shape(ctx, object)->class_id;
    if (class_id != JS_CLASS_OBJECT && class_id <= JS_CLASS_BIGUINT64_ARRAY) {
        KnOwnKind kind = find_exotic(ctx, object, key, own);
        if (kind != KN_OWN_ABSENT)
            return kind;
    }
    const KnShape *shape = kn_shape(ctx, own->holder);
    int32_t index = kn_find_key(ctx, shape, key);
    if (index < 0)
        return KN_OWN_ABSENT;
    own->index = (uint32_t)index;
    own->slot = kn_slot(ctx, own->holder, shape, own->index);
    own->attributes = kn_shape_attributes(ctx, shape)[index];
    return KN_OWN_STORED;
}

static uint8_t *typed_element(const JSContext *ctx, JSValue array, KnKey key) {
    return kn_typed_bytes(ctx, array) + (key >> 1 << kn_typed_shift(kn_class_of(ctx, array)));
}

JSValue kn_own_value(JSContext *ctx, JSValue object, KnKey key, KnOwnKind kind, const KnOwn *own) {
    switch (kind) {
    case KN_OWN_CONSTANT:
        return own->constant;
    case KN_OWN_CHARACTER:
        return kn_unit_string(ctx, kn_text_at(kn_text(ctx, kn_fields(ctx, object)[0]), key >> 1));
    case KN_OWN_TYPED:
        return kn_typed_load(ctx, kn_class_of(ctx, object), typed_element(ctx, object, key));
    case KN_OWN_LAZY: {
        JSValue holder = kn_writable_holder(ctx, object);
        return JS_IsException(holder) ? holder : kn_peek(ctx, holder, KN_ATOM(prototype));
    }
    default:
        return *own->slot;
    }
}

int kn_get_own(JSContext *ctx, JSValue object, KnKey key, KnProperty *property) {
    KnOwn own;
    KnOwnKind kind = kn_find_own(ctx, object, key, &own);
    if (kind < KN_OWN_STORED)
        return false;
    JSValue value = kn_own_value(ctx, object, key, kind, &own);
    if (JS_IsException(value))
        return -1;
    *property = (KnProperty){value, JS_UNDEFINED, own.attributes};
    if (own.attributes & KN_ACCESSOR) {
        property->value = kn_items(ctx, value)[0];
        property->setter = kn_items(ctx, value)[1];
    }
    return true;
}

/* ---- Adding ---- */

static KN_NOINLINE int add_to_array(JSContext *ctx, JSValue array, KnKey key, uint32_t index,
                                    JSValue value, uint32_t attributes) {
    JSValue holder = JS_UNDEFINED, length = JS_UNDEFINED;
    KN_KEEP(&array, &key, &value, &holder, &length);
    if (kn_class_of(ctx, array) == JS_CLASS_ARRAY) {
        int stored = attributes == KN_PLAIN ? kn_add_element(ctx, array, index, value)
                                            : kn_make_sparse(ctx, array);
        if (stored != 0)
            return stored;
    }
    holder = kn_writable_holder(ctx, array);
    if (JS_IsException(holder))
        return -1;
    /* A sparse array's first property is its length. */
    length = *kn_slot(ctx, holder, kn_shape(ctx, holder), 0);
    if (index >= (uint32_t)kn_number_to_int32(ctx, length)) {
        if (!(kn_shape_attributes(ctx, kn_shape(ctx, holder))[0] & KN_WRITABLE))
            return false;
        length = JS_NewUint32(ctx, index + 1);
    }
    if (JS_IsException(length) || !kn_store_new(ctx, holder, key, value, attributes))
        return -1;
    *kn_slot(ctx, holder, kn_shape(ctx, holder), 0) = length;
    if (holder == array)
        kn_consider_dense(ctx, array);
    return true;
}

static int add_property(JSContext *ctx, JSValue object, KnKey key, JSValue value,
                        uint32_t attributes) {
    if (!KN_THAW(object, &key, &value))
        return -1;
    const KnShape *shape = kn_shape(ctx, object);
    uint32_t index;
    if ((shape->class_id == JS_CLASS_ARRAY || shape->class_id == JS_CLASS_SPARSE_ARRAY) &&
        kn_array_index(ctx, key, &index))
        return add_to_array(ctx, object, key, index, value, attributes);
    if (KN_UNLIKELY(shape->flags & KN_SHAPE_LAZY || !kn_in_heap(ctx, object))) {
        kn_note_change(ctx, object, key, false);
        KN_KEEP(&key, &value);
        object = kn_writable_holder(ctx, object);
        if (JS_IsException(object))
            return -1;
    }
    return kn_store_new(ctx, object, key, value, attributes) ? true : -1;
}

int kn_add_property(JSContext *ctx, JSValue object, KnKey key, JSValue value, uint32_t attributes) {
    return add_property(ctx, object, key, value, attributes) < 0 ? -1 : 0;
}

int kn_try_add(JSContext *ctx, JSValue object, KnKey key, JSValue value, uint32_t attributes) {
    return kn_is_extensible(ctx, object) ? add_property(ctx, object, key, value, attributes)
                                         : false;
}

int kn_set_typed(JSContext *ctx, JSValue array, KnKey key, JSValue primitive) {
    int class_id = kn_class_of(ctx, array);
    KN_KEEP(&array);
    if (kn_is_indirect_view(ctx, array)) {
        KN_KEEP(&key, &primitive);
        if (!kn_frozen_open_view(ctx, &array))
            return -1;
    }
    JSValue numeric = kn_typed_convert(ctx, class_id, primitive);
    if (JS_IsException(numeric))
        return -1;
    if (JS_IsInt(key) && key < kn_view_length(ctx, array))
        kn_typed_store(ctx, class_id, typed_element(ctx, array, key), numeric);
    return 0;
}

/* ---- Defining ---- */
