/* Calls in all their generality. The interpreter has its own quick paths for the common ones.
 *
 * A call starts as a staged frame. A native runs on that frame; a bound function, a proxy or a
 * native's request rewrites it in place for the next callee; a bytecode function widens it to its
 * own registers. So no call from JavaScript to JavaScript uses the C stack. */
#include <stdarg.h>

#include "frame.h"
#include "shape.h"

/* The call being prepared: ctx->frame holds the rest. */
typedef struct {
    uint32_t argc;
    JSValue new_target;
} StagedCall;

/* ---- Requests ---- */

JSValue kn_tail_call(JSContext *ctx, JSValue function, JSValue receiver, int count, ...) {
    ctx->pending.function = function;
    ctx->pending.receiver = receiver;
    ctx->pending.count = count;
    va_list arguments;
    va_start(arguments, count);
    for (int i = 0; i < count; i++)
        ctx->pending.arguments[i] = va_arg(arguments, JSValue);
    va_end(arguments);
    return KN_TAIL_CALL;
}

JSValue kn_tail_apply(JSContext *ctx, JSValue function, JSValue receiver, JSValue array,
                      JSValue new_target) {
    ctx->pending.function = function;
    ctx->pending.receiver = receiver;
    ctx->pending.arguments[0] = array;
    ctx->pending.arguments[1] = new_target;
    ctx->pending.count = KN_ARRAY_ARGUMENTS;
    return KN_TAIL_CALL;
}

JSValue kn_fall_back(JSContext *ctx, JSValue function) {
    return kn_tail_call(ctx, function, kn_frame(ctx, ctx->frame)[0], KN_SAME_ARGUMENTS);
}

/* ---- Staged frames ---- */

static uint32_t staged_words(uint32_t argc) {
    return 1 + (argc < KN_NATIVE_ARGUMENTS ? KN_NATIVE_ARGUMENTS : argc);
}

static void fill_undefined(JSValue *word, const JSValue *end) {
    while (word < end)
        *word++ = JS_UNDEFINED;
}

JSValue *kn_stage(JSContext *ctx, uint32_t argc, KnReturnMode mode) {
    uint32_t distance = KN_FRAME_HEADER_BYTES + staged_words(argc) * sizeof(JSValue);
    if (!kn_ensure_stack(ctx, ctx->frame, distance))
        return NULL;
    ctx->frame -= distance;
    JSValue *frame = kn_frame(ctx, ctx->frame);
    frame[KN_FRAME_LINK] = distance | KN_LINK_STAGED | kn_mode_link(mode);
    frame[KN_FRAME_RETURN_PC] = ctx->pc;
    fill_undefined(frame + KN_FRAME_CALLEE, frame + staged_words(argc));
    return frame;
}

/* Gives the innermost frame `words` words, keeping its header and the first `kept` of them. The
 * rest become undefined. Returns NULL after throwing. */
static JSValue *resize_frame(JSContext *ctx, uint32_t words, uint32_t kept) {
    KnAddress caller = kn_caller_frame(ctx, ctx->frame);
    uint32_t distance = KN_FRAME_HEADER_BYTES + words * sizeof(JSValue);
    if (!kn_ensure_stack(ctx, caller, distance))
        return NULL;
    JSValue *old = kn_frame(ctx, ctx->frame), *frame = kn_frame(ctx, caller - distance);
    if (frame < old) {
        kn_copy_values(frame + KN_FRAME_LINK, old + KN_FRAME_LINK, kept - KN_FRAME_LINK);
    } else if (frame > old) {
        for (int32_t i = (int32_t)kept - 1; i >= KN_FRAME_LINK; i--)
            frame[i] = old[i];
    }
    frame[KN_FRAME_LINK] = (frame[KN_FRAME_LINK] & ~KN_LINK_DISTANCE) | distance;
    fill_undefined(frame + kept, frame + words);
    ctx->frame = caller - distance;
    return frame;
}

static bool check_argument_count(JSContext *ctx, uint32_t argc) {
    if (argc <= KN_MAX_ARGUMENTS)
        return true;
    JS_ThrowRangeError(ctx, "a call can have at most %d arguments", KN_MAX_ARGUMENTS);
    return false;
}

