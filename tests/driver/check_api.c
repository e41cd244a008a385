/* Tests of kiln.h, with the images of api_first.js and api_second.js. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

static unsigned check_count;

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool passed, const char *condition, int line) {
    check_count++;
    if (!passed)
        driver_fail("%s:%d: not true: %s", __FILE__, line, condition);
}

static bool is_text(JSContext *ctx, JSValue value, const char *expected) {
    JSCStringBuf buffer;
    const char *text = JS_IsString(ctx, value) ? JS_ToCString(ctx, value, &buffer) : NULL;
    return text && !strcmp(text, expected);
}

static bool is_number(JSContext *ctx, JSValue value, double expected) {
    double number;
    return JS_IsNumber(ctx, value) && !JS_ToNumber(ctx, &number, value) && number == expected;
}

/* Takes the pending exception, and looks for `part` in what JS_WriteError makes of it. */
static bool threw(Session *session, JSValue result, const char *part) {
    if (!JS_IsException(result))
        return false;
    memset(session->error, 0, sizeof session->error);
    session->error_size = 0;
    JS_WriteError(session->ctx, JS_GetException(session->ctx), session_report, session);
    return strstr(session->error, part) != NULL;
}

/* Pushes a call of exports[name] with two arguments. */
static void push_call(JSContext *ctx, const JSValue *exports, const char *name, JSValue first,
                      JSValue second) {
    JSGCRef first_ref, second_ref;
    JS_PUSH_VALUE(ctx, first);
    JS_PUSH_VALUE(ctx, second);
    JSValue function = JS_GetPropertyStr(ctx, *exports, name);
    CHECK(JS_IsFunction(ctx, function));
    JSGCRef function_ref;
    JS_PUSH_VALUE(ctx, function);
    CHECK(JS_StackCheck(ctx, 4) == 0);
    JS_POP_VALUE(ctx, function);
    JS_POP_VALUE(ctx, second);
    JS_POP_VALUE(ctx, first);
    JS_PushArg(ctx, second);
    JS_PushArg(ctx, first);
    JS_PushArg(ctx, function);
    JS_PushArg(ctx, JS_UNDEFINED);
}

static JSValue call(JSContext *ctx, const JSValue *exports, const char *name, JSValue argument) {
    push_call(ctx, exports, name, argument, JS_UNDEFINED);
    return JS_Call(ctx, 2);
}

/* host(text, callback) returns callback(text). Its params are 7. */
static JSValue host(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv, JSValue params) {
    CHECK(argc == 2 && JS_IsUndefined(*this_val) && is_number(ctx, params, 7));
    if (!JS_IsString(ctx, argv[0]))
        return JS_ThrowTypeError(ctx, "argument %d is not %s", 1, "text");
    if (JS_StackCheck(ctx, 3))
        return JS_EXCEPTION;
    JS_PushArg(ctx, argv[0]);
    JS_PushArg(ctx, argv[1]);
    JS_PushArg(ctx, JS_UNDEFINED);
    return JS_Call(ctx, 1);
}

static void check_contexts(void) {
    static uint64_t buffer[(JS_HOST_OVERHEAD + 4096) / sizeof(uint64_t)];
    CHECK(!JS_NewContext(buffer, JS_HOST_OVERHEAD + JS_MIN_HEAP_SIZE - 1, &js_stdlib));
    CHECK(!JS_NewContext((char *)buffer + 1, sizeof buffer - 1, &js_stdlib));
    JSContext *ctx = JS_NewContext(buffer, sizeof buffer, &js_stdlib);
    CHECK(ctx != NULL);
    JSMemoryUsage usage;
    JS_GetMemoryUsage(ctx, &usage);
    CHECK(usage.heap_size == 4096 && usage.used > 0 && usage.used < usage.heap_size);
    JS_FreeContext(ctx);
}

