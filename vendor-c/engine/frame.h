/* The JavaScript stack. It grows down from ctx->stack_base and never moves.
 *
 * A frame's address is that of its register 0, and its header lies just below. A frame reaches up
 * to its caller's header. A staged frame is a call that has not become bytecode's: `this` and the
 * arguments, which is also what a native sees. */
#ifndef KN_FRAME_H
#define KN_FRAME_H

#include "native.h"

enum {
    KN_FRAME_CALLEE = -1,
    /* The end of the caller's instruction. */
    KN_FRAME_RETURN_PC = -2,
    /* The distance to the caller's frame in bytes, and the bits below. */
    KN_FRAME_LINK = -3,
};

#define KN_LINK_DISTANCE 0x00ffffffu
#define KN_LINK_MODE_SHIFT 24
/* A result that is no object is replaced by register 0. */
#define KN_LINK_CONSTRUCT 0x88000000u
#define KN_LINK_STAGED 0x10000000u
/* A staged frame that is running a generator, and must hear of an exception. */
#define KN_LINK_DRIVER 0x20000000u
/* Set with any mode but KN_RETURN_STORE, so that an ordinary return tests only the sign. */
#define KN_LINK_UNUSUAL 0x80000000u

/* What the caller's instruction does with a result. Its last byte is the register or the offset. */
typedef enum {
    KN_RETURN_STORE,
    KN_RETURN_DISCARD,
    KN_RETURN_JUMP_IF_TRUE,
    KN_RETURN_FLOAT,
    KN_RETURN_WORD,
    /* The caller is C. */
    KN_RETURN_EXIT,
    /* The caller is a generator's driver. */
    KN_RETURN_GENERATOR,
} KnReturnMode;

/* A native's argv always has this many entries. */
#define KN_NATIVE_ARGUMENTS 4
#define KN_MAX_ARGUMENTS 0xffff

/* kn_invoke has made the innermost frame a bytecode function's. */
#define KN_ENTERED JS_SUSPENDED

/* Values of ctx->exception that are no error yet. The first two become one where they are caught,
 * because memory is free again by then. */
#define KN_OUT_OF_MEMORY ((JSValue)35)
#define KN_STACK_OVERFLOW ((JSValue)39)
#define KN_INTERRUPTED ((JSValue)43)
/* A native needs an argument converted: ctx->pending says which and how. */
#define KN_RETRY ((JSValue)47)
/* Compiled code has left the innermost frame for the interpreter to go on with. */
#define KN_INTERPRET ((JSValue)51)
/* The same, once every compiled function that waits on the C stack has returned. */
#define KN_LEAVE_C ((JSValue)55)

/* The fixed fields before a function's code, which have no alignment. */
typedef struct {
    uint8_t flags, parameters, length, instance_slots, raw_start, raw_count;
    uint8_t captures[2], registers[2], code_size[3];
} KnFunctionHeader;

KN_INLINE uint32_t kn_read16(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8;
}
KN_INLINE uint32_t kn_read24(const uint8_t *bytes) {
    return kn_read16(bytes) | (uint32_t)bytes[2] << 16;
}
KN_INLINE int32_t kn_read_signed24(const uint8_t *bytes) {
    return (int32_t)kn_read16(bytes) + (int8_t)bytes[2] * 65536;
}
KN_INLINE uint32_t kn_read32(const uint8_t *bytes) {
    return kn_read24(bytes) | (uint32_t)bytes[3] << 24;
}

KN_INLINE const KnCode *kn_code_of(const JSContext *ctx, JSValue closure) {
    return KN_CELL(KnCode, KN_CELL(KnClosure, closure)->code);
}
KN_INLINE const KnFunctionHeader *kn_function_header(const JSContext *ctx, const KnCode *code) {
    return (const KnFunctionHeader *)kn_pointer(ctx, code->entry) - 1;
}
KN_INLINE const JSCFunctionDef *kn_native_def(const JSContext *ctx, JSValue native) {
    return &ctx->rom->natives[KN_CELL(KnNative, native)->index >> 1];
}

KN_INLINE JSValue *kn_frame(const JSContext *ctx, KnAddress frame) {
    return kn_heap_pointer(ctx, frame);
}
KN_INLINE KnAddress kn_caller_frame(const JSContext *ctx, KnAddress frame) {
    return frame + (kn_frame(ctx, frame)[KN_FRAME_LINK] & KN_LINK_DISTANCE);
}
KN_INLINE KnReturnMode kn_link_mode(uint32_t link) {
    return (KnReturnMode)(link >> KN_LINK_MODE_SHIFT & 7);
}
KN_INLINE uint32_t kn_mode_link(KnReturnMode mode) {
    return mode == KN_RETURN_STORE ? 0 : KN_LINK_UNUSUAL | (uint32_t)mode << KN_LINK_MODE_SHIFT;
}

/* ---- heap.c ---- */

/* Lets a frame start `bytes` below `base`, which is at or above ctx->frame. It may collect, and
 * holds until the next allocation. Returns false after throwing. */
