/* Finds the registers that a frame will never read again.
 *
 * Frames have no stack maps, so an ordinary collection keeps whatever any register holds. Before
 * the engine reports a full heap it works out from the bytecode which of them matter: otherwise
 * `big = null` could fail to free anything, since the compiler drops a store that nothing reads. */
#include "cache.h"
#include "collector.h"
#include "image.h"

/* These bound the time that a runaway recursion or a huge function takes. Each register costs up to
 * one pass over the code. */
#define MAX_ANALYSED_FRAMES 24
#define MAX_BYTES_READ_A_FRAME (4u << 20)
#define MAX_ANALYSED_COROUTINES 64

typedef struct {
    const JSContext *ctx;
    const KnCode *code;
    const uint8_t *start;
    /* A bit for each byte of code: instructions that were reached, and those still to follow. */
    uint8_t *reached, *waiting;
    uint32_t bitmap_bytes;
} Paths;

typedef enum {
    UNTOUCHED,
    READ,
    OVERWRITTEN
} RegisterUse;

static RegisterUse register_use(const uint8_t *instruction, uint32_t index) {
    const uint8_t *operand = instruction + 1;
    for (const uint8_t *kind = kn_operands(*instruction); *kind; kind++) {
        uint32_t size = kn_operand_size(*kind, operand);
        bool named = *operand == index * 4;
        if (*kind == KN_OPERAND_FAR_REG && kn_read16(operand) == index)
            return *instruction == KN_OP_STORE_FAR ? OVERWRITTEN : READ;
        if (named && (*kind == KN_OPERAND_REG || *kind == KN_OPERAND_CURSOR))
            return READ;
        if (named && *kind == KN_OPERAND_DST)
            return OVERWRITTEN;
        for (uint32_t i = 1; *kind == KN_OPERAND_LIST && i < size; i++) {
            if (operand[i] == index * 4)
                return READ;
        }
        operand += size;
    }
    return UNTOUCHED;
}

/* Returns whether the instruction had not been reached before. */
static bool reach(Paths *paths, uint32_t offset) {
    uint8_t bit = (uint8_t)(1 << offset % 8);
    bool is_new = !(paths->reached[offset / 8] & bit);
    paths->reached[offset / 8] |= bit;
    return is_new;
}

static void follow_later(Paths *paths, uint32_t offset) {
    if (reach(paths, offset))
        paths->waiting[offset / 8] |= (uint8_t)(1 << offset % 8);
}

static void follow_handlers(Paths *paths, uint32_t offset) {
    KnReader reader;
    for (uint32_t count = kn_open_handlers(paths->ctx, paths->code, &reader); count > 0; count--) {
        KnHandler handler = kn_read_handler(&reader);
        if (offset >= handler.start && offset < handler.end)
            follow_later(paths, handler.target);
    }
}

static bool path_reads(Paths *paths, uint32_t offset, uint32_t index) {
    do {
        const uint8_t *instruction = paths->start + offset;
        int32_t jump;
        RegisterUse use = register_use(instruction, index);
        if (use == READ)
            return true;
        follow_handlers(paths, offset);
        if (use == OVERWRITTEN)
            return false;
        offset = (uint32_t)(kn_step_instruction(instruction, &jump) - paths->start);
        if (jump != KN_NO_JUMP)
            follow_later(paths, offset + (uint32_t)jump);
        if (kn_opcodes[*instruction].ends)
            return false;
    } while (reach(paths, offset));
    return false;
}

/* A frame stops at the end of an instruction that is still at work, or, when preempted, at the
 * start of the next. Both are allowed for, unless it is known to be `at_work`. */
