/* Boolean. */
#include "../engine/native.h"

KN_NATIVE(js_boolean_constructor) {
    JSValue value = JS_NewBool(kn_truthy(ctx, argv[0]));
    if (!(argc & FRAME_CF_CTOR))
        return value;
    JSValue wrapper = kn_new_instance(ctx, JS_CLASS_BOOLEAN, JS_UNDEFINED);
    if (wrapper != JS_EXCEPTION)
        kn_fields(ctx, wrapper)[0] = value;
    return wrapper;
}

KN_NATIVE(js_boolean_value_of) {
    if (JS_IsBool(*this_val))
        return *this_val;
    if (kn_class_of(ctx, *this_val) == JS_CLASS_BOOLEAN)
        return kn_fields(ctx, *this_val)[0];
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a boolean", *this_val);
}

KN_NATIVE(js_boolean_to_string) {
    JSValue value = js_boolean_value_of(ctx, this_val, argc, argv);
    return value == JS_EXCEPTION ? value : kn_primitive_to_string(ctx, value);
}
