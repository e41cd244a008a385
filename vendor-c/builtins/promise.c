/* Makes promises. library/jobs.ts and library/promise.ts have their behaviour. */
#include "../engine/native.h"

KN_NATIVE(js_new_promise) {
    JSValue promise = kn_new_instance(ctx, JS_CLASS_PROMISE, argv[0]);
    if (promise != JS_EXCEPTION)
        kn_fields(ctx, promise)[0] = kn_int(JS_PROMISE_PENDING);
    return promise;
}
