/* Runs generators.
 *
 * A call of next, return or throw, or a step of a loop, leaves its staged frame on the stack as the
 * driver. Bodies run directly above it and come back to kn_generator_stopped. A chain of generators
 * that delegate to each other has one driver, and only the innermost has a frame. Delegation to any
 * other iterator runs a program's code, so the library does that in the body's place. */
#include "generator.h"
#include "frame.h"

/* A driver's registers. Register 0 is the outermost generator. */
enum {
    /* What is being sent in, or given back. */
    DRIVER_VALUE = 1,
    DRIVER_INNERMOST,
    /* JS_TRUE if the caller is a loop, which takes a value or KN_HOLE in place of a result. */
    DRIVER_FOR_LOOP,
};

JSValue kn_new_generator(JSContext *ctx, const JSValue *coroutine, int class_id) {
    /* The property cannot be configured, so it is no accessor. */
    JSValue prototype = kn_get(ctx, KN_CELL(KnCoroutine, *coroutine)->callee, KN_ATOM(prototype));
    if (JS_IsException(prototype))
        return prototype;
    JSValue generator =
        kn_new_instance(ctx, class_id, kn_is_object(ctx, prototype) ? prototype : JS_UNDEFINED);
    if (!JS_IsException(generator))
        kn_fields(ctx, generator)[KN_GENERATOR_COROUTINE] = *coroutine;
    return generator;
}

bool kn_is_plain_generator(JSContext *ctx, JSValue value) {
    return kn_class_of(ctx, value) == JS_CLASS_GENERATOR &&
           kn_peek(ctx, value, KN_ATOM(next)) == KN_ROM(originalGeneratorNext) &&
           kn_peek(ctx, value, KN_ROM(symbolIterator)) == KN_ROM(originalIteratorMethod);
}

KN_INLINE bool is_resumable(const JSContext *ctx, JSValue value) {
    return kn_class_of(ctx, value) == JS_CLASS_GENERATOR &&
           kn_fields(ctx, value)[KN_GENERATOR_RESUMER] == JS_UNDEFINED &&
           kn_fields(ctx, value)[KN_GENERATOR_COROUTINE] != JS_UNDEFINED;
}

/* Sends the driver's value to the innermost generator. Returns as kn_invoke does. */
static JSValue drive_generator(JSContext *ctx, JSValue *driver, uint32_t state) {
    JSValue *fields = kn_fields(ctx, driver[DRIVER_INNERMOST]);
    for (JSValue inner; KN_UNLIKELY((inner = fields[KN_GENERATOR_DELEGATE]) != JS_UNDEFINED);) {
        /* yield* looks up `return` and `throw` each time, but `next` only once. */
        if (state != KN_RUNNING || !is_resumable(ctx, inner)) {
            kn_tail_call(ctx, KN_ROM(continueDelegation), JS_UNDEFINED, 3, driver[DRIVER_INNERMOST],
                         driver[DRIVER_VALUE], kn_int((int32_t)state));
            return kn_invoke_pending(ctx, KN_RETURN_GENERATOR);
        }
        fields = kn_fields(ctx, inner);
        fields[KN_GENERATOR_RESUMER] = driver[DRIVER_INNERMOST];
        driver[DRIVER_INNERMOST] = inner;
    }
    return kn_resume_coroutine(ctx, fields[KN_GENERATOR_COROUTINE], driver[DRIVER_VALUE], state,
                               kn_mode_link(KN_RETURN_GENERATOR));
}

KN_INLINE JSValue start_driving(JSContext *ctx, JSValue *driver, uint32_t state) {
    driver[KN_FRAME_LINK] |= KN_LINK_DRIVER;
    driver[DRIVER_INNERMOST] = driver[0];
    kn_fields(ctx, driver[0])[KN_GENERATOR_RESUMER] = JS_NULL;
    return drive_generator(ctx, driver, state);
}

/* Marks the whole chain as suspended. */
KN_INLINE void stop_driving(JSContext *ctx, JSValue *driver) {
    driver[KN_FRAME_LINK] &= ~KN_LINK_DRIVER;
    JSValue generator = driver[DRIVER_INNERMOST];
    do {
        JSValue *resumer = &kn_fields(ctx, generator)[KN_GENERATOR_RESUMER];
        generator = *resumer;
        *resumer = JS_UNDEFINED;
    } while (generator != JS_NULL);
}

/* Finishes the innermost generator. Returns whether another was delegating to it. */
static bool finish_innermost(JSContext *ctx, JSValue *driver) {
    JSValue *fields = kn_fields(ctx, driver[DRIVER_INNERMOST]);
    JSValue outer = fields[KN_GENERATOR_RESUMER];
    fields[KN_GENERATOR_COROUTINE] = fields[KN_GENERATOR_RESUMER] = JS_UNDEFINED;
    if (outer == JS_NULL) {
        driver[KN_FRAME_LINK] &= ~KN_LINK_DRIVER;
        return false;
    }
    driver[DRIVER_INNERMOST] = outer;
    kn_fields(ctx, outer)[KN_GENERATOR_DELEGATE] = JS_UNDEFINED;
    return true;
}

