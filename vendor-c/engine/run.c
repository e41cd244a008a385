/* Runs JavaScript for C: calls, budgets and interruption.
 *
 * A run starts with a boundary frame, made of what JS_PushArg pushed. Its callee slot says how many
 * pushed bytes lay above the call's own, and the function is called above it with KN_RETURN_EXIT.
 */
#include "image.h"
#include "machine_code.h"

/* How many ticks pass between calls of the interrupt handler. */
#define POLL_INTERVAL 10000
/* Each nested run has the interpreter and a native on the C stack. */
#define MAX_RUN_DEPTH (KN_SEGMENTED ? 200 : 16)
#define UNLIMITED (-1)

static void refill_budget(JSContext *ctx) {
    uint32_t ticks = POLL_INTERVAL;
    if (ctx->budgeted && ctx->run_depth == 1) {
        ticks = ctx->budget_reserve < ticks ? ctx->budget_reserve : ticks;
        ctx->budget_reserve -= ticks;
    }
    ctx->budget = (int32_t)ticks - 1;
}

JSValue kn_poll(JSContext *ctx) {
    if (ctx->interrupt && ctx->interrupt(ctx, ctx->opaque))
        return kn_throw_fault(ctx, KN_INTERRUPTED);
    if (ctx->budgeted) {
        /* Under a native there is no stopping, but the time still counts. */
        uint32_t overdrawn =
            (uint32_t)(-1 - ctx->budget) + (ctx->run_depth > 1 ? POLL_INTERVAL : 0);
        ctx->budget_reserve -= overdrawn < ctx->budget_reserve ? overdrawn : ctx->budget_reserve;
        if (ctx->budget_reserve == 0 && ctx->run_depth == 1)
            return JS_SUSPENDED;
    }
    refill_budget(ctx);
    return JS_UNDEFINED;
}

int JS_StackCheck(JSContext *ctx, uint32_t len) {
    if (len > KN_MAX_ARGUMENTS + 2) {
        JS_ThrowRangeError(ctx, "a call can have at most %d arguments", KN_MAX_ARGUMENTS);
        return -1;
    }
    uint32_t bytes = KN_FRAME_HEADER_BYTES + len * sizeof(JSValue);
    if (!kn_ensure_stack(ctx, ctx->frame, ctx->pushed + bytes))
        return -1;
    ctx->promised = bytes > ctx->promised ? bytes : ctx->promised;
    return 0;
}

void JS_PushArg(JSContext *ctx, JSValue val) {
    /* A call between JS_StackCheck and here has used up the promise. */
    if (ctx->promised < KN_FRAME_HEADER_BYTES + sizeof(JSValue)) {
        KN_KEEP(&val);
        if (JS_StackCheck(ctx, 1) < 0) {
            ctx->unpushed++;
            return;
        }
    }
    ctx->pushed += sizeof(JSValue);
    ctx->promised -= sizeof(JSValue);
    *kn_frame(ctx, ctx->frame - KN_FRAME_HEADER_BYTES - ctx->pushed) = val;
}

static void push_boundary(JSContext *ctx, uint32_t own_bytes) {
    uint32_t distance = KN_FRAME_HEADER_BYTES + ctx->pushed;
    JSValue *boundary = kn_frame(ctx, ctx->frame -= distance);
    boundary[KN_FRAME_LINK] = distance | KN_LINK_STAGED;
    boundary[KN_FRAME_RETURN_PC] = ctx->pc;
    boundary[KN_FRAME_CALLEE] = ctx->pushed - own_bytes;
    ctx->pushed = ctx->promised = 0;
}

static void pop_boundary(JSContext *ctx) {
    const JSValue *boundary = kn_frame(ctx, ctx->frame);
    ctx->pushed = boundary[KN_FRAME_CALLEE];
    ctx->promised = 0;
    ctx->pc = boundary[KN_FRAME_RETURN_PC];
    ctx->frame = kn_caller_frame(ctx, ctx->frame);
}

/* Goes on from what kn_invoke gave, above the boundary frame at `boundary`. */
static JSValue run_to_boundary(JSContext *ctx, JSValue outcome, KnAddress boundary) {
    if (ctx->run_depth == 1)
        ctx->c_stack_limit = kn_c_stack() - KN_COMPILED_C_STACK;
    while (ctx->frame != boundary) {
        outcome = kn_interpret(ctx, outcome);
        if (!JS_IsException(outcome) || ctx->exception != KN_LEAVE_C)
            break;
        ctx->exception = JS_UNDEFINED;
        outcome = KN_ENTERED;
    }
    if (--ctx->run_depth == 0)
        ctx->budgeted = false;
    if (outcome == JS_SUSPENDED)
        ctx->suspended = true;
    else
        pop_boundary(ctx);
    return outcome;
}

static bool begin_run(JSContext *ctx, int64_t budget) {
    ctx->run_depth++;
    if (budget != UNLIMITED && (ctx->run_depth > 1 || ctx->suspended)) {
        JS_ThrowInternalError(ctx, "a budgeted run cannot start inside another run");
        return false;
    }
    if (ctx->run_depth > MAX_RUN_DEPTH) {
        kn_throw_fault(ctx, KN_STACK_OVERFLOW);
        return false;
    }
    if (ctx->run_depth == 1) {
        ctx->budgeted = budget != UNLIMITED;
        ctx->budget_reserve = budget > 0 ? (uint32_t)budget : 1;
        refill_budget(ctx);
    }
    return true;
}

