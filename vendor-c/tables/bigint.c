/* BigInt. */
#include "../include/kiln_tables.h"

static const JSPropDef js_bigint_statics[] = {
    JS_CFUNC_MAGIC_DEF("asUintN", 2, js_bigint_wrap, 0),
    JS_CFUNC_MAGIC_DEF("asIntN", 2, js_bigint_wrap, 1),
    JS_PROP_END,
};

static const JSPropDef js_bigint_prototype[] = {
    JS_CFUNC_MAGIC_DEF("toString", 0, js_bigint_to_string, 1),
    JS_CFUNC_MAGIC_DEF("toLocaleString", 0, js_bigint_to_string, 0),
    JS_CFUNC_DEF("valueOf", 0, js_bigint_value_of),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "BigInt", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_bigint_class =
    JS_CLASS_DEF("BigInt", 1, js_bigint_constructor, JS_CLASS_BIGINT, js_bigint_statics,
                 js_bigint_prototype, NULL, NULL);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("BigInt", &js_bigint_class),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("newBigInt", 1, js_bigint_literal),
    JS_PROP_END,
};
