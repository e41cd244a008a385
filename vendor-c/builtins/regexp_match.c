/* The backtracking matcher.
 *
 * An entry on its stack is two words: a kind with a number, and a value. A register's old value is
 * recorded only while the stack holds something to go back to. */
#include "regexp_program.h"

enum {
    /* Where to go on, and from which position. */
    MATCH_CHOICE,
    /* A register and its old value. */
    MATCH_UNDO,
    /* Two of these: a loop with its position, above the same with the least that it may give. */
    MATCH_LOOP,
    /* A LOOK and its position. */
    MATCH_BARRIER,
};

#define MATCH_KIND(word) ((word)&3)
#define MATCH_NUMBER(word) ((word) >> 2)
#define MATCH_FAILS UINT32_MAX

KN_INLINE bool match_in_range(const KnUnit *code, uint32_t unit) {
    return unit - KN_RE_OPERAND(code[0]) <= (uint32_t)(int16_t)code[1];
}

KN_INLINE bool match_passes_guard(uint32_t guard, uint32_t byte) {
    return byte - (guard & 0xff) <= guard >> 8;
}

/* ---- The general forms, for wide text and for rare instructions ---- */

/* Runs the test of one character in an instruction. Returns the new position, or MATCH_FAILS. */
static KN_NOINLINE uint32_t match_character(const KnRegExpProgram *program, const KnUnit *code,
                                            const KnText *text, uint32_t position, bool backward) {
    if (position == (backward ? 0 : text->length))
        return MATCH_FAILS;
    uint32_t next = backward ? position - 1 : position + 1;
    uint32_t unit = kn_text_at(*text, position - backward);
    bool matches;
    switch (KN_RE_OPCODE(code[0])) {
    case KN_RE_CHAR:
        matches = unit == KN_RE_OPERAND(code[0]);
        break;
    case KN_RE_LETTER:
        matches = (unit | 0x20) == KN_RE_OPERAND(code[0]);
        break;
    case KN_RE_UNIT:
        matches = unit == code[1];
        break;
    case KN_RE_RANGE:
    case KN_RE_RANGE_LOOP:
        matches = match_in_range(code, unit);
        break;
    default: {
        const KnCharacterSet *set = kn_regexp_set(program, code[1]);
        if (kn_is_surrogate(unit) && program->flags & KN_REGEXP_UNICODE) {
            next = position;
            unit = backward ? kn_previous_code_point(text, &next) : kn_next_code_point(text, &next);
        }
        matches =
            unit < 256 ? kn_bitmap_has(set->bits, unit) : kn_set_matches(set, unit, program->flags);
    }
    }
    return matches ? next : MATCH_FAILS;
}

/* Runs a loop over wide text. Returns where it ends, or MATCH_FAILS, and stores where it may. */
static KN_NOINLINE uint32_t match_wide_loop(const KnRegExpProgram *program, const KnUnit *code,
                                            const KnText *text, uint32_t position,
                                            uint32_t *floor) {
    uint32_t least = code[2] & 0xff, greatest = code[2] >> 8, count = 0;
    if (greatest == KN_RE_LOOP_UNLIMITED)
        greatest = UINT32_MAX;
    const uint32_t *bits =
        KN_RE_OPCODE(code[0]) == KN_RE_SET_LOOP ? kn_regexp_set(program, code[1])->bits : NULL;
    for (;; count++) {
        if (count == least)
            *floor = position;
        if (count == greatest || position == text->length)
            break;
        uint32_t unit = text->units[position], next = position + 1;
        if (!bits ? !match_in_range(code, unit)
            : unit < 256
                ? !kn_bitmap_has(bits, unit)
                : (next = match_character(program, code, text, position, false)) == MATCH_FAILS)
            break;
        position = next;
    }
    return count >= least ? position : MATCH_FAILS;
}

/* The last position below `position`, but not below `floor`, that a guard allows; or MATCH_FAILS.
 */
