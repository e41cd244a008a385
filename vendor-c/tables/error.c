/* Error and its subclasses. */
#include "../include/kiln_tables.h"

#define ERROR_NAME_AND_MESSAGE(name)                                                               \
    JS_PROP_STRING_DEF("name", name, JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),                     \
        JS_PROP_STRING_DEF("message", "", JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE)

static const JSPropDef js_error_statics[] = {
    JS_LIBRARY_DEF("captureStackTrace", 2, errorCaptureStackTrace),
    JS_PROP_END,
};

static const JSPropDef js_error_prototype[] = {
    ERROR_NAME_AND_MESSAGE("Error"),
    JS_LIBRARY_DEF("toString", 0, errorToString),
    JS_LIBRARY_GETSET_DEF("stack", errorGetStack, errorSetStack),
    JS_PROP_END,
};

const JSClassDef js_error_class = JS_LIBRARY_CLASS_DEF("Error", 1, constructError, JS_CLASS_ERROR,
                                                       js_error_statics, js_error_prototype, NULL);

#define ERROR_SUBCLASS(name, argc, id)                                                             \
    static const JSPropDef js_##name##_prototype[] = {ERROR_NAME_AND_MESSAGE(#name), JS_PROP_END}; \
    static const JSClassDef js_##name##_class = JS_LIBRARY_CLASS_DEF(                              \
        #name, argc, construct##name, id, NULL, js_##name##_prototype, &js_error_class)

ERROR_SUBCLASS(EvalError, 1, JS_CLASS_EVAL_ERROR);
ERROR_SUBCLASS(RangeError, 1, JS_CLASS_RANGE_ERROR);
ERROR_SUBCLASS(ReferenceError, 1, JS_CLASS_REFERENCE_ERROR);
ERROR_SUBCLASS(SyntaxError, 1, JS_CLASS_SYNTAX_ERROR);
ERROR_SUBCLASS(TypeError, 1, JS_CLASS_TYPE_ERROR);
ERROR_SUBCLASS(URIError, 1, JS_CLASS_URI_ERROR);
ERROR_SUBCLASS(AggregateError, 2, JS_CLASS_AGGREGATE_ERROR);
ERROR_SUBCLASS(InternalError, 1, JS_CLASS_INTERNAL_ERROR);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Error", &js_error_class),
    JS_PROP_CLASS_DEF("EvalError", &js_EvalError_class),
    JS_PROP_CLASS_DEF("RangeError", &js_RangeError_class),
    JS_PROP_CLASS_DEF("ReferenceError", &js_ReferenceError_class),
    JS_PROP_CLASS_DEF("SyntaxError", &js_SyntaxError_class),
    JS_PROP_CLASS_DEF("TypeError", &js_TypeError_class),
    JS_PROP_CLASS_DEF("URIError", &js_URIError_class),
    JS_PROP_CLASS_DEF("AggregateError", &js_AggregateError_class),
    JS_PROP_CLASS_DEF("InternalError", &js_InternalError_class),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("errorTraceText", 1, js_error_trace_text),
    JS_PROP_END,
};
