/* The engine's objects as the library sees them. library/intrinsics.d.ts has the signatures. */
#include "../engine/frame.h"

/* Throws for a primitive, and hands a proxy to its function in the library. */
#define UNLESS_ORDINARY(proxy_function)                                                            \
    if (!is_ordinary(ctx, argv[0]))                                                                \
    return leave_unordinary(ctx, argv[0], proxy_function)

static bool is_ordinary(const JSContext *ctx, JSValue value) {
    int class_id = kn_class_of(ctx, value);
    return class_id >= 0 && class_id != JS_CLASS_PROXY;
}

static JSValue leave_unordinary(JSContext *ctx, JSValue value, JSValue proxy_function) {
    if (kn_is_object(ctx, value))
        return kn_fall_back(ctx, proxy_function);
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not an object", value);
}

static JSValue allowed_result(int allowed) {
    return allowed < 0 ? JS_EXCEPTION : JS_NewBool(allowed);
}

static JSValue prototype_operand(const JSContext *ctx, JSValue prototype) {
    return kn_is_object(ctx, prototype) || prototype == JS_NULL ? prototype : JS_UNDEFINED;
}

KN_NATIVE(js_new_instance) {
    return kn_new_instance(ctx, kn_int_value(argv[0]), prototype_operand(ctx, argv[1]));
}

KN_NATIVE(js_new_error) {
    return kn_new_error(ctx, kn_int_value(argv[0]), prototype_operand(ctx, argv[1]));
}

KN_NATIVE(js_to_object) {
    return kn_to_object(ctx, argv[0]);
}

KN_NATIVE(js_is_constructor) {
    return JS_NewBool(kn_is_constructor(ctx, argv[0]));
}

KN_NATIVE(js_current_cell) {
    return kn_current(ctx, argv[0]);
}

KN_NATIVE(js_thawed_cell) {
    return kn_thawed(ctx, argv[0]);
}

KN_NATIVE(js_view_length) {
    return kn_view_length(ctx, kn_current(ctx, argv[0]));
}

KN_NATIVE(js_iterates_plainly) {
    return JS_NewBool(kn_iterates_plainly(ctx, argv[0]));
}

KN_NATIVE(js_is_pristine) {
    return JS_NewBool(kn_is_pristine(ctx, argv[0]));
}

KN_NATIVE(js_active_calls) {
    int32_t count = 0;
    for (KnAddress address = ctx->frame;; address = kn_caller_frame(ctx, address)) {
        const JSValue *frame = kn_frame(ctx, address);
        count += frame[KN_FRAME_CALLEE] == argv[0];
        if (kn_link_mode(frame[KN_FRAME_LINK]) == KN_RETURN_EXIT)
            return kn_int(count);
    }
}

KN_NATIVE(js_throw_about) {
    if (kn_string_argument(ctx, &argv[1]) < 0)
        return JS_EXCEPTION;
    return kn_throw_described(ctx, kn_int_value(argv[0]), argv[1], argv[2], true);
}

KN_NATIVE(js_description_of) {
    return kn_is_symbol(ctx, argv[0]) ? KN_CELL(KnSymbol, argv[0])->description : JS_UNDEFINED;
}

KN_NATIVE(js_get_prototype_of) {
    UNLESS_ORDINARY(KN_ROM(proxyGetPrototypeOf));
    return kn_prototype_of(ctx, argv[0]);
}

KN_NATIVE(js_set_prototype_of) {
    UNLESS_ORDINARY(KN_ROM(proxySetPrototypeOf));
    if (prototype_operand(ctx, argv[1]) == JS_UNDEFINED)
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% cannot be a prototype", argv[1]);
    return allowed_result(kn_set_prototype(ctx, argv[0], argv[1]));
}

KN_NATIVE(js_is_extensible) {
    UNLESS_ORDINARY(KN_ROM(proxyIsExtensible));
    return JS_NewBool(kn_is_extensible(ctx, argv[0]));
}

