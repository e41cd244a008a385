/* console and performance. */
#include "../builtins/console.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_console_properties[] = {
    JS_CFUNC_MAGIC_DEF("log", 0, js_console_write, KN_CONSOLE_OUTPUT),
    JS_CFUNC_MAGIC_DEF("info", 0, js_console_write, KN_CONSOLE_OUTPUT),
    JS_CFUNC_MAGIC_DEF("debug", 0, js_console_write, KN_CONSOLE_OUTPUT),
    JS_CFUNC_MAGIC_DEF("warn", 0, js_console_write, KN_CONSOLE_ERRORS),
    JS_CFUNC_MAGIC_DEF("error", 0, js_console_write, KN_CONSOLE_ERRORS),
    JS_LIBRARY_DEF("assert", 0, consoleAssert),
    JS_PROP_END,
};

static const JSClassDef js_console_object = JS_OBJECT_DEF("console", js_console_properties);

static const JSPropDef js_performance_properties[] = {
    JS_CFUNC_DEF("now", 0, js_performance_now),
    JS_PROP_END,
};

static const JSClassDef js_performance_object =
    JS_OBJECT_DEF("performance", js_performance_properties);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("console", &js_console_object),
    JS_PROP_CLASS_DEF("performance", &js_performance_object),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("isBuiltIn", 1, js_is_built_in),
    JS_PROP_ALIAS_DEF("writeOutputLine", "console.log", 0),
    JS_PROP_ALIAS_DEF("writeErrorLine", "console.error", 0),
    JS_PROP_ALIAS_DEF("originalCharCodeAt", "StringPrototype.charCodeAt", 0),
    JS_PROP_ALIAS_DEF("originalGetTime", "DatePrototype.getTime", 0),
    JS_PROP_ALIAS_DEF("originalMapForEach", "MapPrototype.forEach", 0),
    JS_PROP_ALIAS_DEF("originalRegExpToString", "RegExpPrototype.toString", 0),
    JS_PROP_ALIAS_DEF("originalSetForEach", "SetPrototype.forEach", 0),
    JS_PROP_ALIAS_DEF("originalStringify", "JSON.stringify", 0),
    JS_PROP_ALIAS_DEF("originalToISOString", "DatePrototype.toISOString", 0),
    JS_PROP_END,
};
