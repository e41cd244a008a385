/* Proves that a function cannot make the interpreter touch memory that is not its own.
 *
 * Registers are either always tagged or always raw, and an instruction checks the type of every
 * value that it uses, so each instruction can be judged alone. */
#include "image.h"

typedef struct {
    const JSContext *ctx;
    const KnLink *link;
    const KnCode *code;
    const KnFunctionHeader *header;
    const uint8_t *start;
    uint32_t size, registers, window;
    /* The most items that the instruction's list may have, and the fewest. */
    uint32_t most_listed, fewest_listed;
} Verifier;

static bool is_raw_register(const Verifier *verifier, uint32_t index) {
    return index - verifier->header->raw_start < verifier->header->raw_count;
}

static bool is_tagged_register(const Verifier *verifier, uint32_t index) {
    return index < verifier->registers && !is_raw_register(verifier, index);
}

static bool is_tagged_operand(const Verifier *verifier, uint8_t operand) {
    return operand % 4 == 0 && is_tagged_register(verifier, operand / 4u);
}

static bool is_function_record(const Verifier *verifier, JSValue constant) {
    JSValue first = kn_link_functions(verifier->link)->code;
    return JS_IsPtr(constant) && constant - first < verifier->link->function_count * sizeof(KnCode);
}

static bool check_constant(Verifier *verifier, KnOperand kind, int32_t relative) {
    const JSContext *ctx = verifier->ctx;
    uint32_t index = verifier->window + (uint32_t)relative;
    if (index >= verifier->link->constant_count)
        return false;
    JSValue constant = verifier->link->constants[index];
    bool is_static = !JS_IsInt(constant) && !JS_IsPtr(constant) && constant >= KN_STATIC_BIAS;
    switch (kind) {
    case KN_OPERAND_NAME:
        return kn_is_atom(ctx, constant);
    case KN_OPERAND_INT_CONST:
        return JS_IsInt(constant);
    case KN_OPERAND_POSITIVE_CONST:
        return JS_IsInt(constant) && kn_int_value(constant) > 0;
    case KN_OPERAND_NUMBER_CONST:
        return kn_is_number(ctx, constant);
    case KN_OPERAND_STATIC:
    case KN_OPERAND_WIDE_STATIC:
        return is_static;
    case KN_OPERAND_KEYS:
        if (!kn_is_kind(ctx, constant, KN_KEYS))
            return false;
        verifier->most_listed = verifier->fewest_listed = kn_count(ctx, constant);
        return true;
    case KN_OPERAND_WIDE_FUNCTION:
        if (!is_function_record(verifier, constant))
            return false;
        verifier->most_listed =
            kn_read16(kn_function_header(ctx, KN_CELL(KnCode, constant))->captures);
        return true;
    default:
        return !is_static && !kn_is_kind(ctx, constant, KN_KEYS) &&
               !kn_is_kind(ctx, constant, KN_CODE);
    }
}

static bool check_list(const Verifier *verifier, const uint8_t *list) {
    for (uint32_t i = 1; i <= *list; i++) {
        if (!is_tagged_operand(verifier, list[i]))
            return false;
    }
    return *list >= verifier->fewest_listed && *list <= verifier->most_listed;
}

static bool check_operand(Verifier *verifier, KnOperand kind, const uint8_t *operand) {
    switch (kind) {
    case KN_OPERAND_REG:
    case KN_OPERAND_DST:
    case KN_OPERAND_CURSOR:
        return is_tagged_operand(verifier, *operand);
    case KN_OPERAND_FAR_REG:
        return is_tagged_register(verifier, kn_read16(operand));
    case KN_OPERAND_FLOAT:
    case KN_OPERAND_FLOAT_DST:
        return *operand % 4 == 0 && is_raw_register(verifier, *operand / 4u) &&
               is_raw_register(verifier, *operand / 4u + 1);
    case KN_OPERAND_WORD:
    case KN_OPERAND_WORD_DST:
        return *operand % 4 == 0 && is_raw_register(verifier, *operand / 4u);
    case KN_OPERAND_LIST:
        return check_list(verifier, operand);
    case KN_OPERAND_SHIFT:
        return *operand < 32;
    case KN_OPERAND_SPECIAL:
        return *operand % 4 == 3 && *operand <= KN_HOLE;
    case KN_OPERAND_TYPE:
        return *operand <= KN_TYPE_ANY_OBJECT;
    case KN_OPERAND_SUSPEND_REASON:
        return *operand >= KN_YIELDING && *operand <= KN_DELEGATING;
    case KN_OPERAND_CAPTURE:
        return *operand < kn_read16(verifier->header->captures);
    case KN_OPERAND_WIDE_CAPTURE:
        return kn_read16(operand) < kn_read16(verifier->header->captures);
    default:
        if (kind >= KN_OPERAND_WIDE_CONST)
            return check_constant(verifier, kind, kn_read_signed24(operand));
        return kind < KN_OPERAND_CONST || check_constant(verifier, kind, *operand);
    }
}

