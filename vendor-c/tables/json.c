/* JSON. */
#include "../builtins/json.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_json_properties[] = {
    JS_CFUNC_DEF("parse", 2, js_json_parse),
    JS_LIBRARY_DEF("stringify", 3, stringifyJson),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "JSON", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_json_object = JS_OBJECT_DEF("JSON", js_json_properties);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("JSON", &js_json_object),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_PROP_ALIAS_DEF("parseJson", "JSON.parse", 0),
    JS_CFUNC_DEF("resumeJsonParse", 2, js_json_resume_parse),
    JS_CFUNC_DEF("writePlainJson", 3, js_json_write_plain),
    JS_PROP_END,
};