static void check_values(JSContext *ctx) {
    CHECK(is_number(ctx, JS_NewInt32(ctx, INT32_MIN), -2147483648.0));
    CHECK(is_number(ctx, JS_NewUint32(ctx, UINT32_MAX), 4294967295.0));
    CHECK(is_number(ctx, JS_NewInt64(ctx, INT64_C(1) << 40), 1099511627776.0));
    CHECK(JS_IsInt(JS_NewFloat64(ctx, 3)) && !JS_IsInt(JS_NewFloat64(ctx, -0.0)));
    CHECK(is_text(ctx, JS_NewString(ctx, "añ€😀"), "añ€😀"));
    CHECK(is_text(ctx, JS_NewString(ctx, "a\xffz"), "a\xef\xbf\xbdz"));
    CHECK(is_text(ctx, JS_ToString(ctx, JS_NewFloat64(ctx, 0.1)), "0.1"));

    int integer;
    CHECK(!JS_ToInt32(ctx, &integer, JS_NewString(ctx, "4294967298")) && integer == 2);
    CHECK(!JS_ToInt32Sat(ctx, &integer, JS_NewFloat64(ctx, -1e20)) && integer == INT32_MIN);
    CHECK(!JS_ToBool(ctx, JS_NewString(ctx, "")) && JS_ToBool(ctx, JS_NewObject(ctx)));
    CHECK(JS_GetClassID(ctx, JS_NewArray(ctx, 0)) == JS_CLASS_ARRAY);
    CHECK(JS_GetClassID(ctx, JS_NULL) == -1);
}

static void check_roots(JSContext *ctx) {
    JSGCRef refs[3];
    for (int i = 0; i < 3; i++) {
        JSValue *array = JS_AddGCRef(ctx, &refs[i]);
        *array = JS_NewArray(ctx, 0);
        JSValue number = JS_NewFloat64(ctx, i + 0.5);
        CHECK(!JS_IsException(JS_SetPropertyUint32(ctx, *array, 1, number)));
    }
    JS_DeleteGCRef(ctx, &refs[1]);
    JS_GC(ctx);
    JS_DeleteGCRef(ctx, &refs[0]);
    JS_GC(ctx);
    CHECK(is_number(ctx, JS_GetPropertyUint32(ctx, refs[2].val, 1), 2.5));
    CHECK(is_number(ctx, JS_GetPropertyStr(ctx, refs[2].val, "length"), 2));
    CHECK(is_text(ctx, JS_Inspect(ctx, refs[2].val), "[ <1 empty item>, 2.5 ]"));
    JS_DeleteGCRef(ctx, &refs[2]);
}

/* Text and bytes that lie in the heap are copied while their cell, reachable or not, moves. */
static void check_copies_from_heap(JSContext *ctx) {
    static const char *const texts[] = {"a text that is too long for a JSCStringBuf to hold",
                                        "a text that is too long, and needs encoding: ñ€😀"};
    for (int i = 0; i < 2000; i++) {
        const char *text = texts[i % 2];
        size_t skipped = (size_t)i % 5, size;
        JSCStringBuf buffer;
        JSGCRef ref;
        JSValue *root = JS_PushGCRef(ctx, &ref);
        JSValue string = JS_NewString(ctx, text);
        *root = i % 3 ? string : JS_NULL;
        const char *borrowed = JS_ToCString(ctx, string, &buffer);
        CHECK(is_text(ctx, JS_NewString(ctx, borrowed + skipped), text + skipped));
        CHECK(JS_IsNull(*root) || is_text(ctx, *root, text));

        borrowed = JS_ToCStringLen(ctx, &size, JS_NewString(ctx, text), &buffer);
        JSValue bytes = JS_NewArrayBufferCopy(ctx, (const uint8_t *)borrowed, size);
        *root = i % 3 ? bytes : JS_NULL;
        borrowed = (const char *)JS_GetArrayBuffer(ctx, &size, bytes);
        CHECK(
            is_text(ctx, JS_NewStringLen(ctx, borrowed + skipped, size - skipped), text + skipped));

        *root = JS_NewObject(ctx);
        borrowed = JS_ToCString(ctx, JS_NewString(ctx, text), &buffer);
        CHECK(!JS_IsException(JS_SetPropertyStr(ctx, *root, borrowed, JS_NewInt32(ctx, i))));
        CHECK(is_number(ctx, JS_GetPropertyStr(ctx, *root, text), i));
        JS_PopGCRef(ctx, &ref);
    }
}