bool kn_grow_stack(JSContext *ctx, KnAddress base, uint32_t bytes);
KN_INLINE bool kn_ensure_stack(JSContext *ctx, KnAddress base, uint32_t bytes) {
    return KN_LIKELY(bytes <= base - ctx->stack_limit) || kn_grow_stack(ctx, base, bytes);
}

/* ---- call.c ---- */

/* Pushes a staged frame of undefined values, and returns it, or NULL after throwing. It may
 * collect, so the caller reads the callee and the arguments afterwards. */
JSValue *kn_stage(JSContext *ctx, uint32_t argc, KnReturnMode mode);
/* Runs the staged innermost frame. Returns KN_ENTERED, JS_EXCEPTION or the frame's result; in each
 * case ctx->frame is the frame, which may have moved. */
JSValue kn_invoke(JSContext *ctx, uint32_t argc, JSValue new_target);
/* kn_invoke for ctx->pending, in a new frame. */
JSValue kn_invoke_pending(JSContext *ctx, KnReturnMode mode);
/* kn_invoke in a new frame, for the innermost frame's instruction, which lists the arguments. */
JSValue kn_invoke_listed(JSContext *ctx, JSValue function, JSValue receiver, JSValue new_target,
                         const uint8_t *list, uint32_t argc);
/* kn_invoke after the innermost frame's function gave `outcome`, which may be a request. */
JSValue kn_continue_call(JSContext *ctx, JSValue outcome, uint32_t argc);
/* The object that `new` gives a base constructor, or KN_HOLE if finding its prototype needs a
 * call. */
JSValue kn_new_receiver(JSContext *ctx, JSValue constructor, JSValue new_target);

/* The same from the cache alone, with no collection; 0 if that cannot be done. */
JSValue kn_take_receiver(JSContext *ctx, JSValue new_target, uint32_t slots);
/* The shape that it would give an instance of this prototype, or 0. */
JSValue kn_cached_instance_shape(const JSContext *ctx, JSValue prototype, uint32_t slots);

/* ---- coroutine.c ---- */

/* Makes the innermost frame a coroutine, and then its generator or a call of startAsync. Returns as
 * kn_invoke does. */
JSValue kn_start_coroutine(JSContext *ctx, uint32_t destination);
/* Returns false after throwing. */
bool kn_suspend_coroutine(JSContext *ctx, JSValue coroutine, uint32_t state);
/* Pushes the coroutine's frame, with `link` from kn_mode_link. Returns KN_ENTERED, or JS_EXCEPTION
 * if it is to throw, there or in the caller. */
JSValue kn_resume_coroutine(JSContext *ctx, JSValue coroutine, JSValue value, uint32_t state,
                            uint32_t link);

/* ---- generator.c ---- */

/* A generator or an async generator. `coroutine` is a root. */
JSValue kn_new_generator(JSContext *ctx, const JSValue *coroutine, int class_id);
/* A generator with the original methods for iterating it. */
bool kn_is_plain_generator(JSContext *ctx, JSValue value);
/* A loop's step, in a new frame. `generator` is a root. Returns as kn_invoke does. */
JSValue kn_generator_step(JSContext *ctx, const JSValue *generator);
/* The frame above a driver has given a value. Returns as kn_invoke does. */
JSValue kn_generator_stopped(JSContext *ctx, JSValue value);
/* An exception has reached a driver, which may push a frame to take it. */
void kn_generator_threw(JSContext *ctx);

/* ---- unwind.c, run.c, interpreter.c ---- */

/* Pops frames until one handles ctx->exception, or, returning false, one returns to C. */
bool kn_unwind(JSContext *ctx);
/* Refills ctx->budget. Returns undefined, JS_SUSPENDED or JS_EXCEPTION. */
JSValue kn_poll(JSContext *ctx);
/* Runs until a frame returns to C, going on from what kn_invoke gave. */
JSValue kn_interpret(JSContext *ctx, JSValue outcome);
/* For the public API: runs ctx->pending, under C, if `outcome` is KN_TAIL_CALL. */
JSValue kn_complete(JSContext *ctx, JSValue outcome);

/* Runs before each instruction of a profiled context, with ctx->pc at its start (profile.c). */
void kn_profile_instruction(JSContext *ctx);

/* ---- error.c, trace.c ---- */

/* kn_throw_about with the message as a string. */
JSValue kn_throw_described(JSContext *ctx, int class_id, JSValue message, JSValue subject,
                           bool quoted);
/* For a staged call. Names the property or global that the callee came from, if that is certain. */
JSValue kn_throw_uncallable(JSContext *ctx, JSValue callee);
/* Throws KN_OUT_OF_MEMORY, KN_STACK_OVERFLOW or KN_INTERRUPTED, without allocating. */
JSValue kn_throw_fault(JSContext *ctx, JSValue fault);
/* Stores the positions of the innermost frames outside ROM, and returns how many. */
uint32_t kn_record_trace(const JSContext *ctx, KnAddress *positions, uint32_t capacity,
                         bool skip_constructors);
JSValue kn_new_trace(JSContext *ctx, const KnAddress *positions, uint32_t count);
void kn_write_trace(JSContext *ctx, const KnAddress *positions, uint32_t count, JSWriteFunc *write,
                    void *opaque);
#define KN_TRACE_DEPTH 10

#endif
