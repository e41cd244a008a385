#include "host/probe.h"

void probe(JSContext *ctx, const uint8_t *image, size_t size) {
    JSGCRef resolve_ref, outcome_ref;
    JSValue functions[2], reading = JS_NewPromiseCapability(ctx, functions), result;
    JSValue *resolve = JS_PushGCRef(ctx, &resolve_ref), *outcome = JS_PushGCRef(ctx, &outcome_ref);
    *resolve = functions[0];
    JS_SetPropertyStr(ctx, JS_GetGlobalObject(ctx), "reading", reading);
    *outcome = run_image(ctx, image, size);

    EXPECT(!JS_StackCheck(ctx, 3));
    JS_PushArg(ctx, JS_NewInt32(ctx, 41));
    JS_PushArg(ctx, *resolve);
    JS_PushArg(ctx, JS_UNDEFINED);
    EXPECT(!JS_IsException(JS_Call(ctx, 1)));
    EXPECT(JS_PromiseState(ctx, *outcome, &result) == JS_PROMISE_PENDING);
    EXPECT(!JS_IsException(JS_RunJobs(ctx)));
    EXPECT(JS_PromiseState(ctx, *outcome, &result) == JS_PROMISE_FULFILLED);
    EXPECT(JS_VALUE_GET_INT(result) == 42);
    JS_PopGCRef(ctx, &outcome_ref);
    JS_PopGCRef(ctx, &resolve_ref);
}