static void check_calls(Session *session, const JSValue *exports) {
    JSContext *ctx = session->ctx;
    push_call(ctx, exports, "add", JS_NewString(ctx, "item "), JS_NewInt32(ctx, 5));
    CHECK(is_text(ctx, JS_Call(ctx, 2), "item 5"));
    push_call(ctx, exports, "Point", JS_NewInt32(ctx, 3), JS_NewInt32(ctx, 4));
    CHECK(is_number(ctx, JS_GetPropertyStr(ctx, JS_Call(ctx, 2 | FRAME_CF_CTOR), "sum"), 7));

    CHECK(is_text(ctx, call(ctx, exports, "viaHost", JS_NewString(ctx, "echo")), "echo!"));
    CHECK(
        is_text(ctx, call(ctx, exports, "viaHost", JS_NULL), "TypeError: argument 1 is not text"));
    CHECK(threw(session, call(ctx, exports, "fail", JS_NULL),
                "RangeError: too far\n    at fail (first.js:"));

    CHECK(JS_IsException(call(ctx, exports, "exhaust", JS_NULL)));
    CHECK(JS_IsOutOfMemory(ctx, JS_GetException(ctx)));

    static const uint8_t bytes[] = {1, 2, 250};
    CHECK(
        is_number(ctx, call(ctx, exports, "sumBytes", JS_NewArrayBufferCopy(ctx, bytes, 3)), 253));
    size_t size;
    const uint8_t *copy = JS_GetArrayBuffer(ctx, &size, JS_NewArrayBufferCopy(ctx, bytes, 3));
    CHECK(copy && size == 3 && !memcmp(copy, bytes, 3));
    CHECK(!JS_GetArrayBuffer(ctx, &size, JS_NULL) && threw(session, JS_EXCEPTION, "TypeError"));
}

static void check_promises(JSContext *ctx, const JSValue *exports) {
    JSValue functions[2], result;
    JSValue promise = JS_NewPromiseCapability(ctx, functions);
    JSGCRef resolve_ref, doubled_ref;
    *JS_PushGCRef(ctx, &resolve_ref) = functions[0];
    JSValue *doubled = JS_PushGCRef(ctx, &doubled_ref);
    *doubled = call(ctx, exports, "double", promise);
    CHECK(!JS_IsException(JS_RunJobs(ctx)));
    CHECK(JS_PromiseState(ctx, *doubled, &result) == JS_PROMISE_PENDING);

    CHECK(JS_StackCheck(ctx, 3) == 0);
    JS_PushArg(ctx, JS_NewInt32(ctx, 21));
    JS_PushArg(ctx, resolve_ref.val);
    JS_PushArg(ctx, JS_UNDEFINED);
    CHECK(!JS_IsException(JS_Call(ctx, 1)) && !JS_IsException(JS_RunJobs(ctx)));
    CHECK(JS_PromiseState(ctx, *doubled, &result) == JS_PROMISE_FULFILLED);
    CHECK(is_number(ctx, result, 42));
    CHECK(JS_PromiseState(ctx, *exports, &result) == JS_PROMISE_NONE);
    JS_PopGCRef(ctx, &doubled_ref);
    JS_PopGCRef(ctx, &resolve_ref);
}

