/* Attaches compiled code, and passes control between it and everything else.
 *
 * Where compiled code calls bytecode, an interpreter runs above it on the C stack until the callee
 * returns. If the run is suspended meanwhile, or the C stack is full, all such callers return with
 * KN_LEAVE_C, and their frames go on as bytecode. */
#include "compiled_support.h"

static uint64_t fnv1a(const uint8_t *bytes, uint32_t size) {
    uint64_t hash = 0xcbf29ce484222325u;
    for (const uint8_t *end = bytes + size; bytes != end; bytes++)
        hash = (hash ^ *bytes) * 0x100000001b3u;
    return hash;
}

bool kn_attach_compiled(JSContext *ctx, const KnCompiled *compiled, uint32_t block) {
    /* A snapshot's strings have a link of their own, after the image's. */
    const KnLink *link = kn_newest_link(ctx);
    KnAddress address = ctx->images;
    for (; link && link->previous; link = kn_previous_link(ctx, link))
        address = link->previous;
    if (!link || link->first_static != KN_LIBRARY_STATICS ||
        link->image_end - link->image != compiled->image_size ||
        fnv1a(kn_pointer(ctx, link->image), compiled->image_size) != compiled->image_hash)
        return false;
    JSValue *words = kn_statics(ctx) + link->first_static + block;
    words[0] = address + offsetof(KnLink, constants);
    words[1] = kn_link_functions(link)->code;
    ctx->compiled = compiled;
    ctx->compiled_image = link->image;
    compiled->forget(ctx);
    return true;
}

/* ---- Leaving ---- */

static JSValue leave_with(JSContext *ctx, JSValue reason) {
    ctx->exception = reason;
    return JS_EXCEPTION;
}

JSValue kn_hand_over(JSContext *ctx, JSValue *fp, uint32_t pc) {
    kn_stop_at(ctx, fp, pc);
    return leave_with(ctx, KN_INTERPRET);
}

JSValue kn_pause(JSContext *ctx, JSValue *fp, uint32_t pc) {
    kn_stop_at(ctx, fp, pc);
    return leave_with(ctx, ctx->budget < 0 ? KN_INTERPRET : KN_LEAVE_C);
}

bool kn_box_into(JSContext *ctx, JSValue *fp, uint32_t pc, uint32_t index, double number) {
    kn_stop_at(ctx, fp, pc);
    JSValue boxed = kn_new_number(ctx, number);
    if (!JS_IsException(boxed))
        fp[index] = boxed;
    return !JS_IsException(boxed);
}

/* ---- Running a callee ---- */

#define LINK_MODE_BITS (7u << KN_LINK_MODE_SHIFT)

static JSValue *frame_above(const JSContext *ctx, const JSValue *caller) {
    KnAddress frame = ctx->frame;
    while (kn_caller_frame(ctx, frame) != kn_heap_address(ctx, caller))
        frame = kn_caller_frame(ctx, frame);
    return kn_frame(ctx, frame);
}

KN_INLINE JSValue constructed(const JSContext *ctx, const JSValue *frame, JSValue result) {
    bool constructs = (frame[KN_FRAME_LINK] & KN_LINK_CONSTRUCT) == KN_LINK_CONSTRUCT;
    return constructs && !kn_is_object(ctx, result) ? frame[0] : result;
}

static JSValue interpret_callee(JSContext *ctx, JSValue *fp) {
    if (KN_UNLIKELY(kn_c_stack_is_full(ctx)))
        return leave_with(ctx, KN_LEAVE_C);
    JSValue *link = frame_above(ctx, fp) + KN_FRAME_LINK;
    KnReturnMode mode = kn_link_mode(*link);
    *link = (*link & ~LINK_MODE_BITS) | kn_mode_link(KN_RETURN_EXIT);
    JSValue result = kn_interpret(ctx, KN_ENTERED);
    if (KN_LIKELY(result != JS_SUSPENDED &&
                  !(JS_IsException(result) && ctx->exception == KN_LEAVE_C)))
        return result;
    /* The frame may have moved. KN_LINK_UNUSUAL may stay with any mode. */
    link = frame_above(ctx, fp) + KN_FRAME_LINK;
    *link = (*link & ~LINK_MODE_BITS) | kn_mode_link(mode);
    return leave_with(ctx, KN_LEAVE_C);
}

JSValue kn_finish_call(JSContext *ctx, JSValue *fp) {
    if (ctx->exception != KN_INTERPRET)
        return JS_EXCEPTION;
    ctx->exception = JS_UNDEFINED;
    return interpret_callee(ctx, fp);
}

