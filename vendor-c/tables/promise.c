/* Promise and queueMicrotask. */
#include "../include/kiln_tables.h"

static const JSPropDef js_promise_statics[] = {
    JS_LIBRARY_DEF("all", 1, promiseAll),
    JS_LIBRARY_DEF("allSettled", 1, promiseAllSettled),
    JS_LIBRARY_DEF("any", 1, promiseAny),
    JS_LIBRARY_DEF("race", 1, promiseRace),
    JS_LIBRARY_DEF("reject", 1, promiseReject),
    JS_LIBRARY_DEF("resolve", 1, promiseResolve),
    JS_LIBRARY_GETSET_DEF("[Symbol.species]", returnThis, NULL),
    JS_PROP_END,
};

static const JSPropDef js_promise_prototype[] = {
    JS_LIBRARY_DEF("then", 2, promiseThen),
    JS_LIBRARY_DEF("catch", 1, promiseCatch),
    JS_LIBRARY_DEF("finally", 1, promiseFinally),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Promise", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_promise_class =
    JS_LIBRARY_CLASS_DEF("Promise", 1, constructPromise, JS_CLASS_PROMISE, js_promise_statics,
                         js_promise_prototype, NULL);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Promise", &js_promise_class),
    JS_LIBRARY_DEF("queueMicrotask", 1, queueCallback),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("newPromise", 1, js_new_promise),
    JS_PROP_END,
};
