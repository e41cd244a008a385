/* Instructions that take a key of any type, instanceof, and global variables. */
#include "operators.h"
#include "shape.h"

static KN_COLD JSValue key_from_object(JSContext *ctx, JSValue object, JSValue key, JSValue value,
                                       KnOpcode opcode) {
    /* A nullish base throws before the key is converted. */
    if (kn_is_nullish(object))
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "cannot use a property of %", object);
    return kn_tail_call(ctx, KN_ROM(convertKey), JS_UNDEFINED, 4, kn_int(opcode), object, key,
                        value);
}

static JSValue get_present(JSContext *ctx, JSValue object, KnKey key) {
    JSValue has = kn_is_object(ctx, object) ? kn_has(ctx, object, key) : KN_TAIL_CALL;
    if (has == KN_TAIL_CALL)
        return kn_tail_call(ctx, KN_ROM(getIfPresent), JS_UNDEFINED, 2, object, key);
    return has == JS_TRUE ? kn_get(ctx, object, key) : KN_HOLE;
}

static JSValue delete_from_any(JSContext *ctx, JSValue target, KnKey key) {
    KN_KEEP(&key);
    JSValue object = kn_to_object(ctx, target);
    return JS_IsException(object) ? object : kn_delete(ctx, object, key, true);
}

JSValue kn_keyed(JSContext *ctx, JSValue object, JSValue key, JSValue value, KnOpcode opcode) {
    if ((opcode == KN_OP_IN || opcode == KN_OP_DEFINE_ELEM) && !kn_is_object(ctx, object))
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "cannot look for a property in %", object);
    if (!(JS_IsInt(key) && kn_int_value(key) >= 0) && !kn_is_atom(ctx, key)) {
        if (kn_is_object(ctx, key))
            return key_from_object(ctx, object, key, value, opcode);
        KN_KEEP(&object, &value);
        key = kn_primitive_to_key(ctx, key);
        if (JS_IsException(key))
            return key;
    }
    switch (opcode) {
    case KN_OP_GET_ELEM:
        return kn_get(ctx, object, key);
    case KN_OP_SET_ELEM:
        return kn_set(ctx, object, key, value, object, true);
    case KN_OP_DEFINE_ELEM:
        return kn_create_property(ctx, object, key, value);
    case KN_OP_GET_PRESENT:
        return get_present(ctx, object, key);
    case KN_OP_IN:
        return kn_has(ctx, object, key);
    default:
        return delete_from_any(ctx, object, key);
    }
}

JSValue kn_instance_of(JSContext *ctx, JSValue value, JSValue constructor) {
    int class_id = kn_class_of(ctx, constructor);
    if ((class_id == JS_CLASS_CLOSURE || class_id == JS_CLASS_C_FUNCTION) &&
        kn_peek(ctx, constructor, KN_ROM(symbolHasInstance)) == KN_ROM(functionHasInstance)) {
        if (!kn_is_object(ctx, value))
            return JS_FALSE;
        JSValue prototype = kn_peek(ctx, constructor, KN_ATOM(prototype));
        for (JSValue object = value;
             kn_is_object(ctx, prototype) && kn_class_of(ctx, object) != JS_CLASS_PROXY;) {
            object = kn_prototype_of(ctx, object);
            if (object == prototype || object == JS_NULL)
                return JS_NewBool(object == prototype);
        }
    }
    return kn_tail_call(ctx, KN_ROM(instanceOf), JS_UNDEFINED, 2, value, constructor);
}

static bool require_global(JSContext *ctx, KnKey name) {
    if (kn_has(ctx, KN_ROM(globalThis), name) != JS_FALSE)
        return true;
    kn_throw_naming(ctx, JS_CLASS_REFERENCE_ERROR, "% is not defined", name);
    return false;
}

JSValue kn_get_global(JSContext *ctx, KnKey name) {
    JSValue value = kn_get(ctx, KN_ROM(globalThis), name);
    return value != JS_UNDEFINED || require_global(ctx, name) ? value : JS_EXCEPTION;
}

JSValue kn_set_global(JSContext *ctx, KnKey name, JSValue value) {
    JSValue global = KN_ROM(globalThis);
    return require_global(ctx, name) ? kn_set(ctx, global, name, value, global, true)
                                     : JS_EXCEPTION;
}

KN_COLD JSValue kn_throw_uninitialized(JSContext *ctx, JSValue name) {
    if (name == KN_ATOM(this))
        return JS_ThrowReferenceError(ctx,
                                      "super() must be called before 'this' is used or returned");
    return kn_throw_about(ctx, JS_CLASS_REFERENCE_ERROR, "cannot access % before initialization",
                          name);
}