/* Goes on from what kn_invoke gave. */
static JSValue run_callee(JSContext *ctx, JSValue *fp, JSValue outcome) {
    JSValue *frame = kn_frame(ctx, ctx->frame);
    if (outcome == KN_ENTERED) {
        const uint8_t *instruction = kn_pointer(ctx, ctx->pc);
        if (*instruction != KN_OP_COMPILED || !kn_is_compiled(ctx, ctx->pc) ||
            kn_caller_frame(ctx, ctx->frame) != kn_heap_address(ctx, fp) || --ctx->budget < 0 ||
            kn_c_stack_is_full(ctx))
            return interpret_callee(ctx, fp);
        outcome = kn_enter_compiled(ctx, frame, instruction);
        if (JS_IsException(outcome))
            return kn_finish_call(ctx, fp);
    }
    return JS_IsException(outcome) ? outcome : constructed(ctx, frame, outcome);
}

JSValue kn_settle(JSContext *ctx, JSValue *fp, JSValue result, KnReturnMode mode) {
    return result == KN_TAIL_CALL ? run_callee(ctx, fp, kn_invoke_pending(ctx, mode)) : result;
}

/* ---- Calls ---- */

/* The error for a value that is no function names it, if it finds it in the caller's register. */
static KN_COLD void show_callee(JSContext *ctx, JSValue *fp, JSValue function) {
    const uint8_t *call = kn_pointer(ctx, kn_code_of(ctx, fp[KN_FRAME_CALLEE])->entry), *next;
    int32_t jump;
    while ((next = kn_step_instruction(call, &jump)) != kn_pointer(ctx, ctx->pc))
        call = next;
    if (*call >= KN_OP_CALL0 && *call <= KN_OP_CALL_METHOD && !kn_is_callable(ctx, function))
        fp[call[1] / 4] = function;
}

static KN_NOINLINE JSValue call_generally(JSContext *ctx, JSValue *fp, uint32_t pc_and_count,
                                          JSValue function, JSValue receiver, JSValue first,
                                          JSValue second, JSValue third) {
    kn_stop_at(ctx, fp, pc_and_count >> 2);
    if (KN_LIKELY(kn_class_of(ctx, function) == JS_CLASS_CLOSURE)) {
        const KnCode *code = kn_code_of(ctx, function);
        if (KN_LIKELY(code->entry_bytes <= ctx->frame - ctx->stack_limit)) {
            kn_pass(kn_push_frame(fp, function, code->entry_bytes, ctx->pc, 0), receiver, first,
                    second, third);
            ctx->frame -= code->entry_bytes;
            ctx->pc = code->entry;
            return run_callee(ctx, fp, KN_ENTERED);
        }
    } else if (KN_UNLIKELY(!kn_is_callable(ctx, function))) {
        show_callee(ctx, fp, function);
    }
    ctx->pending.function = function;
    ctx->pending.receiver = receiver;
    ctx->pending.arguments[0] = first;
    ctx->pending.arguments[1] = second;
    ctx->pending.arguments[2] = third;
    ctx->pending.count = pc_and_count & 3;
    return run_callee(ctx, fp, kn_invoke_pending(ctx, KN_RETURN_STORE));
}

/* The innermost frame's native has given a request, or has entered a function. */
static KN_NOINLINE JSValue continue_native(JSContext *ctx, JSValue *fp, uint32_t pc_and_count,
                                           JSValue outcome) {
    const KnPendingCall *call = &ctx->pending;
    uint32_t count = (uint32_t)call->count;
    if (outcome == KN_TAIL_CALL && count <= 3 &&
        kn_class_of(ctx, call->function) == JS_CLASS_CLOSURE)
        return call_generally(ctx, fp, (pc_and_count & ~3u) | count, call->function, call->receiver,
                              count > 0 ? call->arguments[0] : JS_UNDEFINED,
                              count > 1 ? call->arguments[1] : JS_UNDEFINED,
                              count > 2 ? call->arguments[2] : JS_UNDEFINED);
    if (outcome != KN_ENTERED)
        outcome = kn_continue_call(ctx, outcome, pc_and_count & 3);
    return run_callee(ctx, fp, outcome);
}

