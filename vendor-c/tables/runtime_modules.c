/* kiln:sys, kiln:stdio and kiln:apps. */
#include "../builtins/console.h"
#include "../include/kiln_tables.h"
#include "../runtime/magic.h"

static const JSPropDef js_sys_exports[] = {
    JS_LIBRARY_DEF("info", 0, systemInfo),
    JS_CGETSET_DEF("deviceId", js_sys_device_id, NULL),
    JS_CGETSET_DEF("resetReason", js_sys_reset_reason, NULL),
    JS_CFUNC_MAGIC_DEF("restart", 0, js_sys_reset, 0),
    JS_CFUNC_MAGIC_DEF("sleep", 1, js_sys_reset, 1),
    JS_PROP_END,
};

static const JSPropDef js_stdio_exports[] = {
    JS_CFUNC_MAGIC_DEF("write", 1, js_stdio_write, KN_CONSOLE_OUTPUT),
    JS_CFUNC_MAGIC_DEF("writeError", 1, js_stdio_write, KN_CONSOLE_ERRORS),
    JS_LIBRARY_DEF("read", 0, readStandardInput),
    JS_PROP_END,
};

static const JSPropDef js_apps_exports[] = {
    JS_CGETSET_DEF("name", js_apps_name, NULL),
    JS_LIBRARY_DEF("list", 0, listApps),
    JS_LIBRARY_DEF("send", 2, sendMessage),
    JS_LIBRARY_DEF("receive", 0, receiveMessage),
    JS_CFUNC_MAGIC_DEF("pause", 1, js_apps_control, KN_CONTROL_PAUSE),
    JS_CFUNC_MAGIC_DEF("resume", 1, js_apps_control, KN_CONTROL_RESUME),
    JS_CFUNC_MAGIC_DEF("stop", 1, js_apps_control, KN_CONTROL_STOP),
    JS_CFUNC_MAGIC_DEF("restart", 1, js_apps_control, KN_CONTROL_RESTART),
    JS_PROP_END,
};

static const JSClassDef js_sys_module = JS_OBJECT_DEF("sys", js_sys_exports);
static const JSClassDef js_stdio_module = JS_OBJECT_DEF("stdio", js_stdio_exports);
static const JSClassDef js_apps_module = JS_OBJECT_DEF("apps", js_apps_exports);

/* What nothing reaches stays out of the ROM. */
#ifndef KILN_NO_OPTIONAL
static const JSPropDef js_modules[] = {
    JS_PROP_CLASS_DEF("kiln:sys", &js_sys_module),
    JS_PROP_CLASS_DEF("kiln:stdio", &js_stdio_module),
    JS_PROP_CLASS_DEF("kiln:apps", &js_apps_module),
    JS_PROP_END,
};
#endif

static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("listSystemFigures", 0, js_list_system_figures),
    JS_CFUNC_DEF("readInput", 0, js_read_input),
    JS_CFUNC_DEF("describeApp", 1, js_describe_app),
    JS_CFUNC_DEF("postText", 2, js_post_text),
    JS_CFUNC_DEF("takeMessage", 0, js_take_message),
    JS_PROP_ALIAS_DEF("parseMessage", "JSON.parse", 0),
    JS_PROP_ALIAS_DEF("formatMessage", "JSON.stringify", 0),
    JS_PROP_END,
};
