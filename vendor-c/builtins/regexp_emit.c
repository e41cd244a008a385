/* Writes the instructions of a regular expression. */
#include "regexp_compiler.h"

uint32_t kn_re_size(uint32_t instruction) {
    static const uint8_t units_after_first[KN_RE_MATCH + 1] = {
        [KN_RE_UNIT] = 1,
        [KN_RE_RANGE] = 1,
        [KN_RE_SET] = 1,
        [KN_RE_RANGE_LOOP] = KN_RE_LOOP_SIZE - 1,
        [KN_RE_SET_LOOP] = KN_RE_LOOP_SIZE - 1,
        [KN_RE_FORK] = KN_RE_FORK_SIZE - 1,
        [KN_RE_FORK_TARGET] = KN_RE_FORK_SIZE - 1,
        [KN_RE_JUMP] = 1,
        [KN_RE_SAVE_FAR] = 1,
        [KN_RE_UNSET] = 2,
        [KN_RE_COUNT] = KN_RE_COUNT_SIZE - 1,
        [KN_RE_COUNT_NEXT] = 1,
        [KN_RE_REFERENCE] = 1,
        [KN_RE_LOOK] = 1,
    };
    return 1u + units_after_first[KN_RE_OPCODE(instruction)];
}

void kn_re_insert(KnRegExpCompiler *compiler, uint32_t at, KnRegExpOpcode opcode, uint32_t operand,
                  uint32_t argument) {
    uint16_t instruction = KN_RE_INSTRUCTION(opcode, operand);
    uint32_t size = kn_re_size(instruction);
    if (!kn_re_has_room(compiler, KN_RE_CODE_AREA, (compiler->code_length + size + 1) / 2))
        return;
    KnUnit *code = compiler->code + at;
    if (at < compiler->code_length)
        memmove(code + size, code, (compiler->code_length - at) * 2);
    compiler->code_length += size;
    code[0] = instruction;
    for (uint32_t i = 1; i < size; i++, argument = 0)
        code[i] = (uint16_t)argument;
}

void kn_re_emit(KnRegExpCompiler *compiler, KnRegExpOpcode opcode, uint32_t operand,
                uint32_t argument) {
    if (compiler->backward && opcode < KN_RE_BACK)
        kn_re_insert(compiler, compiler->code_length, KN_RE_BACK, 0, 0);
    kn_re_insert(compiler, compiler->code_length, opcode, operand, argument);
}

void kn_re_emit_save(KnRegExpCompiler *compiler, uint32_t register_number) {
    if (register_number < KN_RE_OPERAND_LIMIT)
        kn_re_emit(compiler, KN_RE_SAVE, register_number, 0);
    else
        kn_re_emit(compiler, KN_RE_SAVE_FAR, 0, register_number);
}

void kn_re_flip_if_backward(KnRegExpCompiler *compiler, uint32_t from) {
    if (!compiler->backward || compiler->error)
        return;
    KnUnit *start = compiler->code + from, *end = compiler->code + compiler->code_length;
    while (end - start > 1) {
        uint16_t unit = *start;
        *start++ = *--end;
        *end = unit;
    }
}

/* The offset of a set of one code point and its case variants. */
static uint32_t emit_literal_set(KnRegExpCompiler *compiler, uint32_t code_point) {
    KnCharacterSet *set = kn_re_begin_set(compiler);
    kn_re_add_range(compiler, set, code_point, code_point);
    return kn_re_finish_set(compiler, set);
}

KN_COLD void kn_re_emit_literal(KnRegExpCompiler *compiler, uint32_t code_point) {
    bool unicode = compiler->flags & KN_REGEXP_UNICODE;
    bool has_variants = false;
    if (compiler->flags & KN_REGEXP_IGNORE_CASE) {
        /* Under the u flag, k and s also match the Kelvin sign and the long s. */
        uint32_t lower = code_point | 0x20;
        if (lower - 'a' < 26 && !(unicode && (lower == 'k' || lower == 's'))) {
            kn_re_emit(compiler, KN_RE_LETTER, lower, 0);
            return;
        }
        has_variants = code_point >= 'A' && kn_next_case_variant(code_point) != code_point;
    }
    if (has_variants || (unicode && kn_is_surrogate(code_point))) {
        kn_re_emit(compiler, KN_RE_SET, 0, emit_literal_set(compiler, code_point));
    } else if (code_point < KN_RE_OPERAND_LIMIT) {
        kn_re_emit(compiler, KN_RE_CHAR, code_point, 0);
    } else if (code_point <= 0xffff) {
        kn_re_emit(compiler, KN_RE_UNIT, 0, code_point);
    } else {
        uint32_t pair[] = {0xd800 + ((code_point - 0x10000) >> 10), 0xdc00 + (code_point & 0x3ff)};
        kn_re_emit(compiler, KN_RE_UNIT, 0, pair[compiler->backward]);
        kn_re_emit(compiler, KN_RE_UNIT, 0, pair[!compiler->backward]);
    }
}