static KN_NOINLINE uint32_t match_give_back(const KnRegExpProgram *program, const KnText *text,
                                            uint32_t guard, uint32_t position, uint32_t floor) {
    while (position-- > floor) {
        uint32_t unit = kn_text_at(*text, position);
        if (match_passes_guard(guard, unit < 255 ? unit : 255) &&
            !(unit >= 0xdc00 && program->flags & KN_REGEXP_UNICODE &&
              kn_splits_pair(text, position)))
            return position;
    }
    return MATCH_FAILS;
}

static bool match_is_word(const KnRegExpProgram *program, const KnText *text, uint32_t index) {
    if (index >= text->length)
        return false;
    uint32_t unit = kn_text_at(*text, index);
    if (unit < 0x80)
        return (unit | 0x20) - 'a' < 26 || unit - '0' < 10 || unit == '_';
    /* The long s and the Kelvin sign fold to ASCII letters. */
    const uint32_t folding = KN_REGEXP_IGNORE_CASE | KN_REGEXP_UNICODE;
    return (unit == 0x17f || unit == 0x212a) && (program->flags & folding) == folding;
}

static bool match_is_code_point(const void *wanted, uint32_t variant) {
    return *(const uint32_t *)wanted == variant;
}

/* Returns the new position, or MATCH_FAILS. */
static KN_NOINLINE uint32_t match_reference(const KnRegExpProgram *program, const KnText *text,
                                            const uint32_t *group, uint32_t position, bool backward,
                                            KnMatcher *matcher) {
    if (group[0] == KN_RE_UNSET_REGISTER || group[1] == KN_RE_UNSET_REGISTER)
        return position;
    /* Case variants have the same length in UTF-16. */
    uint32_t length = group[1] - group[0];
    if (length > (backward ? position : text->length - position))
        return MATCH_FAILS;
    uint32_t start = backward ? position - length : position;
    bool unicode = program->flags & KN_REGEXP_UNICODE;
    if (unicode && kn_splits_pair(text, backward ? start : start + length))
        return MATCH_FAILS;
    for (uint32_t source = group[0], target = start; source < group[1];) {
        matcher->fuel -= matcher->fuel >= 0;
        uint32_t wanted = unicode ? kn_next_code_point(text, &source) : kn_text_at(*text, source++);
        uint32_t found = unicode ? kn_next_code_point(text, &target) : kn_text_at(*text, target++);
        if (found != wanted &&
            !(program->flags & KN_REGEXP_IGNORE_CASE &&
              kn_case_variant_matches(found, program->flags, match_is_code_point, &wanted)))
            return MATCH_FAILS;
    }
    return backward ? start : start + length;
}

static KN_NOINLINE uint32_t match_find_wide_start(const KnRegExpProgram *program,
                                                  const KnText *text, uint32_t position) {
    const uint32_t traits = program->traits, first = program->first, second = program->second;
    const uint32_t *bits = traits & KN_TRAIT_FIRST_SET ? kn_regexp_set(program, first)->bits : NULL;
    const KnUnit *at = text->units + position, *end = text->units + text->length;
    for (; at != end; at++) {
        if (*at > 255 ? !(traits & KN_TRAIT_FIRST_WIDE)
            : bits    ? !kn_bitmap_has(bits, *at)
                      : *at != first)
            continue;
        /* A first character may be a surrogate pair. */
        if (at + 1 == end || *at >= 0xd800 || match_passes_guard(second, at[1] < 255 ? at[1] : 255))
            break;
    }
    return (uint32_t)(at - text->units);
}

KN_INLINE const uint8_t *match_find_start(const KnRegExpProgram *program, const uint8_t *at,
                                          const uint8_t *end) {
    const uint32_t first = program->first, second = program->second;
    if (program->traits & KN_TRAIT_FIRST_BYTE) {
        while (at != end && !(*at == first && (at + 1 == end || match_passes_guard(second, at[1]))))
            at++;
        return at;
    }
    /* Of the two tests, the guard is the cheaper. */
    const uint32_t *bits = kn_regexp_set(program, first)->bits;
    if (at == end)
        return at;
    for (end--; at != end; at++) {
        if (match_passes_guard(second, at[1]) && kn_bitmap_has(bits, *at))
            return at;
    }
    return at + !kn_bitmap_has(bits, *at);
}

