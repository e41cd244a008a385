/* Moves frames between the stack and the heap. generator.c and library/async.ts build on this. */
#include "frame.h"

static void save_frame(JSContext *ctx, KnCoroutine *coroutine, uint32_t state) {
    coroutine->pc = ctx->pc;
    coroutine->state = state;
    kn_copy_values(coroutine->registers, kn_frame(ctx, ctx->frame), coroutine->header >> 8);
}

JSValue kn_start_coroutine(JSContext *ctx, uint32_t destination) {
    JSValue *frame = kn_frame(ctx, ctx->frame);
    const KnFunctionHeader *header =
        kn_function_header(ctx, kn_code_of(ctx, frame[KN_FRAME_CALLEE]));
    uint32_t count = kn_read16(header->registers);
    JSValue reference = kn_allocate(ctx, sizeof(KnCoroutine) + count * sizeof(JSValue));
    if (JS_IsException(reference))
        return reference;
    KnCoroutine *coroutine = KN_CELL(KnCoroutine, reference);
    coroutine->header = KN_HEADER(KN_COROUTINE, count);
    coroutine->callee = frame[KN_FRAME_CALLEE];
    frame[destination] = reference;
    save_frame(ctx, coroutine, KN_STARTING);

    /* A staged frame holds only values. */
    memset(frame + header->raw_start, 0, header->raw_count * sizeof(JSValue));
    frame[KN_FRAME_LINK] |= KN_LINK_STAGED;
    if (header->flags & KN_FUNCTION_GENERATOR) {
        bool is_async = header->flags & KN_FUNCTION_ASYNC;
        return kn_new_generator(ctx, &frame[destination],
                                is_async ? JS_CLASS_ASYNC_GENERATOR : JS_CLASS_GENERATOR);
    }
    return kn_continue_call(ctx, kn_tail_call(ctx, KN_ROM(startAsync), JS_UNDEFINED, 1, reference),
                            0);
}

static KN_COLD JSValue throw_coroutine_state(JSContext *ctx) {
    return JS_ThrowTypeError(ctx, "the coroutine is in the wrong state");
}

bool kn_suspend_coroutine(JSContext *ctx, JSValue coroutine, uint32_t state) {
    if (!kn_is_kind(ctx, coroutine, KN_COROUTINE) ||
        KN_CELL(KnCoroutine, coroutine)->callee != kn_frame(ctx, ctx->frame)[KN_FRAME_CALLEE]) {
        throw_coroutine_state(ctx);
        return false;
    }
    save_frame(ctx, KN_CELL(KnCoroutine, coroutine), state);
    return true;
}

JSValue kn_resume_coroutine(JSContext *ctx, JSValue reference, JSValue value, uint32_t state,
                            uint32_t link) {
    if (!kn_is_kind(ctx, reference, KN_COROUTINE) ||
        KN_CELL(KnCoroutine, reference)->state < KN_STARTING)
        return throw_coroutine_state(ctx);
    uint32_t count = kn_count(ctx, reference);
    uint32_t distance = KN_FRAME_HEADER_BYTES + count * sizeof(JSValue);
    if (KN_UNLIKELY(distance > ctx->frame - ctx->stack_limit)) {
        KN_KEEP(&reference, &value);
        if (!kn_grow_stack(ctx, ctx->frame, distance)) {
            KN_CELL(KnCoroutine, reference)->state = KN_THROWING;
            return JS_EXCEPTION;
        }
    }
    KnCoroutine *coroutine = KN_CELL(KnCoroutine, reference);
    JSValue *frame = kn_frame(ctx, ctx->frame -= distance);
    frame[KN_FRAME_LINK] = distance | link;
    frame[KN_FRAME_RETURN_PC] = ctx->pc;
    frame[KN_FRAME_CALLEE] = coroutine->callee;
    kn_copy_values(frame, coroutine->registers, count);
    ctx->pc = coroutine->pc;
    if (state == KN_THROWING)
        ctx->exception = value;
    else if (coroutine->state != KN_STARTING)
        frame[((const uint8_t *)kn_pointer(ctx, ctx->pc))[-1] / 4] = value;
    coroutine->state = state;
    return state == KN_THROWING ? JS_EXCEPTION : KN_ENTERED;
}
