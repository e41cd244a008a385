/* A compiled regular expression, and the matcher that runs it.
 *
 * A program is one KN_BYTES cell: this header, the character sets, the code, then the group names.
 * Group n starts at register 2n and ends at 2n + 1; counted loops have the registers after those.
 */
#ifndef KN_REGEXP_PROGRAM_H
#define KN_REGEXP_PROGRAM_H

#include "regexp_flags.h"
#include "unicode.h"

enum {
    /* It can match only at index 0. */
    KN_TRAIT_ANCHORED = 1,
    /* `first` is the byte, or the word offset of the bitmap of bytes, that a match can start with.
     */
    KN_TRAIT_FIRST_BYTE = 2,
    KN_TRAIT_FIRST_SET = 4,
    /* A match can also start with a unit beyond Latin-1. */
    KN_TRAIT_FIRST_WIDE = 8,
    /* A match at index 0 may start with anything. */
    KN_TRAIT_FIRST_ANCHOR = 16,
    /* A match may not write every group, so each attempt starts by unsetting them. */
    KN_TRAIT_OPTIONAL_GROUPS = 32,
};

typedef struct KN_ALIASED {
    uint32_t header;
    uint8_t flags, traits;
    /* Group 0, the whole match, is counted. */
    uint16_t group_count;
    uint16_t register_count;
    uint16_t first;
    /* With `first`: the guard of a match's second unit. */
    uint16_t second;
    /* In words from the start of the cell. */
    uint16_t code;
    /* In units from the code, or 0. Each name is its group, its length and its units; 0 ends them.
     */
    uint16_t names;
} KnRegExpProgram;

enum {
    KN_SET_INVERTED = 1,
    KN_SET_WIDE_SPACES = 2,
    KN_SET_WIDE_OTHERS = 4,
};

/* `bits` is the final answer for Latin-1. The rest is before case folding and inversion. */
typedef struct KN_ALIASED {
    uint32_t bits[8];
    uint16_t flags;
    uint16_t range_count;
    /* Sorted, disjoint, inclusive, and beyond Latin-1. */
    uint32_t ranges[][2];
} KnCharacterSet;

/* An instruction's first unit holds its opcode and a small operand, called A below. An offset is
 * signed, and counts units from the start of its instruction.
 *
 * A guard is a lowest byte, then in its high half the distance to a highest byte. A path cannot
 * succeed unless the next unit is within its guard. 255 also stands for wider units and the end. */
typedef enum {
    /* A: the unit. */
    KN_RE_CHAR,
    /* A: an ASCII letter in lower case, which matches either case. */
    KN_RE_LETTER,
    /* unit */
    KN_RE_UNIT,
    /* A: the lowest unit. span: signed, so that a range can wrap round to be a complement. */
    KN_RE_RANGE,
    /* The word offset of a set. */
    KN_RE_SET,
    /* Runs the next instruction, which is one of the above, backwards. */
    KN_RE_BACK,
    /* Greedy loops: as RANGE and SET, then the least count with the greatest in its high half, then
     * the guard of what follows, or 0 if giving characters back cannot help. */
    KN_RE_RANGE_LOOP,
    KN_RE_SET_LOOP,
    /* offset, the next instruction's guard, the target's guard. FORK tries the next one first. */
    KN_RE_FORK,
    KN_RE_FORK_TARGET,
    /* offset */
    KN_RE_JUMP,
    /* A: a register. SAVE is for one that every match writes again after any backtracking. */
    KN_RE_SAVE,
    KN_RE_SAVE_UNDOABLE,
    /* register */
    KN_RE_SAVE_FAR,
    /* first register, count */
    KN_RE_UNSET,
    /* Zeroes the counter of the COUNT that follows. */
    KN_RE_COUNT_START,
    /* register, least and greatest (two units each). A fork between body and exit follows. */
    KN_RE_COUNT,
    /* offset of the COUNT. With A, the register after the counter is where this iteration began. */
    KN_RE_COUNT_NEXT,
    KN_RE_START,
    KN_RE_END,
    KN_RE_LINE_START,
    KN_RE_LINE_END,
    /* A: negated. */
    KN_RE_BOUNDARY,
    /* A: backwards. group */
    KN_RE_REFERENCE,
    /* A: negated. offset of what follows the LOOK_END. */
    KN_RE_LOOK,
    KN_RE_LOOK_END,
    KN_RE_MATCH,
} KnRegExpOpcode;