/* Ends the innermost lookaround, whose body has matched, and stores its position. A positive one
 * keeps its groups, and the means to undo them. Returns the new top of the stack. */
static KN_NOINLINE uint32_t *match_end_look(uint32_t *registers, const uint32_t *bottom,
                                            uint32_t *top, bool negated, uint32_t *position) {
    uint32_t *barrier = top - 2;
    for (; MATCH_KIND(barrier[0]) != MATCH_BARRIER; barrier -= 2) {
        if (negated && MATCH_KIND(barrier[0]) == MATCH_UNDO)
            registers[MATCH_NUMBER(barrier[0])] = barrier[1];
    }
    *position = barrier[1];
    uint32_t *kept = barrier;
    if (negated || barrier == bottom)
        return kept;
    for (const uint32_t *entry = barrier + 2; entry < top; entry += 2) {
        if (MATCH_KIND(entry[0]) == MATCH_UNDO) {
            *kept++ = entry[0];
            *kept++ = entry[1];
        }
    }
    return kept;
}

/* ---- The matcher ---- */

#define MATCH_INDEX(pointer) ((uint32_t)((pointer)-begin) >> wide)
#define MATCH_POINTER(index) (begin + ((index) << wide))
#define MATCH_UNIT() (KN_UNLIKELY(wide) ? (uint32_t) * (const KnUnit *)at : *at)
#define MATCH_DISPATCH()                                                                           \
    goto **(const void *const *)((const char *)handlers +                                          \
                                 ((instruction = *pc) & KN_RE_OPCODE_BITS) *                       \
                                     (sizeof handlers[0] / 4))
#define MATCH_NEXT(size)                                                                           \
    do {                                                                                           \
        pc += (size);                                                                              \
        MATCH_DISPATCH();                                                                          \
    } while (0)
/* After this stops, the instruction runs again from its start. */
#define MATCH_NEED(entries)                                                                        \
    do {                                                                                           \
        if (KN_UNLIKELY(limit - top < (ptrdiff_t)(entries)*2))                                     \
            goto out_of_memory;                                                                    \
    } while (0)
#define MATCH_PUSH(kind, number, value)                                                            \
    do {                                                                                           \
        top[0] = (uint32_t)(number) << 2 | (kind);                                                 \
        top[1] = (value);                                                                          \
        top += 2;                                                                                  \
    } while (0)