JSValue kn_call_any(JSContext *ctx, JSValue *fp, uint32_t pc_and_count, JSValue function,
                    JSValue receiver, JSValue first, JSValue second, JSValue third) {
    if (kn_class_of(ctx, function) != JS_CLASS_C_FUNCTION ||
        KN_UNLIKELY(!kn_is_simple_native(kn_native_def(ctx, function)) ||
                    KN_NATIVE_FRAME_BYTES > kn_heap_address(ctx, fp) - ctx->stack_limit))
        return call_generally(ctx, fp, pc_and_count, function, receiver, first, second, third);
    const JSCFunctionDef *def = kn_native_def(ctx, function);
    JSValue *frame = kn_open_frame(fp, function, KN_NATIVE_FRAME_BYTES,
                                   ctx->compiled_image + (pc_and_count >> 2), KN_LINK_STAGED);
    kn_pass(frame, receiver, first, second, third);
    ctx->budget--;
    JSValue result = kn_run_native(ctx, def, frame, pc_and_count & 3);
    return KN_LIKELY(!KN_IS_UNUSUAL(result)) ? result
                                             : continue_native(ctx, fp, pc_and_count, result);
}

static const uint8_t *listed_registers(const JSContext *ctx, uint32_t count) {
    return (const uint8_t *)kn_pointer(ctx, ctx->pc) - 1 - count;
}

JSValue kn_call_listed(JSContext *ctx, JSValue *fp, uint32_t pc, uint32_t count, JSValue function,
                       JSValue receiver) {
    kn_stop_at(ctx, fp, pc);
    if (KN_UNLIKELY(!kn_is_callable(ctx, function)))
        show_callee(ctx, fp, function);
    return run_callee(ctx, fp,
                      kn_invoke_listed(ctx, function, receiver, JS_UNDEFINED,
                                       listed_registers(ctx, count), count));
}

static void fill_new_site(JSContext *ctx, JSValue function, JSValue new_target, KnNewSite *site) {
    JSValue target_shape = kn_header(ctx, new_target);
    const KnCacheEntry *entry = kn_cache_find(ctx, target_shape, KN_ATOM(prototype), KN_CACHE_READ);
    if (!entry || entry->place != -(int32_t)offsetof(KnInstance, slot))
        return;
    uint32_t offset = entry->extra;
    JSValue prototype = *kn_cached_slot(ctx, entry, kn_cell(ctx, new_target));
    JSValue shape = kn_is_object(ctx, prototype)
                        ? kn_cached_instance_shape(
                              ctx, prototype,
                              kn_function_header(ctx, kn_code_of(ctx, function))->instance_slots)
                        : 0;
    if (shape != 0 && kn_site_may_hold(ctx, KN_SITE_EMPTY, target_shape, KN_ATOM(prototype)))
        *site = (KnNewSite){target_shape, offset, prototype, shape};
}

JSValue kn_construct_listed(JSContext *ctx, JSValue *fp, uint32_t pc, uint32_t count,
                            JSValue function, JSValue new_target, KnNewSite *site) {
    kn_stop_at(ctx, fp, pc);
    if (!kn_is_object(ctx, new_target))
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a constructor", new_target);
    if (kn_class_of(ctx, function) == JS_CLASS_CLOSURE)
        fill_new_site(ctx, function, new_target, site);
    return run_callee(ctx, fp,
                      kn_invoke_listed(ctx, function, JS_UNDEFINED, new_target,
                                       listed_registers(ctx, count), count));
}

JSValue kn_instance_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue function, JSValue code,
                         KnNewSite *site) {
    if (kn_class_of(ctx, function) != JS_CLASS_CLOSURE ||
        KN_CELL(KnClosure, function)->code != code)
        return JS_UNDEFINED;
    kn_stop_at(ctx, fp, pc);
    fill_new_site(ctx, function, function, site);
    JSValue instance = kn_new_receiver(ctx, function, function);
    return instance == KN_HOLE ? JS_UNDEFINED : instance;
}

bool kn_recognise(JSContext *ctx, JSValue function, JSValue *known, void (*native)(void),
                  int magic) {
    if (kn_class_of(ctx, function) != JS_CLASS_C_FUNCTION || !kn_in_rom(ctx, function))
        return false;
    const JSCFunctionDef *def = kn_native_def(ctx, function);
    if ((void (*)(void))def->func.generic != native || def->magic != magic)
        return false;
    *known = function;
    return true;
}

JSValue kn_step_slowly(JSContext *ctx, JSValue *fp, uint32_t pc, uint32_t iterator,
                       uint32_t cursor) {
    kn_stop_at(ctx, fp, pc);
    if (kn_class_of(ctx, fp[iterator]) == JS_CLASS_GENERATOR)
        return run_callee(ctx, fp, kn_generator_step(ctx, &fp[iterator]));
    return kn_settle(ctx, fp, kn_iteration_next(ctx, fp[iterator], &fp[cursor]), KN_RETURN_STORE);
}
