/* Number, and the global functions that test and parse numbers. */
#include "../builtins/number.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_number_statics[] = {
    JS_CFUNC_MAGIC_DEF("isFinite", 1, js_number_test, KN_TEST_FINITE),
    JS_CFUNC_MAGIC_DEF("isInteger", 1, js_number_test, KN_TEST_INTEGER),
    JS_CFUNC_MAGIC_DEF("isNaN", 1, js_number_test, KN_TEST_NAN),
    JS_CFUNC_MAGIC_DEF("isSafeInteger", 1, js_number_test, KN_TEST_SAFE_INTEGER),
    JS_PROP_ALIAS_DEF("parseFloat", "parseFloat", JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_PROP_ALIAS_DEF("parseInt", "parseInt", JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_PROP_DOUBLE_DEF("MAX_VALUE", 1.7976931348623157e308, 0),
    JS_PROP_DOUBLE_DEF("MIN_VALUE", 4.9406564584124654e-324, 0),
    JS_PROP_DOUBLE_DEF("NaN", __builtin_nan(""), 0),
    JS_PROP_DOUBLE_DEF("NEGATIVE_INFINITY", -__builtin_inf(), 0),
    JS_PROP_DOUBLE_DEF("POSITIVE_INFINITY", __builtin_inf(), 0),
    JS_PROP_DOUBLE_DEF("MAX_SAFE_INTEGER", 9007199254740991.0, 0),
    JS_PROP_DOUBLE_DEF("MIN_SAFE_INTEGER", -9007199254740991.0, 0),
    JS_PROP_DOUBLE_DEF("EPSILON", 2.220446049250313e-16, 0),
    JS_PROP_END,
};

static const JSPropDef js_number_prototype[] = {
    JS_CFUNC_MAGIC_DEF("toFixed", 1, js_number_to_style, KN_STYLE_FIXED),
    JS_CFUNC_MAGIC_DEF("toString", 1, js_number_to_string, 1),
    JS_CFUNC_MAGIC_DEF("toExponential", 1, js_number_to_style, KN_STYLE_EXPONENTIAL),
    JS_CFUNC_MAGIC_DEF("toPrecision", 1, js_number_to_style, KN_STYLE_PRECISION),
    JS_CFUNC_DEF("valueOf", 0, js_number_value_of),
    JS_CFUNC_MAGIC_DEF("toLocaleString", 0, js_number_to_string, 0),
    JS_PROP_END,
};

static const JSClassDef js_number_class =
    JS_CLASS_DEF("Number", 1, js_number_constructor, JS_CLASS_NUMBER, js_number_statics,
                 js_number_prototype, NULL, NULL);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Number", &js_number_class),
    JS_CFUNC_DEF("parseFloat", 1, js_parse_float),
    JS_CFUNC_DEF("parseInt", 2, js_parse_int),
    JS_CFUNC_MAGIC_DEF("isFinite", 1, js_number_test_converted, KN_TEST_FINITE),
    JS_CFUNC_MAGIC_DEF("isNaN", 1, js_number_test_converted, KN_TEST_NAN),
    JS_PROP_END,
};
