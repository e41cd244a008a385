/* Finds, defines and deletes own properties, those of exotic objects included. */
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
            return key < KN_CELL(KnTypedArray, object)->length ? KN_OWN_TYPED : KN_OWN_NEVER;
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
    if (index >= kn_number_value(ctx, length)) {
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
    JSValue numeric = kn_typed_convert(ctx, class_id, primitive);
    if (JS_IsException(numeric))
        return -1;
    if (JS_IsInt(key) && key < KN_CELL(KnTypedArray, array)->length)
        kn_typed_store(ctx, class_id, typed_element(ctx, array, key), numeric);
    return 0;
}

/* ---- Defining ---- */

#define HAS_ACCESSOR (KN_HAS_GETTER | KN_HAS_SETTER)
#define HAS_DATA (KN_HAS_VALUE | KN_HAS_WRITABLE)

static uint32_t stated_attributes(const KnProperty *wanted) {
    return wanted->flags >> 4 & KN_PLAIN;
}

static bool may_redefine(const JSContext *ctx, const KnProperty *current,
                         const KnProperty *wanted) {
    if (current->flags & KN_CONFIGURABLE)
        return true;
    uint32_t changed = (current->flags ^ wanted->flags) & stated_attributes(wanted);
    if (changed & (KN_CONFIGURABLE | KN_ENUMERABLE))
        return false;
    if (current->flags & KN_ACCESSOR)
        return !(wanted->flags & HAS_DATA) &&
               (!(wanted->flags & KN_HAS_GETTER) || wanted->value == current->value) &&
               (!(wanted->flags & KN_HAS_SETTER) || wanted->setter == current->setter);
    if (wanted->flags & HAS_ACCESSOR)
        return false;
    return current->flags & KN_WRITABLE ||
           (!changed &&
            (!(wanted->flags & KN_HAS_VALUE) || kn_same_value(ctx, wanted->value, current->value)));
}

static KnProperty merge_property(KnProperty current, const KnProperty *wanted) {
    if (wanted->flags & (current.flags & KN_ACCESSOR ? HAS_DATA : HAS_ACCESSOR))
        current = (KnProperty){JS_UNDEFINED, JS_UNDEFINED,
                               (current.flags ^ KN_ACCESSOR) & ~(uint32_t)KN_WRITABLE};
    uint32_t stated = stated_attributes(wanted);
    current.flags = (current.flags & ~stated) | (wanted->flags & stated);
    if (wanted->flags & (KN_HAS_VALUE | KN_HAS_GETTER))
        current.value = wanted->value;
    if (wanted->flags & KN_HAS_SETTER)
        current.setter = wanted->setter;
    return current;
}

/* What a slot holds for a property. */
static JSValue stored_form(JSContext *ctx, KnProperty property) {
    if (!(property.flags & KN_ACCESSOR))
        return property.value;
    KN_KEEP(&property.value, &property.setter);
    JSValue pair = kn_new_values(ctx, 2);
    if (!JS_IsException(pair)) {
        kn_items(ctx, pair)[0] = property.value;
        kn_items(ctx, pair)[1] = property.setter;
    }
    return pair;
}

static int replace_property(JSContext *ctx, JSValue object, KnKey key, JSValue stored,
                            uint32_t attributes) {
    KnOwn own;
    KnOwnKind kind = kn_find_own(ctx, object, key, &own);
    if (kind == KN_OWN_ELEMENT && attributes == KN_PLAIN) {
        *own.slot = stored;
        return true;
    }
    KN_KEEP(&object, &key, &stored);
    if (kind == KN_OWN_ELEMENT || kind == KN_OWN_LENGTH) {
        if (kn_make_sparse(ctx, object) < 0)
            return -1;
    } else if (JS_IsException(kn_writable_holder(ctx, object))) {
        return -1;
    }
    kn_note_change(ctx, object, key, true);
    kn_find_own(ctx, object, key, &own);
    if (!kn_store_attributes(ctx, own.holder, own.index, attributes))
        return -1;
    kn_find_own(ctx, object, key, &own);
    *own.slot = stored;
    return true;
}

