/* Function, the constructors of the other kinds of function, and eval. */
#include "../include/kiln_tables.h"

static const JSPropDef js_function_prototype[] = {
    JS_CFUNC_DEF("apply", 2, js_function_apply),
    JS_LIBRARY_DEF("bind", 1, functionBind),
    JS_CFUNC_DEF("call", 1, js_function_call),
    JS_LIBRARY_DEF("toString", 0, functionToString),
    JS_LIBRARY_GETSET_DEF("caller", throwRestricted, throwRestricted),
    JS_LIBRARY_GETSET_DEF("arguments", throwRestricted, throwRestricted),
    JS_PROP_ALIAS_DEF("[Symbol.hasInstance]", "functionHasInstance", 0),
    JS_PROP_END,
};

static const JSClassDef js_function_class = JS_LIBRARY_CLASS_DEF(
    "Function", 1, constructFunction, JS_CLASS_CLOSURE, NULL, js_function_prototype, NULL);

static const JSPropDef js_generator_function_prototype[] = {
    JS_PROP_ALIAS_DEF("constructor", "GeneratorFunction", JS_PROP_CONFIGURABLE),
    JS_PROP_ALIAS_DEF("prototype", "GeneratorPrototype", JS_PROP_CONFIGURABLE),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "GeneratorFunction", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_generator_function_class =
    JS_LIBRARY_CLASS_DEF("GeneratorFunction", 1, constructGeneratorFunction, JS_CLASS_CLOSURE, NULL,
                         js_generator_function_prototype, &js_function_class);

static const JSPropDef js_async_function_prototype[] = {
    JS_PROP_ALIAS_DEF("constructor", "AsyncFunction", JS_PROP_CONFIGURABLE),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "AsyncFunction", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_async_function_class =
    JS_LIBRARY_CLASS_DEF("AsyncFunction", 1, constructAsyncFunction, JS_CLASS_CLOSURE, NULL,
                         js_async_function_prototype, &js_function_class);

static const JSPropDef js_async_generator_function_prototype[] = {
    JS_PROP_ALIAS_DEF("constructor", "AsyncGeneratorFunction", JS_PROP_CONFIGURABLE),
    JS_PROP_ALIAS_DEF("prototype", "AsyncGeneratorPrototype", JS_PROP_CONFIGURABLE),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "AsyncGeneratorFunction", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_async_generator_function_class = JS_LIBRARY_CLASS_DEF(
    "AsyncGeneratorFunction", 1, constructAsyncGeneratorFunction, JS_CLASS_CLOSURE, NULL,
    js_async_generator_function_prototype, &js_function_class);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Function", &js_function_class),
    JS_LIBRARY_DEF("eval", 1, indirectEval),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("GeneratorFunction", &js_generator_function_class),
    JS_PROP_CLASS_DEF("AsyncFunction", &js_async_function_class),
    JS_PROP_CLASS_DEF("AsyncGeneratorFunction", &js_async_generator_function_class),
    JS_CFUNC_DEF("isPlainName", 1, js_is_plain_name),
    JS_PROP_END,
};
