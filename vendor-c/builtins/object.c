/* The functions of Object that programs call most. library/object.ts has the rest. */
#include "../engine/shape.h"

/* ToObject, in place. Returns 0, or -1 after a throw. */
static int object_argument(JSContext *ctx, JSValue *argument) {
    if (KN_LIKELY(kn_is_object(ctx, *argument)))
        return 0;
    JSValue object = kn_to_object(ctx, *argument);
    if (object == JS_EXCEPTION)
        return -1;
    *argument = object;
    return 0;
}

static JSValue test_own_property(JSContext *ctx, JSValue *object, JSValue *key, bool enumerable) {
    if ((!kn_is_atom(ctx, *key) && kn_key_argument(ctx, key)) || object_argument(ctx, object))
        return JS_EXCEPTION;
    KnOwn own;
    KnOwnKind kind = kn_find_own(ctx, *object, *key, &own);
    if (kind == KN_OWN_PROXY)
        return kn_tail_call(ctx, enumerable ? KN_ROM(isOwnEnumerable) : KN_ROM(hasOwnKey),
                            JS_UNDEFINED, 2, *object, *key);
    return JS_NewBool(kind >= KN_OWN_STORED && (!enumerable || own.attributes & KN_ENUMERABLE));
}

/* hasOwnProperty, and with a magic of 1 propertyIsEnumerable. */
KN_NATIVE_MAGIC(js_object_has_own_property) {
    return test_own_property(ctx, this_val, &argv[0], magic);
}

KN_NATIVE(js_object_has_own) {
    if (object_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    return test_own_property(ctx, &argv[0], &argv[1], false);
}

/* The magic is a filter of KN_LIST bits. */
KN_NATIVE_MAGIC(js_object_keys) {
    if (object_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    if (kn_class_of(ctx, argv[0]) == JS_CLASS_PROXY)
        return kn_tail_call(ctx, KN_ROM(proxyOwnKeys), JS_UNDEFINED, 2, argv[0], kn_int(magic));
    return kn_own_keys(ctx, argv[0], (uint32_t)magic);
}

KN_NATIVE(js_object_create) {
    if (argv[1] != JS_UNDEFINED || (argv[0] != JS_NULL && !kn_is_object(ctx, argv[0])))
        return kn_fall_back(ctx, KN_ROM(objectCreate));
    return kn_new_instance(ctx, JS_CLASS_OBJECT, argv[0]);
}

KN_NATIVE(js_object_is) {
    return JS_NewBool(kn_same_value(ctx, argv[0], argv[1]));
}

/* For the library: (object, name, value). The magic is the attributes. */
KN_NATIVE_MAGIC(js_add_property) {
    int failed = kn_add_property(ctx, argv[0], argv[1], argv[2], (uint32_t)magic);
    return failed ? JS_EXCEPTION : JS_UNDEFINED;
}