/* ---- Repetition ---- */

/* Turns the last instruction, which matches one character, into a loop. */
static void emit_character_loop(KnRegExpCompiler *compiler, uint32_t start, uint32_t least,
                                uint32_t greatest) {
    KnUnit *code = compiler->code + start;
    KnRegExpOpcode opcode = KN_RE_OPCODE(code[0]);
    uint32_t operand = KN_RE_OPERAND(code[0]), argument = opcode >= KN_RE_UNIT ? code[1] : 0;
    compiler->code_length = start;
    if (opcode == KN_RE_LETTER || opcode == KN_RE_UNIT)
        argument = emit_literal_set(compiler, opcode == KN_RE_LETTER ? operand : argument);
    if (opcode == KN_RE_CHAR || opcode == KN_RE_RANGE)
        kn_re_emit(compiler, KN_RE_RANGE_LOOP, operand, argument);
    else
        kn_re_emit(compiler, KN_RE_SET_LOOP, 0, argument);
    if (!compiler->error)
        code[2] = (uint16_t)(least | (greatest == KN_RE_UNBOUNDED ? KN_RE_LOOP_UNLIMITED : greatest)
                                         << 8);
}

/* The general case: it counts, and refuses an optional iteration that matches nothing. */
static void emit_counted_loop(KnRegExpCompiler *compiler, const KnRegExpTerm *term, uint32_t least,
                              uint32_t greatest, KnRegExpOpcode fork) {
    uint32_t counter = compiler->register_count, start = term->start;
    compiler->register_count += 1u + term->may_be_empty;
    if (term->may_be_empty)
        kn_re_insert(compiler, start, KN_RE_SAVE_FAR, 0, counter + 1);
    uint32_t body = compiler->code_length - start;
    kn_re_emit(compiler, KN_RE_COUNT_NEXT, term->may_be_empty,
               0 - (KN_RE_COUNT_SIZE + KN_RE_FORK_SIZE + body));
    kn_re_insert(compiler, start, fork, 0, compiler->code_length + KN_RE_FORK_SIZE - start);
    kn_re_insert(compiler, start, KN_RE_COUNT, 0, counter);
    if (compiler->error)
        return;
    KnUnit *count = compiler->code + start;
    count[2] = (uint16_t)least;
    count[3] = (uint16_t)(least >> 16);
    count[4] = (uint16_t)greatest;
    count[5] = (uint16_t)(greatest >> 16);
    kn_re_insert(compiler, start, KN_RE_COUNT_START, 0, 0);
}

KN_COLD void kn_re_repeat(KnRegExpCompiler *compiler, const KnRegExpTerm *term, uint32_t least,
                          uint32_t greatest, bool lazy) {
    uint32_t start = term->start, size = compiler->code_length - start;
    if (compiler->error || size == 0 || (least == 1 && greatest == 1))
        return;
    if (greatest == 0) {
        /* Its groups are never written. */
        compiler->program->traits |= KN_TRAIT_OPTIONAL_GROUPS;
        compiler->code_length = start;
        return;
    }
    bool unbounded = greatest == KN_RE_UNBOUNDED;
    uint32_t first = compiler->code[start];
    if (KN_RE_OPCODE(first) < KN_RE_BACK && kn_re_size(first) == size &&
        (!lazy || least == greatest) && least < KN_RE_LOOP_UNLIMITED &&
        (unbounded || greatest < KN_RE_LOOP_UNLIMITED)) {
        emit_character_loop(compiler, start, least, greatest);
        return;
    }
    if (term->group_count > 0 && greatest > 1) {
        kn_re_insert(compiler, start, KN_RE_UNSET, 0, term->first_group * 2);
        if (!compiler->error)
            compiler->code[start + 2] = (uint16_t)(term->group_count * 2);
    }
    KnRegExpOpcode enter = lazy ? KN_RE_FORK_TARGET : KN_RE_FORK;
    if (term->may_be_empty || least > 1 || (greatest > 1 && !unbounded)) {
        emit_counted_loop(compiler, term, least, greatest, enter);
        return;
    }
    if (unbounded)
        kn_re_emit(compiler, lazy ? KN_RE_FORK : KN_RE_FORK_TARGET, 0,
                   start - compiler->code_length);
    if (least == 0)
        kn_re_insert(compiler, start, enter, 0, compiler->code_length + KN_RE_FORK_SIZE - start);
}
