/* The interpreter: one function, whose instructions are in instructions/.
 *
 * Each instruction has a quick path that neither calls nor allocates beyond what there is room for.
 * Anything else first moves `pc` to the end of the instruction and saves the state, so that the
 * collector, a stack trace or a call in the instruction's place all see a finished instruction. */
#include "image.h"
#include "machine_code.h"
#include "quick.h"

#if defined(__GNUC__) && !defined(__clang__)
/* The defaults would merge the instructions' final jumps, hoist loads and copies into all of them,
 * and scatter an instruction's blocks beyond the reach of a conditional branch. */
#pragma GCC optimize("no-gcse", "no-tree-pre", "no-code-hoisting", "no-crossjumping",              \
                     "no-tree-loop-distribute-patterns", "no-tree-slp-vectorize",                  \
                     "reorder-blocks-algorithm=simple")
#endif

/* Operands, by their byte offset in the instruction. */
#define REGISTER_AT(offset) (*(JSValue *)((char *)fp + (offset)))
#define REG(n) REGISTER_AT(pc[n])
#define CONSTANT(n) (constants[pc[n]])
#define WIDE_CONSTANT(n) (constants[kn_read_signed24(pc + (n))])
#define STATIC(constant)                                                                           \
    (*(JSValue *)((char *)ctx + (KN_STATICS_OFFSET - KN_STATIC_BIAS) + (constant)))
#define CAPTURES() (KN_CELL(KnClosure, fp[KN_FRAME_CALLEE])->captures)

#define INSTRUCTION(name) op_##name:
#define NEXT(size)                                                                                 \
    do {                                                                                           \
        pc += (size);                                                                              \
        __asm__("" : "+r"(pc));                                                                    \
        goto *instructions[*pc];                                                                   \
    } while (0)
/* Stores in the destination, which is the last operand. */
#define GIVE(size, value)                                                                          \
    do {                                                                                           \
        JSValue given = (value);                                                                   \
        REG((size)-1) = given;                                                                     \
        NEXT(size);                                                                                \
    } while (0)
#define TICK()                                                                                     \
    if (KN_UNLIKELY(--budget < 0))                                                                 \
    goto poll
#define JUMP(size)                                                                                 \
    do {                                                                                           \
        pc += (int8_t)pc[(size)-1] + (size);                                                       \
        TICK();                                                                                    \
        NEXT(0);                                                                                   \
    } while (0)
#define BRANCH(size, condition)                                                                    \
    do {                                                                                           \
        if (condition)                                                                             \
            JUMP(size);                                                                            \
        NEXT(size);                                                                                \
    } while (0)

#if KN_SEGMENTED
#define PC_ADDRESS() ((KnAddress)((uintptr_t)pc - code_bias))
#define GO_TO(address)                                                                             \
    (code_bias = ctx->segments[(address) >> KN_SEGMENT_SHIFT],                                     \
     pc = (const uint8_t *)(code_bias + (address)))
#else
#define PC_ADDRESS() ((KnAddress)(uintptr_t)pc)
#define GO_TO(address) (pc = kn_pointer(ctx, address))
#endif

#define SAVE_STATE()                                                                               \
    (ctx->frame = kn_heap_address(ctx, fp), ctx->pc = PC_ADDRESS(), ctx->budget = budget)
#define LOAD_CONSTANTS()                                                                           \
    (constants = kn_pointer(ctx, kn_code_of(ctx, fp[KN_FRAME_CALLEE])->constants))
#define STACK_ROOM() (kn_heap_address(ctx, fp) - ctx->stack_limit)

/* Ends an instruction, whose operands have been read, with what a C function gives. */
#define FINISH(size, label, call)                                                                  \
    do {                                                                                           \
        pc += (size);                                                                              \
        SAVE_STATE();                                                                              \
        result = (call);                                                                           \
        goto label;                                                                                \
    } while (0)
#define FINISH_STORE(size, call) FINISH(size, store_result, call)
#define FINISH_DISCARD(size, call) FINISH(size, discard_result, call)

/* Makes sure that kn_take(bytes) may follow. Operands must be read afterwards. */
#define RESERVE(size, bytes)                                                                       \
    if (KN_UNLIKELY(!kn_has_room(ctx, bytes))) {                                                   \
        SAVE_STATE();                                                                              \
        ctx->pc += (size);                                                                         \
        if (!kn_reserve_slow(ctx, bytes))                                                          \
            goto unwind;                                                                           \
        budget = ctx->budget;                                                                      \
    }

JSValue kn_interpret(JSContext *ctx, JSValue result) {
    static const void *const labels[KN_OPCODE_COUNT] = {
#define INSTRUCTION_LABEL(name, ...) &&op_##name,
        KN_OPCODES(INSTRUCTION_LABEL)
#undef INSTRUCTION_LABEL
    };
    const void *const *instructions = labels;
#ifdef KILN_PROFILE
    static const void *const profiled_labels[KN_OPCODE_COUNT] = {[0 ... KN_OPCODE_COUNT - 1] =
                                                                     &&profile};
    if (ctx->hooks && ctx->hooks->profiler)
        instructions = profiled_labels;
#endif
#if !defined(__i386__) && !defined(__XTENSA__)
    /* Keeps the table in a register. A constant would be rebuilt at the end of every instruction.
     */
    __asm__("" : "+r"(instructions));
#endif
    const uint8_t *pc = NULL;
    JSValue *fp;
    const JSValue *constants = NULL;
    int32_t budget;
#if KN_SEGMENTED
    uintptr_t code_bias = 0;
#endif
    KnReturnMode mode;

/* `result` is what kn_invoke gave. */
invoked:
    fp = kn_frame(ctx, ctx->frame);
    budget = ctx->budget;
    if (result != KN_ENTERED) {
        if (JS_IsException(result))
            goto unwind;
        goto return_unusually;
    }
    GO_TO(ctx->pc);
    LOAD_CONSTANTS();
    TICK();
    NEXT(0);

unwind:
    if (!kn_unwind(ctx))
        return JS_EXCEPTION;
    result = KN_ENTERED;
    goto invoked;

poll:
    SAVE_STATE();
    result = kn_poll(ctx);
    if (result == JS_SUSPENDED)
        return result;
    if (JS_IsException(result))
        goto unwind;
    budget = ctx->budget;
    NEXT(0);

#ifdef KILN_PROFILE
profile:
    SAVE_STATE();
    kn_profile_instruction(ctx);
    goto *labels[*pc];
#endif

discard_result:
    budget = ctx->budget;
    if (KN_LIKELY(!KN_IS_UNUSUAL(result)) || result == KN_HOLE)
        NEXT(0);
    mode = KN_RETURN_DISCARD;

/* `result` is JS_EXCEPTION, or a request for a call that ends the instruction in `mode`. */
unusual_result:
    if (JS_IsException(result))
        goto unwind;
    result = kn_invoke_pending(ctx, mode);
    goto invoked;

#include "instructions/arithmetic.h"
#include "instructions/calls.h"
#include "instructions/control.h"
#include "instructions/properties.h"
#include "instructions/raw.h"
#include "instructions/variables.h"
}
