/* What library/loop.ts and library/imports.ts need of the runtime. */
#include "runtime.h"

KilnApp *kn_need_app(JSContext *ctx) {
    if (!ctx->app)
        JS_ThrowInternalError(ctx, "this needs an event loop: run the program as a runtime's app");
    return ctx->app;
}

void kn_collect_item(JSContext *ctx, JSValue *array, JSValue item) {
    if (JS_IsException(*array) || JS_IsException(item) || kn_array_append(ctx, *array, item) < 0)
        *array = JS_EXCEPTION;
}

KN_NATIVE(js_loop_clock) {
    const KilnApp *app = kn_need_app(ctx);
    if (!app)
        return JS_EXCEPTION;
    return JS_NewInt64(
        ctx, kn_whole_milliseconds(kiln_now(app->runtime) + (argv[0] == JS_TRUE ? 999 : 0)));
}

KN_NATIVE(js_wake_at) {
    ctx->app->due = JS_IsInt(argv[0])         ? kn_int_value(argv[0]) * 1000LL
                    : argv[0] == JS_UNDEFINED ? KILN_NEVER
                                              : (int64_t)kn_double_value(ctx, argv[0]) * 1000;
    ctx->app->only_weak_timers = argv[1] == JS_TRUE;
    return JS_UNDEFINED;
}

KN_NATIVE(js_await_signal) {
    ctx->app->awaited |= (uint8_t)kn_int_value(argv[0]);
    return JS_UNDEFINED;
}

KN_NATIVE(js_find_virtual_module) {
    KilnApp *app = ctx->app;
    if (!app || !app->runtime->options.import)
        return JS_UNDEFINED;
    return app->runtime->options.import(app, argv[0]);
}

KN_NATIVE(js_list_environment) {
    JSValue *list = this_val;
    *list = kn_new_array(ctx, 0);
    const char *entry = ctx->app ? ctx->app->options.environment : NULL;
    for (; entry && *entry; entry += strlen(entry) + 1) {
        size_t length = 0;
        while (entry[length] && entry[length] != '=')
            length++;
        kn_collect_item(ctx, list, JS_NewStringLen(ctx, entry, length));
        kn_collect_item(ctx, list, JS_NewString(ctx, entry + length + (entry[length] != 0)));
    }
    return *list;
}