static int define_array_length(JSContext *ctx, JSValue array, KnProperty wanted) {
    KN_KEEP(&array, &wanted.value);
    uint32_t length = 0;
    if (wanted.flags & KN_HAS_VALUE) {
        if (kn_to_array_length(ctx, wanted.value, &length) < 0)
            return -1;
        wanted.value = JS_NewUint32(ctx, length);
    }
    KnProperty current;
    if (JS_IsException(wanted.value) || kn_get_own(ctx, array, KN_ATOM(length), &current) < 0)
        return -1;
    if (!may_redefine(ctx, &current, &wanted))
        return false;
    int allowed = wanted.flags & KN_HAS_VALUE ? kn_set_array_length(ctx, array, length) : true;
    if (allowed >= 0 && (wanted.flags & (KN_HAS_WRITABLE | KN_WRITABLE)) == KN_HAS_WRITABLE &&
        replace_property(ctx, array, KN_ATOM(length), kn_peek(ctx, array, KN_ATOM(length)), 0) < 0)
        return -1;
    return allowed;
}

int kn_define_own(JSContext *ctx, JSValue object, KnKey key, KnProperty wanted) {
    if (!(wanted.flags & (KN_HAS_VALUE | KN_HAS_GETTER)))
        wanted.value = JS_UNDEFINED;
    if (!(wanted.flags & KN_HAS_SETTER))
        wanted.setter = JS_UNDEFINED;
    int class_id = kn_class_of(ctx, object);
    if (key == KN_ATOM(length) && (class_id == JS_CLASS_ARRAY || class_id == JS_CLASS_SPARSE_ARRAY))
        return define_array_length(ctx, object, wanted);
    KnOwn own;
    KnOwnKind kind = kn_find_own(ctx, object, key, &own);
    if (kind == KN_OWN_NEVER || kind == KN_OWN_PROXY)
        return false;
    if (kind == KN_OWN_TYPED) {
        if (wanted.flags & HAS_ACCESSOR || ~wanted.flags & stated_attributes(&wanted))
            return false;
        return wanted.flags & KN_HAS_VALUE && kn_set_typed(ctx, object, key, wanted.value) < 0
                   ? -1
                   : true;
    }

    KN_KEEP(&object, &key, &wanted.value, &wanted.setter);
    KnProperty current = {JS_UNDEFINED, JS_UNDEFINED, 0};
    if (kind != KN_OWN_ABSENT) {
        if (kn_get_own(ctx, object, key, &current) < 0)
            return -1;
        if (!may_redefine(ctx, &current, &wanted))
            return false;
    }
    KnProperty merged = merge_property(current, &wanted);
    if (kind != KN_OWN_ABSENT && merged.flags == current.flags && merged.setter == current.setter &&
        kn_same_value(ctx, merged.value, current.value))
        return true;
    JSValue stored = stored_form(ctx, merged);
    if (JS_IsException(stored))
        return -1;
    return kind == KN_OWN_ABSENT ? kn_try_add(ctx, object, key, stored, merged.flags)
                                 : replace_property(ctx, object, key, stored, merged.flags);
}

int kn_delete_own(JSContext *ctx, JSValue object, KnKey key) {
    KnOwn own;
    KnOwnKind kind = kn_find_own(ctx, object, key, &own);
    if (kind < KN_OWN_STORED)
        return true;
    if (kind == KN_OWN_TYPED || !(own.attributes & KN_CONFIGURABLE))
        return false;
    if (kind == KN_OWN_ELEMENT) {
        *own.slot = KN_HOLE;
        return true;
    }
    if (kind == KN_OWN_CONSTANT || !kn_in_heap(ctx, object)) {
        KN_KEEP(&object, &key);
        if (JS_IsException(kn_writable_holder(ctx, object)))
            return -1;
        kn_note_change(ctx, object, key, true);
        kn_find_own(ctx, object, key, &own);
    }
    return kn_store_remove(ctx, own.holder, own.index) ? true : -1;
}