KN_NATIVE(js_prevent_extensions) {
    UNLESS_ORDINARY(KN_ROM(proxyPreventExtensions));
    return allowed_result(kn_prevent_extensions(ctx, argv[0]));
}

KN_NATIVE(js_own_keys) {
    UNLESS_ORDINARY(KN_ROM(proxyOwnKeys));
    return kn_own_keys(ctx, argv[0], argv[1] >> 1);
}

KN_NATIVE(js_get_for) {
    if (kn_key_argument(ctx, &argv[1]) < 0)
        return JS_EXCEPTION;
    return kn_get_for(ctx, argv[0], argv[1], argv[2] == KN_HOLE ? JS_UNDEFINED : argv[2]);
}

/* The magic says whether a refusal throws. */
KN_NATIVE_MAGIC(js_set_for) {
    if (kn_key_argument(ctx, &argv[1]) < 0)
        return JS_EXCEPTION;
    return kn_set(ctx, argv[0], argv[1], argv[2], argv[3], magic);
}

KN_NATIVE(js_delete_own) {
    if (kn_key_argument(ctx, &argv[1]) < 0)
        return JS_EXCEPTION;
    UNLESS_ORDINARY(KN_ROM(proxyDelete));
    return kn_delete(ctx, argv[0], argv[1], false);
}

KN_NATIVE(js_own_attributes) {
    if (kn_key_argument(ctx, &argv[1]) < 0)
        return JS_EXCEPTION;
    UNLESS_ORDINARY(KN_ROM(proxyOwnAttributes));
    KnProperty property;
    int found = kn_get_own(ctx, argv[0], argv[1], &property);
    return found < 0 ? JS_EXCEPTION : kn_int(found ? (int32_t)property.flags : -1);
}

KN_NATIVE(js_own_descriptor) {
    if (kn_key_argument(ctx, &argv[1]) < 0)
        return JS_EXCEPTION;
    UNLESS_ORDINARY(KN_ROM(proxyOwnDescriptor));
    KnProperty property;
    int found = kn_get_own(ctx, argv[0], argv[1], &property);
    if (found <= 0)
        return found < 0 ? JS_EXCEPTION : JS_UNDEFINED;
    bool accessor = property.flags & KN_ACCESSOR;
    const KnKey keys[] = {accessor ? KN_ATOM(get) : KN_ATOM(value),
                          accessor ? KN_ATOM(set) : KN_ATOM(writable), KN_ATOM(enumerable),
                          KN_ATOM(configurable)};
    argv[0] = property.value;
    argv[1] = accessor ? property.setter : JS_NewBool(property.flags & KN_WRITABLE);
    argv[2] = JS_NewBool(property.flags & KN_ENUMERABLE);
    argv[3] = JS_NewBool(property.flags & KN_CONFIGURABLE);
    return kn_new_object_from(ctx, keys, argv, 4);
}

/* Whether defining a value makes the object convert it, which may run JavaScript. */
static bool converts_value(JSContext *ctx, JSValue object, KnKey key, uint32_t flags) {
    if (JS_IsArray(ctx, object))
        return key == KN_ATOM(length);
    return kn_is_typed_class(kn_class_of(ctx, object)) && JS_IsInt(key) &&
           key < kn_view_length(ctx, object) && !(~flags & flags >> 4 & KN_PLAIN);
}

KN_NATIVE(js_define_own) {
    if (kn_key_argument(ctx, &argv[1]) < 0)
        return JS_EXCEPTION;
    UNLESS_ORDINARY(KN_ROM(proxyDefineOwn));
    KnProperty property = {argv[3], argc > 4 ? argv[4] : JS_UNDEFINED, argv[2] >> 1};
    if (property.flags & KN_HAS_VALUE && kn_is_object(ctx, property.value) &&
        converts_value(ctx, argv[0], argv[1], property.flags))
        return kn_fall_back(ctx, KN_ROM(defineConverted));
    return allowed_result(kn_define_own(ctx, argv[0], argv[1], property));
}