static void check_suspension(JSContext *ctx, const JSValue *exports) {
    push_call(ctx, exports, "accumulate", JS_NewInt32(ctx, 1000), JS_UNDEFINED);
    JSValue result = JS_CallBudget(ctx, 2, 50);
    int slices = 0;
    for (; result == JS_SUSPENDED; slices++) {
        /* A suspended context takes other calls, and collects. */
        CHECK(is_text(ctx, call(ctx, exports, "viaHost", JS_NewString(ctx, "aside")), "aside!"));
        JS_GC(ctx);
        result = JS_Resume(ctx, 50);
    }
    CHECK(slices >= 10 && is_number(ctx, result, 499500));

    push_call(ctx, exports, "spin", JS_UNDEFINED, JS_UNDEFINED);
    CHECK(JS_CallBudget(ctx, 2, 100) == JS_SUSPENDED);
    JS_Abandon(ctx);
    push_call(ctx, exports, "accumulate", JS_NewInt32(ctx, 2), JS_UNDEFINED);
    CHECK(is_number(ctx, JS_CallBudget(ctx, 2, 100), 499501));
}

static void check_interrupt(Session *session, const JSValue *exports) {
    JSContext *ctx = session->ctx;
    session_limit(session, 3);
    CHECK(threw(session, call(ctx, exports, "spin", JS_NULL), "interrupted"));
    JS_SetInterruptHandler(ctx, NULL);
    CHECK(JS_IsUndefined(JS_GetPropertyStr(ctx, JS_GetGlobalObject(ctx), "caught")));
    CHECK(is_number(ctx, call(ctx, exports, "accumulate", JS_NewInt32(ctx, 0)), 499501));
}

/* The image comes late, and its link data goes into the context's buffer, below live objects. */
static void check_second_image(Session *session, const JSValue *first_exports, Image image) {
    JSContext *ctx = session->ctx;
    JSValue shared = JS_GetPropertyStr(ctx, JS_GetGlobalObject(ctx), "shared");
    CHECK(!JS_IsException(JS_SetPropertyStr(ctx, shared, "lateKey", JS_NewInt32(ctx, 2))));

    CHECK(JS_IsBytecode(image.bytes, image.size) &&
          !JS_IsBytecode(image.bytes + 4, image.size - 4));
    CHECK(threw(session, JS_LoadImage(ctx, image.bytes, image.size - 1, NULL), "truncated"));
    JSGCRef exports_ref;
    JSValue *exports = JS_PushGCRef(ctx, &exports_ref);
    *exports = JS_Run(ctx, JS_LoadBytecode(ctx, image.bytes));
    JS_GC(ctx);
    CHECK(is_text(ctx, call(ctx, exports, "describe", JS_NULL), "1,2,4"));
    CHECK(is_number(ctx, call(ctx, first_exports, "accumulate", JS_NewInt32(ctx, 0)), 499501));
    JS_PopGCRef(ctx, &exports_ref);
}

int check_api(const Settings *settings, Image first, Image second) {
    static const JSHostHooks hooks = {.call = host};
    check_contexts();

    Session session;
    session_open(&session, settings, first);
    session.quiet = true;
    JSContext *ctx = session.ctx;
    JS_SetHostHooks(ctx, &hooks);
    check_values(ctx);
    check_roots(ctx);
    check_copies_from_heap(ctx);

    JSValue function = JS_NewCFunctionParams(ctx, JS_CFUNCTION_host, JS_NewInt32(ctx, 7));
    CHECK(!JS_IsException(JS_SetPropertyStr(ctx, JS_GetGlobalObject(ctx), "host", function)));
    const KilnAppOptions *app = &session.app.options;
    JSValue main_function = JS_LoadImage(ctx, app->image, app->image_size, app->link_data);
    session_protect_link_data(&session);
    JSGCRef exports_ref;
    JSValue *exports = JS_AddGCRef(ctx, &exports_ref);
    *exports = JS_Run(ctx, main_function);
    CHECK(JS_IsObject(ctx, *exports));

    check_calls(&session, exports);
    check_promises(ctx, exports);
    check_suspension(ctx, exports);
    check_interrupt(&session, exports);
    check_second_image(&session, exports, second);
    JS_DeleteGCRef(ctx, &exports_ref);
    session_close(&session);
    printf("checks: %u\n", check_count);
    return 0;
}