static KN_NOINLINE JSValue stopped_without_yield(JSContext *ctx, JSValue *driver, JSValue value) {
    JSValue *fields = kn_fields(ctx, driver[DRIVER_INNERMOST]);
    JSValue delegate = fields[KN_GENERATOR_DELEGATE];
    bool for_loop = driver[DRIVER_FOR_LOOP] == JS_TRUE;
    uint32_t state = KN_RUNNING;
    driver[DRIVER_VALUE] = value;
    if (JS_IsInt(delegate)) {
        fields[KN_GENERATOR_DELEGATE] = JS_UNDEFINED;
        state = delegate >> 1;
    } else if (delegate != JS_UNDEFINED) {
        /* The library gave another iterator's result, which goes to the caller as it is. */
        stop_driving(ctx, driver);
        if (!for_loop)
            return value;
        return kn_continue_call(ctx, kn_tail_call(ctx, KN_ROM(resultValue), JS_UNDEFINED, 1, value),
                                0);
    } else if (KN_CELL(KnCoroutine, fields[KN_GENERATOR_COROUTINE])->state == KN_DELEGATING) {
        bool direct = kn_is_plain_generator(ctx, value);
        fields[KN_GENERATOR_DELEGATE] = direct ? value : JS_NULL;
        driver[DRIVER_VALUE] = direct ? JS_UNDEFINED : value;
    } else if (!finish_innermost(ctx, driver)) {
        return for_loop ? KN_HOLE : kn_new_iterator_result(ctx, value, true);
    }
    return drive_generator(ctx, driver, state);
}

JSValue kn_generator_stopped(JSContext *ctx, JSValue value) {
    JSValue *driver = kn_frame(ctx, ctx->frame);
    JSValue coroutine = kn_fields(ctx, driver[DRIVER_INNERMOST])[KN_GENERATOR_COROUTINE];
    if (KN_UNLIKELY(KN_CELL(KnCoroutine, coroutine)->state != KN_YIELDING))
        return stopped_without_yield(ctx, driver, value);
    stop_driving(ctx, driver);
    return driver[DRIVER_FOR_LOOP] == JS_TRUE ? value : kn_new_iterator_result(ctx, value, false);
}

KN_COLD void kn_generator_threw(JSContext *ctx) {
    JSValue *driver = kn_frame(ctx, ctx->frame);
    JSValue *delegate = &kn_fields(ctx, driver[DRIVER_INNERMOST])[KN_GENERATOR_DELEGATE];
    if (*delegate != JS_UNDEFINED)
        *delegate = JS_UNDEFINED;
    else if (!finish_innermost(ctx, driver))
        return;
    /* No body may see an interruption: each finishes in turn when the unwinder calls again. */
    driver[DRIVER_VALUE] = ctx->exception;
    if (ctx->exception != KN_INTERRUPTED)
        drive_generator(ctx, driver, KN_THROWING);
}

static KN_COLD JSValue throw_running(JSContext *ctx) {
    return JS_ThrowTypeError(ctx, "the generator is already running");
}

JSValue kn_generator_step(JSContext *ctx, const JSValue *generator) {
    JSValue *driver = kn_stage(ctx, 0, KN_RETURN_STORE);
    if (KN_UNLIKELY(!driver))
        return JS_EXCEPTION;
    const JSValue *fields = kn_fields(ctx, *generator);
    if (KN_UNLIKELY(fields[KN_GENERATOR_RESUMER] != JS_UNDEFINED))
        return throw_running(ctx);
    if (KN_UNLIKELY(fields[KN_GENERATOR_COROUTINE] == JS_UNDEFINED))
        return KN_HOLE;
    driver[0] = *generator;
    driver[DRIVER_FOR_LOOP] = JS_TRUE;
    return start_driving(ctx, driver, KN_RUNNING);
}

/* next, return and throw. The magic is the state in which the body goes on. */
KN_NATIVE_MAGIC(js_generator_resume) {
    if (kn_class_of(ctx, *this_val) != JS_CLASS_GENERATOR)
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a generator", *this_val);
    JSValue *fields = kn_fields(ctx, *this_val), coroutine = fields[KN_GENERATOR_COROUTINE];
    if (fields[KN_GENERATOR_RESUMER] != JS_UNDEFINED)
        return throw_running(ctx);
    if (coroutine != JS_UNDEFINED &&
        (magic == KN_RUNNING || KN_CELL(KnCoroutine, coroutine)->state != KN_STARTING)) {
        this_val[DRIVER_FOR_LOOP] = JS_FALSE;
        return start_driving(ctx, this_val, (uint32_t)magic);
    }
    fields[KN_GENERATOR_COROUTINE] = JS_UNDEFINED;
    if (magic == KN_THROWING)
        return JS_Throw(ctx, argv[0]);
    return kn_new_iterator_result(ctx, magic == KN_RETURNING ? argv[0] : JS_UNDEFINED, true);
}
