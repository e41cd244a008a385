/* Defines and deletes own properties, those of exotic objects included. */
#include "shape.h"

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
    if (!KN_THAW(object, &key, &stored))
        return -1;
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
    if (kn_is_frozen(ctx, object))
        return KN_THAW(object, &key) ? kn_delete_own(ctx, object, key) : -1;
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