static bool is_live(Paths *paths, const uint8_t *current, uint32_t pc, uint32_t index,
                    bool at_work) {
    memset(paths->reached, 0, paths->bitmap_bytes * 2);
    RegisterUse use = current ? register_use(current, index) : UNTOUCHED;
    /* A coroutine has taken what it was resumed with, and that is never repeated. */
    if (at_work && *current == KN_OP_RESUME)
        use = paths->start[pc - 1] == index * 4 ? OVERWRITTEN : UNTOUCHED;
    if (use == READ)
        return true;
    if (current) {
        int32_t jump;
        kn_step_instruction(current, &jump);
        if (jump != KN_NO_JUMP)
            follow_later(paths, pc + (uint32_t)jump);
        follow_handlers(paths, pc - 1);
    }
    bool awaits_result = at_work && use == OVERWRITTEN;
    if (!awaits_result && pc < kn_read24(kn_function_header(paths->ctx, paths->code)->code_size))
        follow_later(paths, pc);
    for (uint32_t byte = 0; byte < paths->bitmap_bytes;) {
        if (paths->waiting[byte] == 0) {
            byte++;
            continue;
        }
        uint32_t bit = (uint32_t)__builtin_ctz(paths->waiting[byte]);
        paths->waiting[byte] &= (uint8_t)(paths->waiting[byte] - 1);
        if (path_reads(paths, byte * 8 + bit, index))
            return true;
        byte = 0;
    }
    return false;
}

static void clear_frame(JSContext *ctx, JSValue callee, JSValue *registers, KnAddress position,
                        bool at_work) {
    const KnCode *code = kn_code_of(ctx, callee);
    const KnFunctionHeader *header = kn_function_header(ctx, code);
    Paths paths = {ctx, code, kn_pointer(ctx, code->entry), .reached = (uint8_t *)ctx->cache};
    paths.bitmap_bytes = kn_read24(header->code_size) / 8 + 1;
    paths.waiting = paths.reached + paths.bitmap_bytes;
    if (paths.bitmap_bytes * 2 > kn_scratch_size(ctx->heap_size))
        return;

    uint32_t pc = position - code->entry;
    const uint8_t *current = NULL;
    int32_t jump;
    for (const uint8_t *next = paths.start; next < paths.start + pc;) {
        current = next;
        next = kn_step_instruction(current, &jump);
    }
    /* Register 0 stays, because `new` reads it. */
    uint32_t affordable = MAX_BYTES_READ_A_FRAME / 8 / paths.bitmap_bytes;
    for (uint32_t index = 1; index < kn_read16(header->registers) && index < affordable; index++) {
        bool raw = index - header->raw_start < header->raw_count;
        if (!raw && JS_IsPtr(registers[index]) && kn_in_heap(ctx, registers[index]) &&
            !is_live(&paths, current, pc, index, at_work && current))
            registers[index] = JS_UNDEFINED;
    }
}

void kn_clear_dead_registers(JSContext *ctx) {
    KnAddress frame = ctx->frame, position = ctx->pc;
    /* A staged frame may be the start of another run, above a frame that was preempted. */
    bool is_calling = false;
    for (int depth = 0; frame != ctx->stack_base && depth < MAX_ANALYSED_FRAMES; depth++) {
        JSValue *registers = kn_frame(ctx, frame);
        bool staged = registers[KN_FRAME_LINK] & KN_LINK_STAGED;
        if (!staged)
            clear_frame(ctx, registers[KN_FRAME_CALLEE], registers, position, is_calling);
        is_calling = !staged;
        position = registers[KN_FRAME_RETURN_PC];
        frame = kn_caller_frame(ctx, frame);
    }
}

void kn_clear_suspended_registers(JSContext *ctx) {
    int left = MAX_ANALYSED_COROUTINES;
    for (JSValue cell = ctx->heap_start + 1; cell < ctx->heap_top && left > 0;
         cell += kn_cell_size(ctx, cell)) {
        KnCoroutine *coroutine = KN_CELL(KnCoroutine, cell);
        if (kn_is_kind(ctx, cell, KN_COROUTINE) && coroutine->state >= KN_STARTING) {
            clear_frame(ctx, coroutine->callee, coroutine->registers, coroutine->pc,
                        coroutine->state != KN_STARTING);
            left--;
        }
    }
}