/* The opcode is stored times four, which is its offset in the matcher's jump table. */
#define KN_RE_INSTRUCTION(opcode, operand)                                                         \
    ((uint16_t)((uint32_t)(opcode) << 2 | (uint32_t)(operand) << 7))
#define KN_RE_OPCODE_BITS 0x7cu
#define KN_RE_OPCODE(unit) ((KnRegExpOpcode)(((unit)&KN_RE_OPCODE_BITS) >> 2))
#define KN_RE_OPERAND(unit) ((uint32_t)(unit) >> 7)
#define KN_RE_OPERAND_LIMIT 512u

#define KN_RE_FORK_SIZE 4
#define KN_RE_LOOP_SIZE 4
#define KN_RE_COUNT_SIZE 6
/* The greatest count of a RANGE_LOOP or SET_LOOP that has none. */
#define KN_RE_LOOP_UNLIMITED 255u
#define KN_RE_UNSET_REGISTER UINT32_MAX

KN_INLINE const KnUnit *kn_regexp_code(const KnRegExpProgram *program) {
    return (const KnUnit *)((const uint8_t *)program + program->code * 4u);
}
KN_INLINE const KnCharacterSet *kn_regexp_set(const KnRegExpProgram *program, uint32_t offset) {
    return (const KnCharacterSet *)((const uint8_t *)program + offset * 4);
}
KN_INLINE uint32_t kn_regexp_long_operand(const KnUnit *units) {
    return units[0] | (uint32_t)units[1] << 16;
}
KN_INLINE bool kn_bitmap_has(const uint32_t *bits, uint32_t byte) {
    return bits[byte >> 5] >> (byte & 31) & 1;
}
KN_INLINE bool kn_is_line_terminator(uint32_t unit) {
    return unit == '\n' || unit == '\r' || (unit | 1) == 0x2029;
}

/* Returns a program, or throws a SyntaxError. */
JSValue kn_regexp_compile(JSContext *ctx, JSValue source, uint32_t flags);

/* Whether a set holds a code point, or under KN_REGEXP_IGNORE_CASE a variant of it. */
bool kn_set_matches(const KnCharacterSet *set, uint32_t code_point, uint32_t flags);

/* Whether another code point that equals this one when case is ignored passes a test. */
bool kn_case_variant_matches(uint32_t code_point, uint32_t flags,
                             bool (*test)(const void *subject, uint32_t variant),
                             const void *subject);

/* ---- Matching ---- */

typedef enum {
    KN_MATCH_FOUND,
    KN_MATCH_FAILED,
    /* After these two, mend the lack and call again. */
    KN_MATCH_NEEDS_MEMORY,
    KN_MATCH_NEEDS_FUEL,
} KnMatchStatus;

#define KN_MATCH_SEARCHING UINT32_MAX

/* With its memory, which holds the registers and then the backtracking stack, this is all of a
 * match's state. Neither holds a pointer, so the text and the program may move between calls. */
typedef struct {
    /* KN_MATCH_SEARCHING to look for a match from `position` on. */
    uint32_t pc;
    uint32_t position;
    /* In words: the stack in use, and all the memory. */
    uint32_t depth, capacity;
    /* About 25 machine instructions to the unit. */
    int32_t fuel;
    bool sticky;
} KnMatcher;

/* Never allocates. */
KnMatchStatus kn_regexp_match(const KnRegExpProgram *program, const KnText *text,
                              KnMatcher *matcher, uint32_t *memory);

#endif
