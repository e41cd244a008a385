/* The state that the parts of the regular expression compiler share.
 *
 * They work in one cell and never allocate. When an area of it fills up, compilation fails, and
 * starts again with more room. */
#ifndef KN_REGEXP_COMPILER_H
#define KN_REGEXP_COMPILER_H

#include "regexp_program.h"

#define KN_RE_UNBOUNDED UINT32_MAX

typedef enum {
    KN_RE_SETS_AREA,
    KN_RE_CODE_AREA,
    KN_RE_NAMES_AREA,
    KN_RE_GROUPS_AREA,
    KN_RE_AREA_COUNT
} KnRegExpArea;

typedef struct {
    KnText source;
    uint32_t index;
    uint32_t flags;
    /* The first failure. With `full_area` below KN_RE_AREA_COUNT, more room would mend it. */
    const char *error;
    uint32_t error_index;
    KnRegExpArea full_area;
    /* In words. The sets' area starts with the program's header. */
    uint32_t capacity[KN_RE_AREA_COUNT];

    KnRegExpProgram *program;
    uint32_t set_words;
    KnUnit *code, *names;
    uint32_t code_length, names_length;
    uint32_t register_count;
    /* Within a lookbehind. */
    bool backward;
    bool has_references;
} KnRegExpCompiler;

/* A piece of the pattern, whose code runs from `start` to the end of the code so far. */
typedef struct {
    uint32_t start;
    /* The groups within it. */
    uint32_t first_group, group_count;
    bool may_be_empty;
} KnRegExpTerm;

/* ---- regexp_compile.c ---- */

void kn_re_fail(KnRegExpCompiler *compiler, const char *error);
/* Fails unless an area has this many words. */
bool kn_re_has_room(KnRegExpCompiler *compiler, KnRegExpArea area, uint32_t words);

/* ---- regexp_parse.c ---- */

/* `groups` is the KN_RE_GROUPS_AREA. */
void kn_re_parse(KnRegExpCompiler *compiler, void *groups);

/* ---- regexp_emit.c. After a failure these do nothing. ---- */

uint32_t kn_re_size(uint32_t instruction);
/* Inserts an instruction, whose second unit, if it has one, is `argument` and whose others are 0.
 */
void kn_re_insert(KnRegExpCompiler *compiler, uint32_t at, KnRegExpOpcode opcode, uint32_t operand,
                  uint32_t argument);
void kn_re_emit(KnRegExpCompiler *compiler, KnRegExpOpcode opcode, uint32_t operand,
                uint32_t argument);
void kn_re_emit_save(KnRegExpCompiler *compiler, uint32_t register_number);
void kn_re_emit_literal(KnRegExpCompiler *compiler, uint32_t code_point);
void kn_re_repeat(KnRegExpCompiler *compiler, const KnRegExpTerm *term, uint32_t least,
                  uint32_t greatest, bool lazy);
/* Within a lookbehind, reverses the units from `from` on. Doing so to each term, and then to their
 * whole alternative, leaves the terms intact and in reverse order. */
void kn_re_flip_if_backward(KnRegExpCompiler *compiler, uint32_t from);

/* ---- regexp_set.c. One set at a time is built, after the finished ones. ---- */

/* Returns NULL after a failure. */
KnCharacterSet *kn_re_begin_set(KnRegExpCompiler *compiler);
void kn_re_add_range(KnRegExpCompiler *compiler, KnCharacterSet *set, uint32_t low, uint32_t high);
/* `letter` is one of "dDsSwW". */
void kn_re_add_class(KnRegExpCompiler *compiler, KnCharacterSet *set, uint32_t letter);
/* Keeps a set as it is. Returns its offset, or that of an equal one. */
uint32_t kn_re_share_set(KnRegExpCompiler *compiler, const KnCharacterSet *set);
/* Closes a set over case, applies its inversion, and shares it. */
uint32_t kn_re_finish_set(KnRegExpCompiler *compiler, KnCharacterSet *set);
/* Emits the cheapest instruction that matches the set. */
void kn_re_emit_set(KnRegExpCompiler *compiler, KnCharacterSet *set);
/* Bytes above 255 are ignored. */
void kn_bitmap_add(uint32_t *bits, uint32_t low, uint32_t high);
/* Finds the lowest and highest byte. Returns false if there is none. */
bool kn_bitmap_bounds(const uint32_t *bits, uint32_t *low, uint32_t *high);

/* ---- regexp_optimize.c ---- */

/* Fills in the guards and the program's traits. */
void kn_re_optimize(KnRegExpCompiler *compiler);

#endif
