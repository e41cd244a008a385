/* Works out which characters can come first at each choice in a program. That lets the matcher skip
 * hopeless paths and starting places, and leave out most of its backtracking entries. */
#include "regexp_compiler.h"

/* A look ahead from one choice gives up after this many instructions, to keep the pass linear. */
#define OPTIMIZE_GUARD_STEPS 48
#define OPTIMIZE_PENDING_PATHS 16

/* A superset of what can be next in the text when a path succeeds. */
typedef struct {
    uint32_t bits[8];
    bool wide, end;
} FirstUnits;

/* Adds what an instruction that matches one character, or a loop of one, accepts. */
static void optimize_add_character(const KnRegExpCompiler *compiler, const KnUnit *code,
                                   FirstUnits *first) {
    KnRegExpOpcode opcode = KN_RE_OPCODE(code[0]);
    uint32_t low = KN_RE_OPERAND(code[0]), high = low;
    if (opcode == KN_RE_SET || opcode == KN_RE_SET_LOOP) {
        const KnCharacterSet *set = kn_regexp_set(compiler->program, code[1]);
        for (int i = 0; i < 8; i++)
            first->bits[i] |= set->bits[i];
        first->wide |= set->flags || set->range_count || compiler->flags & KN_REGEXP_IGNORE_CASE;
        return;
    }
    if (opcode == KN_RE_LETTER) {
        kn_bitmap_add(first->bits, low ^ 0x20, low ^ 0x20);
    } else if (opcode == KN_RE_UNIT) {
        low = high = code[1];
    } else if (opcode != KN_RE_CHAR) {
        int32_t span = (int16_t)code[1], last = (int32_t)low + span;
        if (span < 0 && last >= 0)
            kn_bitmap_add(first->bits, 0, (uint32_t)last);
        high = span < 0 ? 0xffff : (uint32_t)last;
    }
    kn_bitmap_add(first->bits, low, high);
    first->wide |= high > 255;
}

static bool optimize_find_first(const KnRegExpCompiler *compiler, const KnUnit *code,
                                uint32_t steps, FirstUnits *first, FirstUnits *second);

/* Adds what can follow one character that an instruction has matched. */
static void optimize_add_second(const KnRegExpCompiler *compiler, const KnUnit *code,
                                FirstUnits *second) {
    if (KN_RE_OPCODE(code[0]) > KN_RE_BACK) {
        optimize_add_character(compiler, code, second);
        if ((code[2] & 0xff) > 1)
            return;
    }
    if (!optimize_find_first(compiler, code + kn_re_size(code[0]), OPTIMIZE_GUARD_STEPS, second,
                             NULL))
        kn_bitmap_add(second->bits, 0, 255);
}

/* Follows every path from `code` to its first character, and adds that to `first`. Returns false if
 * anything may be next. With `second` it is about the start of a match after index 0: a START ends
 * a path, and it calls itself, once deep, for each character's successors. */
static bool optimize_find_first(const KnRegExpCompiler *compiler, const KnUnit *code,
                                uint32_t steps, FirstUnits *first, FirstUnits *second) {
    const KnUnit *pending[OPTIMIZE_PENDING_PATHS];
    uint32_t pending_count = 0;
    while (steps--) {
        const KnUnit *next = code + kn_re_size(code[0]);
        switch (KN_RE_OPCODE(code[0])) {
        case KN_RE_CHAR:
        case KN_RE_LETTER:
        case KN_RE_UNIT:
        case KN_RE_RANGE:
        case KN_RE_SET:
        case KN_RE_RANGE_LOOP:
        case KN_RE_SET_LOOP:
            optimize_add_character(compiler, code, first);
            if (second)
                optimize_add_second(compiler, code, second);
            if (KN_RE_OPCODE(code[0]) < KN_RE_BACK || code[2] & 0xff)
                next = NULL;
            break;
        case KN_RE_FORK:
        case KN_RE_FORK_TARGET:
            if (pending_count == OPTIMIZE_PENDING_PATHS)
                return false;
            pending[pending_count++] = code + (int16_t)code[1];
            break;
        case KN_RE_JUMP:
        case KN_RE_COUNT_NEXT:
        case KN_RE_LOOK:
            next = code + (int16_t)code[1];
            break;
        case KN_RE_COUNT_START:
            if (kn_regexp_long_operand(next + 2) > 0)
                next += KN_RE_COUNT_SIZE + KN_RE_FORK_SIZE;
            break;
        case KN_RE_START:
            if (second)
                next = NULL;
            break;
        case KN_RE_LINE_END:
            first->bits[0] |= 1u << '\n' | 1u << '\r';
            first->wide = true;
            if (second)
                kn_bitmap_add(second->bits, 0, 255);
            __attribute__((fallthrough));
        case KN_RE_END:
            first->end = true;
            next = NULL;
            break;
        case KN_RE_BACK:
        case KN_RE_REFERENCE:
        case KN_RE_LOOK_END:
        case KN_RE_MATCH:
            return false;
        default:
            break;
        }
        if (!next && pending_count == 0)
            return true;
        code = next ? next : pending[--pending_count];
    }
    return false;
}

