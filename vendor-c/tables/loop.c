/* Timers, and what the library needs for the event loop and for imports. */
#include "../include/kiln_tables.h"

static const JSPropDef js_global_object[] = {
    JS_LIBRARY_DEF("setTimeout", 2, startTimeout),
    JS_LIBRARY_DEF("setInterval", 2, startInterval),
    JS_LIBRARY_DEF("clearTimeout", 1, cancelTimeout),
    JS_LIBRARY_DEF("clearInterval", 1, cancelInterval),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("findVirtualModule", 1, js_find_virtual_module),
    JS_CFUNC_DEF("listEnvironment", 0, js_list_environment),
    JS_CFUNC_DEF("loopClock", 1, js_loop_clock),
    JS_CFUNC_DEF("wakeAt", 1, js_wake_at),
    JS_CFUNC_DEF("awaitSignal", 1, js_await_signal),
    JS_PROP_ALIAS_DEF("timerMapGet", "MapPrototype.get", 0),
    JS_PROP_ALIAS_DEF("timerMapSet", "MapPrototype.set", 0),
    JS_PROP_ALIAS_DEF("timerMapDelete", "MapPrototype.delete", 0),
    JS_PROP_END,
};
