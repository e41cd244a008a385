/* Math. */
#include "../builtins/number.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_math_properties[] = {
    JS_CFUNC_MAGIC_DEF("floor", 1, js_math_round, KN_ROUND_FLOOR),
    JS_CFUNC_MAGIC_DEF("round", 1, js_math_round, KN_ROUND_NEAREST),
    JS_CFUNC_MAGIC_DEF("ceil", 1, js_math_round, KN_ROUND_CEILING),
    JS_CFUNC_MAGIC_DEF("trunc", 1, js_math_round, KN_ROUND_TOWARD_ZERO),
    JS_CFUNC_MAGIC_DEF("min", 2, js_math_extreme, 0),
    JS_CFUNC_MAGIC_DEF("max", 2, js_math_extreme, 1),
    JS_CFUNC_DEF("abs", 1, js_math_abs),
    JS_CFUNC_DEF("sign", 1, js_math_sign),
    JS_CFUNC_DEF("imul", 2, js_math_imul),
    JS_CFUNC_DEF("clz32", 1, js_math_clz32),
    JS_CFUNC_DEF("random", 0, js_math_random),
    JS_CFUNC_DEF("hypot", 2, js_math_hypot),
    JS_CFUNC_MAGIC_DEF("atan2", 2, js_math_binary, 0),
    JS_CFUNC_MAGIC_DEF("pow", 2, js_math_binary, 1),
    JS_CFUNC_MAGIC_DEF("fround", 1, js_math_function, KN_MATH_FROUND),
    JS_CFUNC_MAGIC_DEF("sqrt", 1, js_math_function, KN_MATH_SQRT),
    JS_CFUNC_MAGIC_DEF("cbrt", 1, js_math_function, KN_MATH_CBRT),
    JS_CFUNC_MAGIC_DEF("sin", 1, js_math_function, KN_MATH_SIN),
    JS_CFUNC_MAGIC_DEF("cos", 1, js_math_function, KN_MATH_COS),
    JS_CFUNC_MAGIC_DEF("tan", 1, js_math_function, KN_MATH_TAN),
    JS_CFUNC_MAGIC_DEF("asin", 1, js_math_function, KN_MATH_ASIN),
    JS_CFUNC_MAGIC_DEF("acos", 1, js_math_function, KN_MATH_ACOS),
    JS_CFUNC_MAGIC_DEF("atan", 1, js_math_function, KN_MATH_ATAN),
    JS_CFUNC_MAGIC_DEF("sinh", 1, js_math_function, KN_MATH_SINH),
    JS_CFUNC_MAGIC_DEF("cosh", 1, js_math_function, KN_MATH_COSH),
    JS_CFUNC_MAGIC_DEF("tanh", 1, js_math_function, KN_MATH_TANH),
    JS_CFUNC_MAGIC_DEF("asinh", 1, js_math_function, KN_MATH_ASINH),
    JS_CFUNC_MAGIC_DEF("acosh", 1, js_math_function, KN_MATH_ACOSH),
    JS_CFUNC_MAGIC_DEF("atanh", 1, js_math_function, KN_MATH_ATANH),
    JS_CFUNC_MAGIC_DEF("exp", 1, js_math_function, KN_MATH_EXP),
    JS_CFUNC_MAGIC_DEF("expm1", 1, js_math_function, KN_MATH_EXPM1),
    JS_CFUNC_MAGIC_DEF("log", 1, js_math_function, KN_MATH_LOG),
    JS_CFUNC_MAGIC_DEF("log1p", 1, js_math_function, KN_MATH_LOG1P),
    JS_CFUNC_MAGIC_DEF("log2", 1, js_math_function, KN_MATH_LOG2),
    JS_CFUNC_MAGIC_DEF("log10", 1, js_math_function, KN_MATH_LOG10),
    JS_PROP_DOUBLE_DEF("E", 2.718281828459045, 0),
    JS_PROP_DOUBLE_DEF("LN10", 2.302585092994046, 0),
    JS_PROP_DOUBLE_DEF("LN2", 0.6931471805599453, 0),
    JS_PROP_DOUBLE_DEF("LOG10E", 0.4342944819032518, 0),
    JS_PROP_DOUBLE_DEF("LOG2E", 1.4426950408889634, 0),
    JS_PROP_DOUBLE_DEF("PI", 3.141592653589793, 0),
    JS_PROP_DOUBLE_DEF("SQRT1_2", 0.7071067811865476, 0),
    JS_PROP_DOUBLE_DEF("SQRT2", 1.4142135623730951, 0),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Math", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_math_object = JS_OBJECT_DEF("Math", js_math_properties);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Math", &js_math_object),
    JS_PROP_END,
};