static const char *check_instructions(Verifier *verifier) {
    const uint8_t *next = verifier->start, *end = next + verifier->size;
    bool ends = false;
    while (next < end) {
        uint8_t opcode = *next++;
        if (opcode >= KN_OPCODE_COUNT || kn_opcodes[opcode].library_only)
            return "it has an unknown instruction";
        verifier->most_listed = UINT8_MAX;
        verifier->fewest_listed = 0;
        for (const uint8_t *kind = kn_operands(opcode); *kind; kind++) {
            if (next == end || kn_operand_size(*kind, next) > (size_t)(end - next))
                return "an instruction is cut short";
            if (!check_operand(verifier, *kind, next))
                return "an instruction has an operand that is out of range";
            next += kn_operand_size(*kind, next);
        }
        ends = kn_opcodes[opcode].ends;
    }
    return ends ? NULL : "a function runs off its end";
}

/* One bit for each byte of code in [first, first + count), set where an instruction starts. */
typedef struct {
    uint8_t *bits;
    uint32_t first, count;
} Boundaries;

static bool may_land_at(const Verifier *verifier, const Boundaries *starts, uint32_t offset) {
    uint32_t bit = offset - starts->first;
    return offset < verifier->size &&
           (bit >= starts->count || starts->bits[bit / 8] >> bit % 8 & 1);
}

static bool check_targets(const Verifier *verifier, const Boundaries *starts) {
    const uint8_t *end = verifier->start + verifier->size;
    int32_t jump;
    memset(starts->bits, 0, (starts->count + 7) / 8);
    for (const uint8_t *next = verifier->start; next < end;
         next = kn_step_instruction(next, &jump)) {
        uint32_t bit = (uint32_t)(next - verifier->start) - starts->first;
        if (bit < starts->count)
            starts->bits[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
    for (const uint8_t *next = verifier->start; next < end;) {
        next = kn_step_instruction(next, &jump);
        if (jump != KN_NO_JUMP &&
            !may_land_at(verifier, starts, (uint32_t)(next - verifier->start + jump)))
            return false;
    }
    KnReader reader;
    for (uint32_t count = kn_open_handlers(verifier->ctx, verifier->code, &reader); count > 0;
         count--) {
        KnHandler handler = kn_read_handler(&reader);
        if (!may_land_at(verifier, starts, handler.target) ||
            !is_tagged_register(verifier, handler.destination))
            return false;
    }
    return true;
}

static bool check_frame(const KnFunctionHeader *header, uint32_t registers) {
    uint32_t on_entry = 1u + header->parameters + !!(header->flags & KN_FUNCTION_NEW_TARGET) +
                        !!(header->flags & (KN_FUNCTION_REST | KN_FUNCTION_ARGUMENTS));
    if (on_entry < KN_MIN_REGISTERS)
        on_entry = KN_MIN_REGISTERS;
    return registers >= on_entry && (uint32_t)header->raw_start + header->raw_count <= registers &&
           (header->raw_count == 0 || header->raw_start >= on_entry);
}

const char *kn_verify_function(JSContext *ctx, const KnLink *link, const KnCode *code) {
    const KnFunctionHeader *header = kn_function_header(ctx, code);
    Verifier verifier = {
        ctx,
        link,
        code,
        header,
        (const uint8_t *)(header + 1),
        .size = kn_read24(header->code_size),
        .registers = kn_read16(header->registers),
        .window = (uint32_t)((const JSValue *)kn_pointer(ctx, code->constants) - link->constants)};
    if (!check_frame(header, verifier.registers))
        return "a function's frame is impossible";
    const char *problem = check_instructions(&verifier);
    /* The free heap or the look-up cache serves as the bitmap, so that verifying takes no RAM of
     * its own. A function too long for it takes several rounds. */
    uint8_t *bits = (uint8_t *)ctx->cache;
    uint32_t bytes = ctx->cache_mask + sizeof(KnCacheEntry);
    if (ctx->heap_limit - ctx->heap_top > bytes) {
        bits = kn_heap_pointer(ctx, ctx->heap_top);
        bytes = ctx->heap_limit - ctx->heap_top;
    }
    uint32_t capacity = bytes < verifier.size ? bytes * 8 : verifier.size;
    for (uint32_t first = 0; !problem && first < verifier.size; first += capacity) {
        uint32_t count = verifier.size - first < capacity ? verifier.size - first : capacity;
        if (!check_targets(&verifier, &(Boundaries){bits, first, count}))
            problem = "a jump or a handler has a wrong target";
    }
    return problem;
}