/* Makes the innermost frame the call in ctx->pending. */
static bool restage(JSContext *ctx, StagedCall *call) {
    const KnPendingCall *pending = &ctx->pending;
    JSValue *frame = kn_frame(ctx, ctx->frame);
    if (pending->count == KN_SAME_ARGUMENTS) {
        if (call->new_target != JS_UNDEFINED)
            call->new_target = pending->function;
    } else if (pending->count == KN_LATER_ARGUMENTS) {
        if (call->argc > 0) {
            kn_copy_values(frame + 1, frame + 2, --call->argc);
            frame[1 + call->argc] = JS_UNDEFINED;
        }
    } else {
        bool listed = pending->count >= 0;
        call->argc =
            listed ? (uint32_t)pending->count : kn_array_length(ctx, pending->arguments[0]);
        ctx->pending_kept = true;
        frame = check_argument_count(ctx, call->argc)
                    ? resize_frame(ctx, staged_words(call->argc), 0)
                    : NULL;
        ctx->pending_kept = false;
        if (!frame)
            return false;
        const JSValue *items =
            listed ? pending->arguments : kn_array_items(ctx, pending->arguments[0]);
        for (uint32_t i = 0; i < call->argc; i++)
            frame[1 + i] = items[i] == KN_HOLE && !listed ? JS_UNDEFINED : items[i];
        call->new_target = listed ? JS_UNDEFINED : pending->arguments[1];
    }
    frame[KN_FRAME_CALLEE] = pending->function;
    frame[0] = pending->receiver;
    return true;
}

/* ---- Kinds of callee: each returns a result, JS_EXCEPTION, KN_ENTERED or KN_TAIL_CALL ---- */

/* Asks for helper(callee, this, arguments, new.target, detail). */
static KN_COLD JSValue call_through(JSContext *ctx, JSValue helper, const StagedCall *call,
                                    JSValue detail) {
    const JSValue *frame = kn_frame(ctx, ctx->frame);
    JSValue arguments = kn_new_array_from(ctx, frame + 1, call->argc);
    if (JS_IsException(arguments))
        return arguments;
    return kn_tail_call(ctx, helper, JS_UNDEFINED, 5, frame[KN_FRAME_CALLEE], frame[0], arguments,
                        call->new_target, detail);
}

KN_INLINE uint32_t named_arguments(const KnFunctionHeader *header, const StagedCall *call) {
    return call->argc < header->parameters ? call->argc : header->parameters;
}

/* The array of arguments that a function takes, or undefined. */
KN_INLINE JSValue gather_arguments(JSContext *ctx, const KnFunctionHeader *header,
                                   const JSValue *arguments, const StagedCall *call) {
    if (!(header->flags & (KN_FUNCTION_REST | KN_FUNCTION_ARGUMENTS)))
        return JS_UNDEFINED;
    uint32_t skipped = header->flags & KN_FUNCTION_REST ? named_arguments(header, call) : 0;
    return kn_new_array_from(ctx, arguments + skipped, call->argc - skipped);
}

/* Finishes the innermost frame, which has its size, its `this` and its parameters. */
KN_INLINE void begin_function(JSContext *ctx, const KnCode *code, JSValue gathered,
                              const StagedCall *call) {
    const KnFunctionHeader *header = kn_function_header(ctx, code);
    JSValue *frame = kn_frame(ctx, ctx->frame), *next = frame + 1 + header->parameters;
    if (gathered != JS_UNDEFINED)
        *next++ = gathered;
    if (header->flags & KN_FUNCTION_NEW_TARGET)
        *next = call->new_target;
    frame[KN_FRAME_LINK] &= ~KN_LINK_STAGED;
    if (call->new_target != JS_UNDEFINED)
        frame[KN_FRAME_LINK] |= KN_LINK_CONSTRUCT;
    ctx->pc = code->entry;
}

static JSValue enter_closure(JSContext *ctx, const StagedCall *call) {
    JSValue *frame = kn_frame(ctx, ctx->frame);
    const KnCode *code = kn_code_of(ctx, frame[KN_FRAME_CALLEE]);
    const KnFunctionHeader *header = kn_function_header(ctx, code);
    bool constructing = call->new_target != JS_UNDEFINED;
    if (header->flags & KN_FUNCTION_CLASS && !constructing)
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR,
                              "class constructor % cannot be called without 'new'", code->name);
    if (constructing && header->flags & KN_FUNCTION_DERIVED) {
        frame[0] = KN_HOLE;
    } else if (constructing && !(frame[KN_FRAME_LINK] & KN_LINK_CONSTRUCT & ~KN_LINK_UNUSUAL)) {
        JSValue receiver = kn_new_receiver(ctx, frame[KN_FRAME_CALLEE], call->new_target);
        if (receiver == KN_HOLE)
            return call_through(ctx, KN_ROM(constructSlowly), call, JS_UNDEFINED);
        if (JS_IsException(receiver))
            return receiver;
        frame[0] = receiver;
    }

    JSValue gathered = gather_arguments(ctx, header, frame + 1, call);
    KN_KEEP(&gathered);
    if (JS_IsException(gathered) ||
        !resize_frame(ctx, kn_read16(header->registers), 1 + named_arguments(header, call)))
        return JS_EXCEPTION;
    begin_function(ctx, code, gathered, call);
    return KN_ENTERED;
}