KnMatchStatus kn_regexp_match(const KnRegExpProgram *program, const KnText *text,
                              KnMatcher *matcher, uint32_t *registers) {
    static const void *const handlers[] = {
        [KN_RE_CHAR] = &&character,
        [KN_RE_LETTER] = &&letter,
        [KN_RE_UNIT] = &&general_character,
        [KN_RE_RANGE] = &&range,
        [KN_RE_SET] = &&set,
        [KN_RE_BACK] = &&back,
        [KN_RE_RANGE_LOOP] = &&range_loop,
        [KN_RE_SET_LOOP] = &&set_loop,
        [KN_RE_FORK] = &&fork,
        [KN_RE_FORK_TARGET] = &&fork,
        [KN_RE_JUMP] = &&jump,
        [KN_RE_SAVE] = &&save,
        [KN_RE_SAVE_UNDOABLE] = &&save_undoable,
        [KN_RE_SAVE_FAR] = &&save_far,
        [KN_RE_UNSET] = &&unset,
        [KN_RE_COUNT_START] = &&count_start,
        [KN_RE_COUNT] = &&count,
        [KN_RE_COUNT_NEXT] = &&count_next,
        [KN_RE_START] = &&start,
        [KN_RE_END] = &&at_end,
        [KN_RE_LINE_START] = &&line_start,
        [KN_RE_LINE_END] = &&line_end,
        [KN_RE_BOUNDARY] = &&boundary,
        [KN_RE_REFERENCE] = &&reference,
        [KN_RE_LOOK] = &&look,
        [KN_RE_LOOK_END] = &&look_end,
        [KN_RE_MATCH] = &&match,
    };
    const uint32_t wide = text->wide, step = wide + 1;
    const uint8_t *const begin = text->bytes, *const end = MATCH_POINTER(text->length);
    const KnUnit *const code = kn_regexp_code(program);
    uint32_t *const bottom = registers + program->register_count;
    uint32_t *const limit = registers + matcher->capacity;
    uint32_t *top = bottom;
    const uint8_t *at = MATCH_POINTER(matcher->position);
    const KnUnit *pc;
    uint32_t instruction;
    /* These carry values into the tails that instructions share. */
    uint32_t position, target, value;
    const uint8_t *floor, *stop;

    if (KN_UNLIKELY(matcher->pc != KN_MATCH_SEARCHING)) {
        top += matcher->depth;
        pc = code + matcher->pc;
        MATCH_DISPATCH();
    }

search:
    if (program->traits & (KN_TRAIT_FIRST_BYTE | KN_TRAIT_FIRST_SET) && !matcher->sticky &&
        (at != begin || !(program->traits & KN_TRAIT_FIRST_ANCHOR))) {
        floor = at;
        at = KN_UNLIKELY(wide)
                 ? MATCH_POINTER(match_find_wide_start(program, text, MATCH_INDEX(at)))
                 : match_find_start(program, at, end);
        matcher->fuel -= (int32_t)(at - floor) >> 2;
    }
    registers[0] = MATCH_INDEX(at);
    if (program->traits & KN_TRAIT_OPTIONAL_GROUPS) {
        for (uint32_t *group = registers + 2; group < bottom; group++)
            *group = KN_RE_UNSET_REGISTER;
    }
    pc = code;
burn:
    if (KN_UNLIKELY(--matcher->fuel < 0))
        goto out_of_fuel;
    MATCH_DISPATCH();

character:
    if (at == end || MATCH_UNIT() != KN_RE_OPERAND(instruction))
        goto fail;
    at += step;
    MATCH_NEXT(1);
letter:
    if (at == end || (MATCH_UNIT() | 0x20) != KN_RE_OPERAND(instruction))
        goto fail;
    at += step;
    MATCH_NEXT(1);
range:
    if (at == end || MATCH_UNIT() - KN_RE_OPERAND(instruction) > (uint32_t)(int16_t)pc[1])
        goto fail;
    at += step;
    MATCH_NEXT(2);
set:
    if (KN_UNLIKELY(wide))
        goto general_character;
    if (at == end || !kn_bitmap_has(kn_regexp_set(program, pc[1])->bits, *at))
        goto fail;
    at++;
    MATCH_NEXT(2);
general_character:
    position = match_character(program, pc, text, MATCH_INDEX(at), false);
    pc += 2;
    goto move;
back:
    position = match_character(program, pc + 1, text, MATCH_INDEX(at), true);
    pc += KN_RE_OPCODE(pc[1]) < KN_RE_UNIT ? 2 : 3;
    goto move;
reference:
    position = match_reference(program, text, registers + pc[1] * 2, MATCH_INDEX(at),
                               KN_RE_OPERAND(instruction), matcher);
    pc += 2;
move:
    if (position == MATCH_FAILS)
        goto fail;
    at = MATCH_POINTER(position);
    MATCH_DISPATCH();

/* Each loop leaves `at` where it began, with `stop` at its end and `floor` at its least end. */
range_loop:
    if (KN_UNLIKELY(wide))
        goto wide_loop;
    {
        uint32_t low = KN_RE_OPERAND(instruction), span = (uint32_t)(int16_t)pc[1];
        uint32_t greatest = pc[2] >> 8;
        const uint8_t *last =
            greatest != KN_RE_LOOP_UNLIMITED && greatest < (size_t)(end - at) ? at + greatest : end;
        for (stop = at; stop != last && *stop - low <= span;)
            stop++;
        goto byte_loop_ran;
    }
set_loop:
    if (KN_UNLIKELY(wide))
        goto wide_loop;
    {
        const uint32_t *bits = kn_regexp_set(program, pc[1])->bits;
        uint32_t greatest = pc[2] >> 8;
        const uint8_t *last =
            greatest != KN_RE_LOOP_UNLIMITED && greatest < (size_t)(end - at) ? at + greatest : end;
        for (stop = at; stop != last && kn_bitmap_has(bits, *stop);)
            stop++;
    }
byte_loop_ran:
    value = (uint32_t)(stop - at);
    if (value < (pc[2] & 0xffu))
        goto fail;
    floor = at + (pc[2] & 0xff);
loop_ran:
    if (KN_UNLIKELY(value >= 32) && matcher->fuel >= 0)
        matcher->fuel -= (int32_t)(value >> 2);
    if (pc[3] != 0 && stop != floor) {
        MATCH_NEED(2);
        MATCH_PUSH(MATCH_LOOP, pc - code, MATCH_INDEX(floor));
        MATCH_PUSH(MATCH_LOOP, pc - code, MATCH_INDEX(stop));
    }
    at = stop;
    MATCH_NEXT(KN_RE_LOOP_SIZE);
wide_loop : {
    uint32_t least_end = 0;
    position = match_wide_loop(program, pc, text, MATCH_INDEX(at), &least_end);
    if (position == MATCH_FAILS)
        goto fail;
    stop = MATCH_POINTER(position);
    floor = MATCH_POINTER(least_end);
    value = (uint32_t)(stop - at);
    goto loop_ran;
}

fork : {
    uint32_t byte = at == end ? 255 : MATCH_UNIT();
    if (KN_UNLIKELY(byte > 255))
        byte = 255;
    const KnUnit *next = pc + KN_RE_FORK_SIZE, *other = pc + (int16_t)pc[1];
    if (!match_passes_guard(pc[3], byte)) {
        pc = next;
        MATCH_DISPATCH();
    }
    if (match_passes_guard(pc[2], byte)) {
        MATCH_NEED(1);
        if (KN_RE_OPCODE(instruction) == KN_RE_FORK) {
            MATCH_PUSH(MATCH_CHOICE, other - code, MATCH_INDEX(at));
            pc = next;
            MATCH_DISPATCH();
        }
        MATCH_PUSH(MATCH_CHOICE, next - code, MATCH_INDEX(at));
    }
    if (other < pc) {
        pc = other;
        goto burn;
    }
    pc = other;
    MATCH_DISPATCH();
}
jump:
    MATCH_NEXT(pc[1]);

save:
    registers[KN_RE_OPERAND(instruction)] = MATCH_INDEX(at);
    MATCH_NEXT(1);
save_undoable:
    target = KN_RE_OPERAND(instruction);
    value = MATCH_INDEX(at);
    position = 1;
    goto assign;
save_far:
    target = pc[1];
    value = MATCH_INDEX(at);
    position = 2;
    goto assign;
count_start:
    target = pc[2];
    value = 0;
    position = 1;
/* Here `position` is the instruction's size. */
assign:
    if (top != bottom) {
        MATCH_NEED(1);
        MATCH_PUSH(MATCH_UNDO, target, registers[target]);
    }
    registers[target] = value;
    MATCH_NEXT(position);
unset:
    for (target = pc[1]; target < (uint32_t)pc[1] + pc[2]; target++) {
        if (top != bottom && registers[target] != KN_RE_UNSET_REGISTER) {
            MATCH_NEED(1);
            MATCH_PUSH(MATCH_UNDO, target, registers[target]);
        }
        registers[target] = KN_RE_UNSET_REGISTER;
    }
    MATCH_NEXT(3);

count:
    value = registers[pc[1]];
    if (value < kn_regexp_long_operand(pc + 2))
        MATCH_NEXT(KN_RE_COUNT_SIZE + KN_RE_FORK_SIZE);
    if (value < kn_regexp_long_operand(pc + 4))
        MATCH_NEXT(KN_RE_COUNT_SIZE);
    MATCH_NEXT(KN_RE_COUNT_SIZE + pc[KN_RE_COUNT_SIZE + 1]);
count_next : {
    const KnUnit *loop = pc + (int16_t)pc[1];
    target = loop[1];
    if (KN_RE_OPERAND(instruction) && registers[target + 1] == MATCH_INDEX(at) &&
        registers[target] >= kn_regexp_long_operand(loop + 2))
        goto fail;
    if (top != bottom) {
        MATCH_NEED(1);
        MATCH_PUSH(MATCH_UNDO, target, registers[target]);
    }
    registers[target]++;
    pc = loop;
    goto burn;
}

start:
    if (at != begin)
        goto fail;
    MATCH_NEXT(1);
at_end:
    if (at != end)
        goto fail;
    MATCH_NEXT(1);
line_start:
    if (at != begin && !kn_is_line_terminator(kn_text_at(*text, MATCH_INDEX(at) - 1)))
        goto fail;
    MATCH_NEXT(1);
line_end:
    if (at != end && !kn_is_line_terminator(MATCH_UNIT()))
        goto fail;
    MATCH_NEXT(1);
boundary:
    position = MATCH_INDEX(at);
    if ((match_is_word(program, text, position - 1) != match_is_word(program, text, position)) ==
        KN_RE_OPERAND(instruction))
        goto fail;
    MATCH_NEXT(1);

look:
    MATCH_NEED(1);
    MATCH_PUSH(MATCH_BARRIER, pc - code, MATCH_INDEX(at));
    MATCH_NEXT(2);
look_end : {
    uint32_t look_position;
    top = match_end_look(registers, bottom, top, KN_RE_OPERAND(instruction), &look_position);
    if (KN_RE_OPERAND(instruction))
        goto fail;
    at = MATCH_POINTER(look_position);
    MATCH_NEXT(1);
}

match:
    registers[1] = MATCH_INDEX(at);
    return KN_MATCH_FOUND;

fail:
    while (top != bottom) {
        top -= 2;
        target = MATCH_NUMBER(top[0]);
        position = top[1];
        if (MATCH_KIND(top[0]) == MATCH_UNDO) {
            registers[target] = position;
            continue;
        }
        pc = code + target;
        if (MATCH_KIND(top[0]) == MATCH_LOOP) {
            position = match_give_back(program, text, pc[3], position, top[-1]);
            if (position == MATCH_FAILS) {
                top -= 2;
                continue;
            }
            top[1] = position;
            top += 2;
            pc += KN_RE_LOOP_SIZE;
        } else if (MATCH_KIND(top[0]) == MATCH_BARRIER) {
            if (!KN_RE_OPERAND(pc[0]))
                continue;
            pc += pc[1];
        }
        at = MATCH_POINTER(position);
        goto burn;
    }
    position = registers[0] + 1;
    if (matcher->sticky || program->traits & KN_TRAIT_ANCHORED || position > text->length)
        return KN_MATCH_FAILED;
    if (KN_UNLIKELY(wide) && program->flags & KN_REGEXP_UNICODE && kn_splits_pair(text, position))
        position++;
    at = MATCH_POINTER(position);
    goto search;

out_of_memory:
    value = KN_MATCH_NEEDS_MEMORY;
    goto pause;
out_of_fuel:
    value = KN_MATCH_NEEDS_FUEL;
pause:
    matcher->pc = (uint32_t)(pc - code);
    matcher->position = MATCH_INDEX(at);
    matcher->depth = (uint32_t)(top - bottom);
    return (KnMatchStatus)value;
}
