/* Decodes instructions, for code that reads bytecode without running it. */
#include "image.h"

const KnOpcodeInfo kn_opcodes[KN_OPCODE_COUNT] = {
#define OPCODE_INFO(name, ends, library_only, ...) {ends, library_only, {__VA_ARGS__}},
    KN_OPCODES(OPCODE_INFO)
#undef OPCODE_INFO
};

uint32_t kn_operand_size(KnOperand kind, const uint8_t *operand) {
    static const uint8_t sizes[] = KN_OPERAND_SIZES;
    return kind == KN_OPERAND_LIST ? 1u + *operand : sizes[kind];
}

const uint8_t *kn_step_instruction(const uint8_t *instruction, int32_t *jump) {
    const uint8_t *next = instruction + 1;
    *jump = KN_NO_JUMP;
    for (const uint8_t *kind = kn_opcodes[*instruction].operands; *kind; kind++) {
        const uint8_t *operand = next;
        next += kn_operand_size(*kind, operand);
        if (*kind == KN_OPERAND_OFFSET)
            *jump = (int8_t)*operand;
        else if (*kind == KN_OPERAND_FAR_OFFSET)
            *jump = kn_read_signed24(operand);
    }
    return next;
}