static JSValue call_native(JSContext *ctx, const StagedCall *call) {
    JSValue *frame = kn_frame(ctx, ctx->frame);
    const JSCFunctionDef *def = kn_native_def(ctx, frame[KN_FRAME_CALLEE]);
    int argc = (int)call->argc;
    if (call->new_target != JS_UNDEFINED) {
        if (call->new_target != frame[KN_FRAME_CALLEE])
            return call_through(ctx, KN_ROM(constructNativeSubclass), call, JS_UNDEFINED);
        argc |= FRAME_CF_CTOR;
    }
    if (def->arg_count >= staged_words(call->argc) &&
        !(frame = resize_frame(ctx, staged_words(def->arg_count), 1 + call->argc)))
        return JS_EXCEPTION;
    switch (def->def_type) {
    case JS_CFUNC_generic_magic:
    case JS_CFUNC_constructor_magic:
        return def->func.generic_magic(ctx, frame, argc, frame + 1, def->magic);
    case JS_CFUNC_generic_params:
        return def->func.generic_params(ctx, frame, argc, frame + 1,
                                        KN_CELL(KnNative, frame[KN_FRAME_CALLEE])->params);
    case JS_CFUNC_f_f: {
        double argument;
        if (kn_number_argument(ctx, frame + 1, &argument) < 0)
            return JS_EXCEPTION;
        return kn_new_number(ctx, def->func.f_f(argument));
    }
    default:
        return def->func.generic(ctx, frame, argc, frame + 1);
    }
}

static JSValue unbind(JSContext *ctx, StagedCall *call) {
    JSValue *frame = kn_frame(ctx, ctx->frame);
    uint32_t bound =
        kn_array_length(ctx, KN_CELL(KnBoundFunction, frame[KN_FRAME_CALLEE])->arguments);
    if (bound > 0 &&
        (!check_argument_count(ctx, bound + call->argc) ||
         !(frame = resize_frame(ctx, staged_words(bound + call->argc), 1 + call->argc))))
        return JS_EXCEPTION;
    const KnBoundFunction *function = KN_CELL(KnBoundFunction, frame[KN_FRAME_CALLEE]);
    for (uint32_t i = call->argc; i > 0 && bound > 0; i--)
        frame[i + bound] = frame[i];
    kn_copy_values(frame + 1, kn_array_items(ctx, function->arguments), bound);
    call->argc += bound;
    if (call->new_target == frame[KN_FRAME_CALLEE])
        call->new_target = function->target;
    frame[0] = function->receiver;
    frame[KN_FRAME_CALLEE] = function->target;
    return JS_UNDEFINED;
}

static JSValue dispatch_call(JSContext *ctx, StagedCall *call) {
    JSValue callee = kn_frame(ctx, ctx->frame)[KN_FRAME_CALLEE];
    if (call->new_target != JS_UNDEFINED && !kn_is_constructor(ctx, callee))
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a constructor", callee);
    while (kn_class_of(ctx, callee) == JS_CLASS_BOUND_FUNCTION) {
        if (JS_IsException(unbind(ctx, call)))
            return JS_EXCEPTION;
        callee = kn_frame(ctx, ctx->frame)[KN_FRAME_CALLEE];
    }
    int class_id = kn_class_of(ctx, callee);
    if (class_id == JS_CLASS_CLOSURE)
        return enter_closure(ctx, call);
    if (class_id == JS_CLASS_C_FUNCTION)
        return call_native(ctx, call);
    if (kn_is_callable(ctx, callee))
        return call_through(ctx, KN_ROM(callProxy), call, JS_UNDEFINED);
    return kn_throw_uncallable(ctx, callee);
}

