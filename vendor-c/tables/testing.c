/* kiln:test. */
#include "../include/kiln_tables.h"

static const JSPropDef js_test_exports[] = {
    JS_LIBRARY_DEF("test", 2, declareTest),
    JS_LIBRARY_DEF("assert", 1, assertTrue),
    JS_LIBRARY_DEF("assertEqual", 2, assertEqual),
    JS_LIBRARY_DEF("assertThrows", 1, assertThrows),
    JS_LIBRARY_DEF("assertRejects", 1, assertRejects),
    JS_PROP_END,
};
static const JSClassDef js_test_module = JS_OBJECT_DEF("test", js_test_exports);

#ifndef KILN_NO_OPTIONAL
static const JSPropDef js_modules[] = {
    JS_PROP_CLASS_DEF("kiln:test", &js_test_module),
    JS_PROP_END,
};
#endif

/* It takes no RAM until it is written. */
static const JSPropDef js_test_state_fields[] = {
    JS_PROP_UNDEFINED_DEF("tests", JS_PROP_WRITABLE),
    JS_PROP_END,
};
static const JSClassDef js_test_state = JS_OBJECT_DEF("state", js_test_state_fields);

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("testState", &js_test_state),
    JS_PROP_END,
};
