#include "run_app.h"

static JSValue resume_to_end(JSContext *ctx, JSValue result, uint32_t budget) {
    while (result == JS_SUSPENDED)
        result = JS_Resume(ctx, budget);
    return result;
}

static JSValue run_main(JSContext *ctx, JSValue main_function, uint32_t budget) {
    if (budget == 0)
        return JS_Run(ctx, main_function);
    return resume_to_end(ctx, JS_RunBudget(ctx, main_function, budget), budget);
}

static JSValue run_jobs(JSContext *ctx, uint32_t budget) {
    if (budget == 0)
        return JS_RunJobs(ctx);
    return resume_to_end(ctx, JS_RunJobsBudget(ctx, budget), budget);
}

/* A module that awaits gives a promise, which must be fulfilled once no job is left. */
static JSValue settle(JSContext *ctx, JSValue result, uint32_t budget) {
    JSGCRef result_ref;
    JS_PUSH_VALUE(ctx, result);
    JSValue jobs = run_jobs(ctx, budget);
    JS_POP_VALUE(ctx, result);
    if (JS_IsException(jobs))
        return jobs;

    JSValue reason;
    switch (JS_PromiseState(ctx, result, &reason)) {
    case JS_PROMISE_REJECTED:
        return JS_Throw(ctx, reason);
    case JS_PROMISE_PENDING:
        return JS_ThrowError(ctx, JS_CLASS_ERROR,
                             "the program awaits a promise that never settles");
    default:
        return result;
    }
}

AppOutcome app_run(JSContext *ctx, const App *app) {
    JSValue result = JS_LoadImage(ctx, app->image, app->image_size, app->link_data);
    if (app->protect_link_data)
        app->protect_link_data(app);
    if (!JS_IsException(result))
        result = run_main(ctx, result, app->budget);
    if (!JS_IsException(result))
        result = settle(ctx, result, app->budget);
    if (!JS_IsException(result))
        return APP_FINISHED;

    JSValue error = JS_GetException(ctx);
    JS_WriteError(ctx, error, app->report, JS_GetContextOpaque(ctx));
    return JS_IsOutOfMemory(ctx, error) ? APP_OUT_OF_MEMORY : APP_THREW;
}
