/* Decodes instructions, for code that reads bytecode without running it. */
#include "image.h"

const KnOpcodeInfo kn_opcodes[KN_OPCODE_COUNT] = {
#define OPCODE_INFO(name, ends, library_only, operands) {ends, library_only, operands},
    KN_OPCODES(OPCODE_INFO)
#undef OPCODE_INFO
};

const uint8_t kn_operand_lists[] = {KN_OPERAND_LISTS};

uint32_t kn_operand_size(KnOperand kind, const uint8_t *operand) {
    static const uint8_t sizes[] = KN_OPERAND_SIZES;
    return kind == KN_OPERAND_LIST ? 1u + *operand : sizes[kind];
}

const uint8_t *kn_step_instruction(const uint8_t *instruction, int32_t *jump) {
    const uint8_t *next = instruction + 1;
    *jump = KN_NO_JUMP;
    for (const uint8_t *kind = kn_operands(*instruction); *kind; kind++) {
        const uint8_t *operand = next;
        next += kn_operand_size(*kind, operand);
        if (*kind == KN_OPERAND_OFFSET)
            *jump = (int8_t)*operand;
        else if (*kind == KN_OPERAND_FAR_OFFSET)
            *jump = kn_read_signed24(operand);
    }
    return next;
}

/* The name under which a call's function was read, or KN_HOLE. Bytecode keeps no names for
 * registers, so this looks for the instruction that last wrote the one that is called. */
static JSValue called_name(const JSContext *ctx, const JSValue *caller, KnAddress return_pc,
                           JSValue callee) {
    const KnCode *code = kn_code_of(ctx, caller[KN_FRAME_CALLEE]);
    const uint8_t *start = kn_pointer(ctx, code->entry), *end = start + (return_pc - code->entry);
    const uint8_t *call = start, *source = NULL, *last_join = start, *next;
    int32_t jump;
    while ((next = kn_step_instruction(call, &jump)) < end)
        call = next;
    if (*call < KN_OP_CALL0 || *call > KN_OP_CALL_METHOD || caller[call[1] / 4] != callee)
        return KN_HOLE;
    for (const uint8_t *at = start; at < call; at = next) {
        next = kn_step_instruction(at, &jump);
        const uint8_t *operands = kn_operands(*at);
        size_t count = strlen((const char *)operands);
        if (count > 0 && operands[count - 1] == KN_OPERAND_DST && next[-1] == call[1])
            source = at;
        if (jump > 0 && jump <= call - next && next + jump > last_join)
            last_join = next + jump;
    }
    if (!source || source < last_join ||
        (*source != KN_OP_GET_FIELD && *source != KN_OP_GET_GLOBAL))
        return KN_HOLE;
    return ((const JSValue *)kn_pointer(
        ctx, code->constants))[source[*source == KN_OP_GET_FIELD ? 2 : 1]];
}

KN_COLD JSValue kn_throw_uncallable(JSContext *ctx, JSValue callee) {
    const JSValue *frame = kn_frame(ctx, ctx->frame);
    const JSValue *caller = kn_frame(ctx, kn_caller_frame(ctx, ctx->frame));
    JSValue name = caller[KN_FRAME_LINK] & KN_LINK_STAGED
                       ? KN_HOLE
                       : called_name(ctx, caller, frame[KN_FRAME_RETURN_PC], callee);
    if (name != KN_HOLE)
        return kn_throw_naming(ctx, JS_CLASS_TYPE_ERROR, "% is not a function", name);
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a function", callee);
}
