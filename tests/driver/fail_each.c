/* Runs a program once for each of its allocations, with that one failing. */
#include <stdio.h>
#include <string.h>

#include "../../vendor-c/engine/context.h"
#include "driver.h"

#ifdef KILN_STRESS

/* Calls receiver[name](argument). Both are roots. */
static JSValue invoke(JSContext *ctx, JSValue *receiver, const char *name, JSValue *argument) {
    if (JS_IsException(*receiver) || JS_IsException(*argument))
        return JS_EXCEPTION;
    JSValue method = JS_GetPropertyStr(ctx, *receiver, name);
    if (JS_IsException(method))
        return method;
    KN_KEEP(&method);
    if (JS_StackCheck(ctx, 3))
        return JS_EXCEPTION;
    JS_PushArg(ctx, *argument);
    JS_PushArg(ctx, method);
    JS_PushArg(ctx, *receiver);
    return JS_Call(ctx, 1);
}

/* A round trip through JSON needs atoms, shapes, strings, doubles and calls. */
static bool still_works(JSContext *ctx) {
    static const char text[] = "{\"probe\":[1,2.5,\"three\",{\"fourth key\":null}]}";
    JSValue json = JS_GetPropertyStr(ctx, JS_GetGlobalObject(ctx), "JSON");
    JSValue value = JS_UNDEFINED;
    KN_KEEP(&json, &value);
    value = JS_NewString(ctx, text);
    value = invoke(ctx, &json, "parse", &value);
    JS_GC(ctx);
    value = invoke(ctx, &json, "stringify", &value);
    JSCStringBuf buffer;
    const char *result = JS_IsException(value) ? NULL : JS_ToCString(ctx, value, &buffer);
    return result && !strcmp(result, text);
}

typedef struct {
    Session session;
    bool failed, works;
} Trial;

static void inspect_trial(Session *session) {
    Trial *trial = (Trial *)session;
    trial->failed = session->ctx->fail_countdown == 0;
    session->ctx->fail_countdown = 0;
    trial->works = still_works(session->ctx);
}

int fail_each_allocation(const Settings *settings, Image image) {
    for (uint32_t allocation = 1;; allocation++) {
        Trial trial = {0};
        Session *session = &trial.session;
        session_open(session, settings, image);
        session->quiet = true;
        session->inspect = inspect_trial;
        session->ctx->fail_countdown = allocation;
        JS_GC(session->ctx);
        session_run(session);

        const char *problem = NULL;
        bool failed = trial.failed;
        if (session->outcome == SESSION_THREW ||
            (session->outcome == SESSION_OUT_OF_MEMORY && !failed))
            problem = session->error;
        else if (!trial.works)
            problem = "the context no longer works\n";
        if (problem)
            fprintf(stderr, "with allocation %u failing: %s", allocation, problem);
        else if (!failed)
            printf("allocations: %u\n", allocation - 1);
        session_close(session);
        if (problem || !failed)
            return problem != NULL;
    }
}

#else

int fail_each_allocation(const Settings *settings KN_UNUSED, Image image KN_UNUSED) {
    driver_fail("--fail-each needs a build with -DKILN_STRESS");
}

#endif