/* What staging and enter_closure would do, in one step, if that needs no collection. */
static bool enter_directly(JSContext *ctx, JSValue function, JSValue receiver,
                           const JSValue *arguments, const StagedCall *call, KnReturnMode mode) {
    if (kn_class_of(ctx, function) != JS_CLASS_CLOSURE)
        return false;
    const KnCode *code = kn_code_of(ctx, function);
    const KnFunctionHeader *header = kn_function_header(ctx, code);
    uint32_t flags = header->flags, registers = kn_read16(header->registers);
    uint32_t distance = KN_FRAME_HEADER_BYTES + registers * sizeof(JSValue);
    bool constructing = call->new_target != JS_UNDEFINED;
    if ((constructing ? !(flags & KN_FUNCTION_CONSTRUCTOR) : flags & KN_FUNCTION_CLASS) ||
        distance > ctx->frame - ctx->stack_limit ||
        !kn_has_room(ctx, kn_array_size(call->argc) + (1 + KN_MAX_INLINE_SLOTS) * sizeof(JSValue)))
        return false;
    if (constructing) {
        receiver = flags & KN_FUNCTION_DERIVED
                       ? KN_HOLE
                       : kn_take_receiver(ctx, call->new_target, header->instance_slots);
        if (receiver == 0)
            return false;
    }
    JSValue *frame = kn_frame(ctx, ctx->frame -= distance);
    uint32_t named = named_arguments(header, call);
    frame[KN_FRAME_LINK] = distance | kn_mode_link(mode);
    frame[KN_FRAME_RETURN_PC] = ctx->pc;
    frame[KN_FRAME_CALLEE] = function;
    frame[0] = receiver;
    kn_copy_values(frame + 1, arguments, named);
    fill_undefined(frame + 1 + named, frame + registers);
    begin_function(ctx, code, gather_arguments(ctx, header, arguments, call), call);
    return true;
}

/* ---- The loop ---- */

/* Natives can hand over to each other for ever, as `apply` applied to itself does. */
#define MAX_HANDOVERS 1000

static JSValue settle_call(JSContext *ctx, JSValue outcome, StagedCall *call) {
    for (int handovers = 0;; handovers++) {
        if (JS_IsException(outcome) && ctx->exception == KN_RETRY) {
            ctx->exception = JS_UNDEFINED;
            outcome = call_through(ctx, KN_ROM(convertAndRetry), call, ctx->pending.arguments[0]);
        }
        if (outcome != KN_TAIL_CALL)
            return outcome;
        if (handovers == MAX_HANDOVERS)
            return kn_throw_fault(ctx, KN_STACK_OVERFLOW);
        outcome = restage(ctx, call) ? dispatch_call(ctx, call) : JS_EXCEPTION;
    }
}

JSValue kn_invoke(JSContext *ctx, uint32_t argc, JSValue new_target) {
    StagedCall call = {argc, new_target};
    KN_KEEP(&call.new_target);
    return settle_call(ctx, dispatch_call(ctx, &call), &call);
}

JSValue kn_continue_call(JSContext *ctx, JSValue outcome, uint32_t argc) {
    StagedCall call = {argc, JS_UNDEFINED};
    KN_KEEP(&call.new_target);
    return settle_call(ctx, outcome, &call);
}

JSValue kn_invoke_pending(JSContext *ctx, KnReturnMode mode) {
    const KnPendingCall *pending = &ctx->pending;
    if (pending->count >= 0 &&
        enter_directly(ctx, pending->function, pending->receiver, pending->arguments,
                       &(StagedCall){(uint32_t)pending->count, JS_UNDEFINED}, mode))
        return KN_ENTERED;
    ctx->pending_kept = true;
    bool staged = kn_stage(ctx, 0, mode);
    ctx->pending_kept = false;
    return staged ? kn_continue_call(ctx, KN_TAIL_CALL, 0) : JS_EXCEPTION;
}

JSValue kn_invoke_listed(JSContext *ctx, JSValue function, JSValue receiver, JSValue new_target,
                         const uint8_t *list, uint32_t argc) {
    const JSValue *registers = kn_frame(ctx, ctx->frame);
    StagedCall call = {argc, new_target};
    if (argc <= KN_PENDING_ARGUMENTS) {
        for (uint32_t i = 0; i < argc; i++)
            ctx->pending.arguments[i] = registers[list[i] / 4];
        if (enter_directly(ctx, function, receiver, ctx->pending.arguments, &call, KN_RETURN_STORE))
            return KN_ENTERED;
    }
    KN_KEEP(&function, &receiver, &call.new_target);
    JSValue *frame = kn_stage(ctx, argc, KN_RETURN_STORE);
    if (!frame)
        return JS_EXCEPTION;
    frame[KN_FRAME_CALLEE] = function;
    frame[0] = receiver;
    for (uint32_t i = 0; i < argc; i++)
        frame[1 + i] = registers[list[i] / 4];
    return settle_call(ctx, dispatch_call(ctx, &call), &call);
}

/* For the library: (constructor, instance, arguments, newTarget) constructs with `this` made. */
KN_NATIVE(js_construct_with) {
    this_val[KN_FRAME_LINK] |= KN_LINK_CONSTRUCT;
    return kn_tail_apply(ctx, argv[0], argv[1], argv[2], argv[3]);
}