static JSValue call_pushed(JSContext *ctx, int call_flags, int64_t budget) {
    uint32_t argc = (uint32_t)call_flags & KN_MAX_ARGUMENTS;
    if (ctx->unpushed > 0) {
        uint32_t own_bytes = (argc + 2 - ctx->unpushed) * sizeof(JSValue);
        ctx->pushed -= own_bytes < ctx->pushed ? own_bytes : ctx->pushed;
        ctx->unpushed = 0;
        return JS_ThrowOutOfMemory(ctx);
    }
    push_boundary(ctx, (argc + 2) * sizeof(JSValue));
    KnAddress boundary = ctx->frame;
    JSValue outcome = JS_EXCEPTION;
    JSValue *frame = begin_run(ctx, budget) ? kn_stage(ctx, argc, KN_RETURN_EXIT) : NULL;
    if (frame) {
        const JSValue *pushed = kn_frame(ctx, boundary);
        frame[0] = pushed[0];
        frame[KN_FRAME_CALLEE] = pushed[1];
        kn_copy_values(frame + 1, pushed + 2, argc);
        /* Undefined as new.target would mean a plain call. */
        JSValue new_target = pushed[1] == JS_UNDEFINED ? JS_NULL : pushed[1];
        outcome = kn_invoke(ctx, argc, call_flags & FRAME_CF_CTOR ? new_target : JS_UNDEFINED);
    }
    return run_to_boundary(ctx, outcome, boundary);
}

JSValue JS_Call(JSContext *ctx, int call_flags) {
    return call_pushed(ctx, call_flags, UNLIMITED);
}

JSValue JS_CallBudget(JSContext *ctx, int call_flags, uint32_t budget) {
    return call_pushed(ctx, call_flags, budget);
}

static JSValue call_pending(JSContext *ctx, int64_t budget) {
    ctx->pending_kept = true;
    bool has_room = JS_StackCheck(ctx, 0) == 0;
    ctx->pending_kept = false;
    if (!has_room)
        return JS_EXCEPTION;
    push_boundary(ctx, 0);
    KnAddress boundary = ctx->frame;
    JSValue outcome =
        begin_run(ctx, budget) ? kn_invoke_pending(ctx, KN_RETURN_EXIT) : JS_EXCEPTION;
    return run_to_boundary(ctx, outcome, boundary);
}

JSValue kn_complete(JSContext *ctx, JSValue outcome) {
    return outcome == KN_TAIL_CALL ? call_pending(ctx, UNLIMITED) : outcome;
}

/* An image's statics belong to its one run. The last of them says that it has begun. */
static JSValue run_main(JSContext *ctx, JSValue main, int64_t budget) {
    if (JS_IsException(main))
        return main;
    const KnLink *link = kn_class_of(ctx, main) == JS_CLASS_CLOSURE
                             ? kn_link_at(ctx, kn_code_of(ctx, main)->entry)
                             : NULL;
    if (!link)
        return JS_ThrowTypeError(ctx, "JS_Run takes what JS_LoadImage returns");
    if (link->static_count > 0) {
        JSValue *started = kn_statics(ctx) + link->first_static + link->static_count - 1;
        if (*started == JS_TRUE)
            return JS_ThrowTypeError(ctx, "this image has already run; load it again");
        *started = JS_TRUE;
    }
    if (!KN_SNAPSHOTS || !link->snapshot)
        kn_tail_call(ctx, main, KN_ROM(globalThis), 0);
    else if (JS_IsException(kn_frozen_start(ctx, link)))
        return JS_EXCEPTION;
    return call_pending(ctx, budget);
}

JSValue JS_Run(JSContext *ctx, JSValue val) {
    return run_main(ctx, val, UNLIMITED);
}

JSValue JS_RunBudget(JSContext *ctx, JSValue val, uint32_t budget) {
    return run_main(ctx, val, budget);
}

JSValue JS_RunJobs(JSContext *ctx) {
    return kn_complete(ctx, kn_tail_call(ctx, KN_ROM(runJobs), JS_UNDEFINED, 0));
}

JSValue JS_RunJobsBudget(JSContext *ctx, uint32_t budget) {
    kn_tail_call(ctx, KN_ROM(runJobs), JS_UNDEFINED, 0);
    return call_pending(ctx, budget);
}

JSValue JS_Resume(JSContext *ctx, uint32_t budget) {
    if (!ctx->suspended || ctx->run_depth > 0 || ctx->pushed > 0)
        return JS_ThrowInternalError(ctx, "there is no suspended run to resume here");
    ctx->suspended = false;
    ctx->promised = 0;
    begin_run(ctx, budget);
    /* The tick at which it stopped is counted again on entry. */
    ctx->budget++;
    return run_to_boundary(ctx, KN_ENTERED, 0);
}

void JS_Abandon(JSContext *ctx) {
    if (!ctx->suspended || ctx->run_depth > 0)
        return;
    ctx->suspended = false;
    ctx->exception = KN_INTERRUPTED;
    kn_unwind(ctx);
    ctx->exception = JS_UNDEFINED;
    pop_boundary(ctx);
}