#define OPTIMIZE_OPEN_GUARD 0xff00

/* Never 0. */
static uint16_t optimize_guard_of(const FirstUnits *first) {
    uint32_t low = 255, high = 255;
    kn_bitmap_bounds(first->bits, &low, &high);
    if (first->wide || first->end)
        high = 255;
    return (uint16_t)(low | (high == 0 ? 1 : high - low) << 8);
}

static uint16_t optimize_path_guard(const KnRegExpCompiler *compiler, const KnUnit *code) {
    FirstUnits first = {.wide = false};
    if (!optimize_find_first(compiler, code, OPTIMIZE_GUARD_STEPS, &first, NULL))
        return OPTIMIZE_OPEN_GUARD;
    return optimize_guard_of(&first);
}

/* A loop need give nothing back if what follows cannot start with one of its characters. */
static uint16_t optimize_loop_guard(const KnRegExpCompiler *compiler, const KnUnit *loop) {
    uint32_t least = loop[2] & 0xff, greatest = loop[2] >> 8;
    if (least == greatest)
        return 0;
    FirstUnits repeated = {.wide = false}, following = repeated;
    if (!optimize_find_first(compiler, loop + KN_RE_LOOP_SIZE, OPTIMIZE_GUARD_STEPS, &following,
                             NULL))
        return OPTIMIZE_OPEN_GUARD;
    optimize_add_character(compiler, loop, &repeated);
    uint32_t shared = repeated.wide && following.wide;
    for (int i = 0; i < 8; i++)
        shared |= repeated.bits[i] & following.bits[i];
    return shared ? optimize_guard_of(&following) : 0;
}

/* Finds what a match can start with after index 0. The matcher always tries the end. */
static void optimize_start(KnRegExpCompiler *compiler) {
    KnRegExpProgram *program = compiler->program;
    FirstUnits first = {.wide = false}, second = first;
    uint32_t low = 0, high = 255;
    if (!optimize_find_first(compiler, compiler->code, compiler->code_length * 2, &first, &second))
        return;
    if (!kn_bitmap_bounds(first.bits, &low, &high) && !first.wide && !first.end) {
        program->traits |= KN_TRAIT_ANCHORED;
        return;
    }
    program->second = optimize_guard_of(&second);
    if (first.wide)
        program->traits |= KN_TRAIT_FIRST_WIDE;
    for (const KnUnit *code = compiler->code; KN_RE_OPCODE(*code) != KN_RE_MATCH;
         code += kn_re_size(*code)) {
        if (KN_RE_OPCODE(*code) == KN_RE_START)
            program->traits |= KN_TRAIT_FIRST_ANCHOR;
    }
    if (low == high) {
        program->traits |= KN_TRAIT_FIRST_BYTE;
        program->first = (uint16_t)low;
        return;
    }
    KnCharacterSet *set = kn_re_begin_set(compiler);
    if (!set)
        return;
    memcpy(set->bits, first.bits, sizeof first.bits);
    program->traits |= KN_TRAIT_FIRST_SET;
    program->first = (uint16_t)kn_re_share_set(compiler, set);
}

KN_COLD void kn_re_optimize(KnRegExpCompiler *compiler) {
    KnUnit *end = compiler->code + compiler->code_length;
    /* The code before this is skipped by some match. A reference can see any stale register. */
    const KnUnit *optional_until = compiler->has_references ? end : compiler->code;
    for (KnUnit *code = compiler->code; code < end; code += kn_re_size(code[0])) {
        switch (KN_RE_OPCODE(code[0])) {
        case KN_RE_RANGE_LOOP:
        case KN_RE_SET_LOOP:
            code[3] = optimize_loop_guard(compiler, code);
            break;
        case KN_RE_FORK:
        case KN_RE_FORK_TARGET:
            code[2] = optimize_path_guard(compiler, code + KN_RE_FORK_SIZE);
            code[3] = optimize_path_guard(compiler, code + (int16_t)code[1]);
            __attribute__((fallthrough));
        case KN_RE_JUMP:
        case KN_RE_LOOK:
            if (code + (int16_t)code[1] > optional_until)
                optional_until = code + (int16_t)code[1];
            break;
        case KN_RE_UNSET:
            compiler->program->traits |= KN_TRAIT_OPTIONAL_GROUPS;
            break;
        case KN_RE_SAVE:
        case KN_RE_SAVE_FAR:
            if (code >= optional_until)
                break;
            compiler->program->traits |= KN_TRAIT_OPTIONAL_GROUPS;
            if (KN_RE_OPCODE(code[0]) == KN_RE_SAVE)
                code[0] = KN_RE_INSTRUCTION(KN_RE_SAVE_UNDOABLE, KN_RE_OPERAND(code[0]));
            break;
        default:
            break;
        }
    }
    optimize_start(compiler);
}
