/* What the engine knows of an image's compiled functions. docs/aot.md has the design.
 *
 * A compiled function runs on the frame that its bytecode would have. It returns its result, or
 * JS_EXCEPTION with every frame complete and ctx->frame and ctx->pc at the innermost one. Then
 * ctx->exception is an error to unwind, KN_INTERPRET or KN_LEAVE_C. */
#ifndef KN_MACHINE_CODE_H
#define KN_MACHINE_CODE_H

#include "frame.h"

/* The C stack that calls between compiled functions may take. */
#ifndef KN_COMPILED_C_STACK
#define KN_COMPILED_C_STACK (KN_SEGMENTED ? 64 * 1024 : 2048)
#endif

/* From compiled code, `entry` is how many arguments the frame has, and the function fills the rest.
 * From the interpreter it is the complement of a COMPILED instruction's place. */
typedef JSValue KnMachineCode(JSContext *ctx, JSValue *fp, int entry);

/* As large as a KnCode, so that one offset finds both. */
typedef union {
    struct {
        KnMachineCode *run;
        /* The frame's size for a call and for `new`; KN_SLOW_ENTRY where call.c must make it. */
        uint32_t call_bytes, construct_bytes;
        uint8_t flags, parameters;
    };
    char size[sizeof(KnCode)];
} KnCompiledFunction;

typedef struct KnCompiled {
    const KnCompiledFunction *functions;
    uint32_t image_size;
    /* Empties the inline caches, which must not outlive the look-up cache. */
    void (*forget)(JSContext *ctx);
    /* FNV-1a of the image. */
    uint64_t image_hash;
} KnCompiled;

KN_INLINE bool kn_is_compiled(const JSContext *ctx, KnAddress pc) {
    return ctx->compiled && pc - ctx->compiled_image < ctx->compiled->image_size;
}

KN_INLINE JSValue kn_enter_compiled(JSContext *ctx, JSValue *fp, const uint8_t *instruction) {
    return ctx->compiled->functions[kn_read16(instruction + 1)].run(ctx, fp, ~instruction[3]);
}

/* The low bits of the stack pointer. The stack grows down. */
KN_INLINE uint32_t kn_c_stack(void) {
#ifdef __riscv
    uint32_t address;
    __asm__("mv %0,sp" : "=r"(address));
    return address;
#else
    char place;
    uintptr_t address;
    __asm__("" : "=r"(address) : "0"(&place));
    return (uint32_t)address;
#endif
}

KN_INLINE bool kn_c_stack_is_full(const JSContext *ctx) {
    return (int32_t)(kn_c_stack() - ctx->c_stack_limit) < 0;
}

#endif
