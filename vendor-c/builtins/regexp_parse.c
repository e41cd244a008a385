/* Parses a pattern, emitting code as it goes. Open groups are kept on a stack of their own, so
 * there is no recursion. Without the u flag the syntax is that of the standard's Annex B. */
#include "regexp_compiler.h"

#define PATTERN_END UINT32_MAX
#define PATTERN_MAX_GROUPS 8000
/* What pattern_escape returns for \d and its like, with the letter in the low bits. */
#define PATTERN_CLASS_ESCAPE 0x1000000u

typedef enum {
    PATTERN_PLAIN,
    PATTERN_CAPTURE,
    PATTERN_LOOKAHEAD,
    PATTERN_LOOKBEHIND
} PatternGroupKind;

typedef struct KN_ALIASED {
    /* Where its code starts, and that of its current alternative. */
    uint16_t start, alternative;
    /* The last jump to its end, or 0. Each holds the place of the one before until the end is
     * known. */
    uint16_t last_jump;
    uint16_t first_group;
    uint32_t source_index;
    uint8_t kind;
    bool backward_outside;
    bool may_be_empty, alternative_may_be_empty;
} PatternGroup;

_Static_assert(sizeof(PatternGroup) == 16, "the limit on nesting counts four words a group");

static uint32_t pattern_peek(const KnRegExpCompiler *compiler, uint32_t ahead) {
    uint32_t index = compiler->index + ahead;
    return index < compiler->source.length ? kn_text_at(compiler->source, index) : PATTERN_END;
}

static bool pattern_accept(KnRegExpCompiler *compiler, uint32_t unit) {
    bool found = pattern_peek(compiler, 0) == unit;
    compiler->index += found;
    return found;
}

static bool pattern_is_unicode(const KnRegExpCompiler *compiler) {
    return compiler->flags & KN_REGEXP_UNICODE;
}

static uint32_t pattern_next(KnRegExpCompiler *compiler, bool whole_code_point) {
    if (compiler->index == compiler->source.length)
        return PATTERN_END;
    return whole_code_point ? kn_next_code_point(&compiler->source, &compiler->index)
                            : kn_text_at(compiler->source, compiler->index++);
}

static bool pattern_is_digit(uint32_t unit) {
    return unit - '0' < 10;
}

static bool pattern_is_letter(uint32_t unit) {
    return (unit | 0x20) - 'a' < 26;
}

/* Saturates just below KN_RE_UNBOUNDED. */
static uint32_t pattern_decimal(KnRegExpCompiler *compiler) {
    uint32_t value = 0;
    while (pattern_is_digit(pattern_peek(compiler, 0))) {
        uint32_t digit = pattern_next(compiler, false) - '0';
        value = value < KN_RE_UNBOUNDED / 10 ? value * 10 + digit : KN_RE_UNBOUNDED - 1;
    }
    return value;
}

/* ---- Escapes ---- */

static int32_t pattern_hex(KnRegExpCompiler *compiler, uint32_t count) {
    int32_t value = kn_hex_digits_at(&compiler->source, compiler->index, count);
    if (value >= 0)
        compiler->index += count;
    return value;
}

/* What follows \u. Returns -1 if it is malformed. */
static int32_t pattern_unicode_escape(KnRegExpCompiler *compiler, bool unicode) {
    if (unicode && pattern_accept(compiler, '{')) {
        int32_t value = pattern_hex(compiler, 1), digit;
        while (value >= 0 && (digit = pattern_hex(compiler, 1)) >= 0) {
            value = value * 16 + digit;
            if ((uint32_t)value > KN_MAX_CODE_POINT)
                return -1;
        }
        return pattern_accept(compiler, '}') ? value : -1;
    }
    int32_t lead = pattern_hex(compiler, 4);
    if (unicode && kn_is_lead_surrogate((uint32_t)lead) && pattern_peek(compiler, 0) == '\\' &&
        pattern_peek(compiler, 1) == 'u') {
        uint32_t trail = (uint32_t)kn_hex_digits_at(&compiler->source, compiler->index + 2, 4);
        if (kn_is_trail_surrogate(trail)) {
            compiler->index += 6;
            return (int32_t)kn_join_surrogates((uint32_t)lead, trail);
        }
    }
    return lead;
}

static uint32_t pattern_octal(KnRegExpCompiler *compiler, uint32_t value) {
    for (int more = value < 4 ? 2 : 1; more > 0 && pattern_peek(compiler, 0) - '0' < 8; more--)
        value = value * 8 + pattern_next(compiler, false) - '0';
    return value;
}

/* What follows a backslash and stands for characters: a code point or a PATTERN_CLASS_ESCAPE. */
static uint32_t pattern_escape(KnRegExpCompiler *compiler, bool in_class) {
    bool unicode = pattern_is_unicode(compiler);
    uint32_t sign = pattern_next(compiler, unicode), following = pattern_peek(compiler, 0);
    int32_t value = -1;
    switch (sign) {
    case PATTERN_END:
        kn_re_fail(compiler, "it ends with a backslash");
        return 0;
    case 'd':
    case 'D':
    case 's':
    case 'S':
    case 'w':
    case 'W':
        return PATTERN_CLASS_ESCAPE | sign;
    case 'b':
        return '\b';
    case 'f':
        return '\f';
    case 'n':
        return '\n';
    case 'r':
        return '\r';
    case 't':
        return '\t';
    case 'v':
        return '\v';
    case 'c':
        if (pattern_is_letter(following) ||
            (in_class && !unicode && (pattern_is_digit(following) || following == '_')))
            return pattern_next(compiler, false) % 32;
        if (!unicode) {
            compiler->index--;
            return '\\';
        }
        break;
    case 'x':
        value = pattern_hex(compiler, 2);
        break;
    case 'u':
        value = pattern_unicode_escape(compiler, unicode);
        break;
    case 'p':
    case 'P':
        if (unicode)
            kn_re_fail(compiler, "Kiln leaves out Unicode property escapes");
        break;
    }
    if (value >= 0)
        return (uint32_t)value;
    if (sign - '0' < 8 && (!unicode || (sign == '0' && !pattern_is_digit(following))))
        return pattern_octal(compiler, sign - '0');
    bool stands_for_itself =
        unicode ? kn_is_among(sign, "^$\\.*+?()[]{}|/") || (in_class && sign == '-')
                : sign != 'k' || compiler->names_length == 0;
    if (!stands_for_itself)
        kn_re_fail(compiler, "invalid escape");
    return sign;
}

/* ---- Group names ---- */

static bool pattern_is_name_part(KnRegExpCompiler *compiler KN_UNUSED, uint32_t code_point,
                                 bool first) {
    if (code_point < 0x80)
        return pattern_is_letter(code_point) || code_point == '$' || code_point == '_' ||
               (!first && pattern_is_digit(code_point));
    if (code_point > KN_MAX_CODE_POINT)
        return false;
#ifdef KILN_NO_UNICODE
    kn_re_fail(compiler, "KILN_NO_UNICODE has left out group names beyond ASCII");
    return false;
#else
    bool joiner = (code_point | 1) == 0x200d;
    return (!first && joiner) ||
           kn_identifier_properties(code_point) & (first ? KN_ID_START : KN_ID_CONTINUE);
#endif
}

/* Reads a name and its '>' into an entry just beyond the table of names. Returns the group that
 * already has this name, or 0. */
static uint32_t pattern_name(KnRegExpCompiler *compiler) {
    KnUnit *entry = compiler->names + compiler->names_length;
    uint32_t length = 0;
    do {
        uint32_t code_point = pattern_next(compiler, true);
        if (code_point == '\\' && pattern_accept(compiler, 'u'))
            code_point = (uint32_t)pattern_unicode_escape(compiler, true);
        if (!pattern_is_name_part(compiler, code_point, length == 0))
            kn_re_fail(compiler, "invalid group name");
        /* The entry's head, a surrogate pair, and the 0 that ends the table. */
        if (!kn_re_has_room(compiler, KN_RE_NAMES_AREA, (compiler->names_length + length + 6) / 2))
            return 0;
        if (code_point > 0xffff) {
            entry[2 + length++] = (uint16_t)(0xd800 + ((code_point - 0x10000) >> 10));
            code_point = 0xdc00 + (code_point & 0x3ff);
        }
        entry[2 + length++] = (uint16_t)code_point;
    } while (!pattern_accept(compiler, '>'));
    entry[1] = (uint16_t)length;
    for (const KnUnit *known = compiler->names; known < entry; known += 2 + known[1]) {
        if (known[1] == length && memcmp(known + 2, entry + 2, length * 2) == 0)
            return known[0];
    }
    return 0;
}

static bool pattern_at_group_name(const KnRegExpCompiler *compiler) {
    return pattern_peek(compiler, 0) == '?' && pattern_peek(compiler, 1) == '<' &&
           pattern_peek(compiler, 2) != '=' && pattern_peek(compiler, 2) != '!';
}

/* A reference can come before its group, so groups are counted and named first. */
static void pattern_find_groups(KnRegExpCompiler *compiler) {
    uint32_t count = 1, unit;
    bool in_class = false;
    while (!compiler->error && (unit = pattern_next(compiler, false)) != PATTERN_END) {
        if (unit == '\\') {
            pattern_next(compiler, false);
        } else if (unit == '[' || unit == ']') {
            in_class = unit == '[';
        } else if (unit == '(' && !in_class && pattern_at_group_name(compiler)) {
            compiler->index += 2;
            if (pattern_name(compiler))
                kn_re_fail(compiler, "two groups have the same name");
            if (compiler->error)
                break;
            KnUnit *entry = compiler->names + compiler->names_length;
            entry[0] = (uint16_t)count++;
            compiler->names_length += 2u + entry[1];
        } else if (unit == '(' && !in_class && pattern_peek(compiler, 0) != '?') {
            count++;
        }
        if (count - 1 > PATTERN_MAX_GROUPS)
            kn_re_fail(compiler, "there are more than 8000 groups");
    }
    compiler->program->group_count = (uint16_t)count;
    compiler->register_count = count * 2;
    compiler->index = 0;
}

/* ---- Atoms ---- */

static uint32_t pattern_class_atom(KnRegExpCompiler *compiler) {
    uint32_t code_point = pattern_next(compiler, pattern_is_unicode(compiler));
    if (code_point == PATTERN_END)
        kn_re_fail(compiler, "a [ is not closed");
    return code_point == '\\' ? pattern_escape(compiler, true) : code_point;
}

static void pattern_add_atom(KnRegExpCompiler *compiler, KnCharacterSet *set, uint32_t atom) {
    if (atom & PATTERN_CLASS_ESCAPE)
        kn_re_add_class(compiler, set, atom & 0xff);
    else
        kn_re_add_range(compiler, set, atom, atom);
}

static void pattern_class(KnRegExpCompiler *compiler) {
    KnCharacterSet *set = kn_re_begin_set(compiler);
    if (set && pattern_accept(compiler, '^'))
        set->flags = KN_SET_INVERTED;
    while (!compiler->error && !pattern_accept(compiler, ']')) {
        uint32_t low = pattern_class_atom(compiler);
        if (pattern_peek(compiler, 1) == ']' || !pattern_accept(compiler, '-')) {
            pattern_add_atom(compiler, set, low);
            continue;
        }
        uint32_t high = pattern_class_atom(compiler);
        if (!((low | high) & PATTERN_CLASS_ESCAPE)) {
            if (low > high)
                kn_re_fail(compiler, "a range is out of order");
            kn_re_add_range(compiler, set, low, high);
            continue;
        }
        if (pattern_is_unicode(compiler))
            kn_re_fail(compiler, "a range cannot start or end with a class");
        pattern_add_atom(compiler, set, low);
        pattern_add_atom(compiler, set, '-');
        pattern_add_atom(compiler, set, high);
    }
    kn_re_emit_set(compiler, set);
}

static void pattern_dot(KnRegExpCompiler *compiler) {
    KnCharacterSet *set = kn_re_begin_set(compiler);
    if (!set)
        return;
    set->flags = KN_SET_INVERTED;
    if (!(compiler->flags & KN_REGEXP_DOT_ALL)) {
        set->bits[0] = 1u << '\n' | 1u << '\r';
        kn_re_add_range(compiler, set, 0x2028, 0x2029);
    }
    kn_re_emit_set(compiler, set);
}

/* After a backslash: reads a back-reference and returns its group, or reads nothing and returns 0.
 */
static uint32_t pattern_reference(KnRegExpCompiler *compiler) {
    uint32_t start = compiler->index, group = 0;
    if (pattern_peek(compiler, 0) - '1' < 9) {
        group = pattern_decimal(compiler);
        if (group < compiler->program->group_count)
            return group;
        if (!pattern_is_unicode(compiler)) {
            compiler->index = start;
            return 0;
        }
    } else if ((pattern_is_unicode(compiler) || compiler->names_length > 0) &&
               pattern_accept(compiler, 'k')) {
        if (pattern_accept(compiler, '<') && (group = pattern_name(compiler)) != 0)
            return group;
    } else {
        return 0;
    }
    kn_re_fail(compiler, "a reference names no group");
    return 0;
}

/* Returns whether the atom may match the empty string. */
static bool pattern_escaped_atom(KnRegExpCompiler *compiler) {
    uint32_t group = pattern_reference(compiler);
    if (group) {
        compiler->has_references = true;
        kn_re_emit(compiler, KN_RE_REFERENCE, compiler->backward, group);
        return true;
    }
    uint32_t atom = pattern_escape(compiler, false);
    if (atom & PATTERN_CLASS_ESCAPE) {
        KnCharacterSet *set = kn_re_begin_set(compiler);
        pattern_add_atom(compiler, set, atom);
        kn_re_emit_set(compiler, set);
    } else {
        kn_re_emit_literal(compiler, atom);
    }
    return false;
}

/* ---- Quantifiers ---- */

/* Reads nothing unless a whole quantifier is next. */
static bool pattern_quantifier(KnRegExpCompiler *compiler, uint32_t *least, uint32_t *greatest) {
    uint32_t start = compiler->index, sign = pattern_next(compiler, false);
    if (sign == '*' || sign == '+' || sign == '?') {
        *least = sign == '+';
        *greatest = sign == '?' ? 1 : KN_RE_UNBOUNDED;
        return true;
    }
    if (sign == '{' && pattern_is_digit(pattern_peek(compiler, 0))) {
        *least = *greatest = pattern_decimal(compiler);
        if (pattern_accept(compiler, ','))
            *greatest = pattern_is_digit(pattern_peek(compiler, 0)) ? pattern_decimal(compiler)
                                                                    : KN_RE_UNBOUNDED;
        if (pattern_accept(compiler, '}'))
            return true;
    }
    compiler->index = start;
    return false;
}

static void pattern_end_term(KnRegExpCompiler *compiler, PatternGroup *parent,
                             const KnRegExpTerm *term, bool repeatable) {
    uint32_t least = 1, greatest = 1;
    if (!pattern_quantifier(compiler, &least, &greatest)) {
        /* It may have read a number before it gave up. */
        least = 1;
    } else {
        if (!repeatable)
            kn_re_fail(compiler, "there is nothing to repeat");
        if (least > greatest)
            kn_re_fail(compiler, "the numbers in {} are out of order");
        kn_re_repeat(compiler, term, least, greatest, pattern_accept(compiler, '?'));
    }
    if (least > 0 && !term->may_be_empty)
        parent->alternative_may_be_empty = false;
    kn_re_flip_if_backward(compiler, term->start);
}

/* A term that is no group. */
static void pattern_simple_term(KnRegExpCompiler *compiler, PatternGroup *parent) {
    KnRegExpTerm term = {.start = compiler->code_length};
    bool multiline = compiler->flags & KN_REGEXP_MULTILINE, assertion = false;
    uint32_t least, greatest;
    if (pattern_quantifier(compiler, &least, &greatest)) {
        kn_re_fail(compiler, "there is nothing to repeat");
        return;
    }
    uint32_t sign = pattern_next(compiler, pattern_is_unicode(compiler));
    if (sign == '^') {
        assertion = true;
        kn_re_emit(compiler, multiline ? KN_RE_LINE_START : KN_RE_START, 0, 0);
    } else if (sign == '$') {
        assertion = true;
        kn_re_emit(compiler, multiline ? KN_RE_LINE_END : KN_RE_END, 0, 0);
    } else if (sign == '\\' && (pattern_peek(compiler, 0) | 0x20) == 'b') {
        assertion = true;
        kn_re_emit(compiler, KN_RE_BOUNDARY, pattern_next(compiler, false) == 'B', 0);
    } else if (sign == '\\') {
        term.may_be_empty = pattern_escaped_atom(compiler);
    } else if (sign == '[') {
        pattern_class(compiler);
    } else if (sign == '.') {
        pattern_dot(compiler);
    } else if (pattern_is_unicode(compiler) && kn_is_among(sign, "]{}")) {
        kn_re_fail(compiler, "a lone bracket must be escaped under the u flag");
    } else {
        kn_re_emit_literal(compiler, sign);
    }
    term.may_be_empty |= assertion;
    pattern_end_term(compiler, parent, &term, !assertion);
}

/* ---- Groups ---- */

/* After the '('. */
static void pattern_open_group(KnRegExpCompiler *compiler, PatternGroup *group,
                               uint32_t *next_group) {
    *group = (PatternGroup){
        .start = (uint16_t)compiler->code_length,
        .first_group = (uint16_t)*next_group,
        .source_index = compiler->index - 1,
        .kind = PATTERN_CAPTURE,
        .backward_outside = compiler->backward,
        .alternative_may_be_empty = true,
    };
    if (pattern_at_group_name(compiler)) {
        compiler->index += 2;
        pattern_name(compiler);
    } else if (pattern_accept(compiler, '?')) {
        bool behind = pattern_accept(compiler, '<');
        uint32_t sign = pattern_next(compiler, false);
        group->kind = sign == ':' ? PATTERN_PLAIN : behind ? PATTERN_LOOKBEHIND : PATTERN_LOOKAHEAD;
        if (sign == '=' || sign == '!') {
            compiler->backward = behind;
            kn_re_emit(compiler, KN_RE_LOOK, sign == '!', 0);
        } else if (sign != ':') {
            kn_re_fail(compiler, "invalid group");
        }
    }
    if (group->kind == PATTERN_CAPTURE)
        kn_re_emit_save(compiler, (*next_group)++ * 2 + compiler->backward);
    group->alternative = (uint16_t)compiler->code_length;
}

/* After a '|'. */
static void pattern_next_alternative(KnRegExpCompiler *compiler, PatternGroup *group) {
    kn_re_flip_if_backward(compiler, group->alternative);
    kn_re_emit(compiler, KN_RE_JUMP, 0, group->last_jump);
    kn_re_insert(compiler, group->alternative, KN_RE_FORK, 0,
                 compiler->code_length + KN_RE_FORK_SIZE - group->alternative);
    group->last_jump = (uint16_t)(compiler->code_length - 2);
    group->alternative = (uint16_t)compiler->code_length;
    group->may_be_empty |= group->alternative_may_be_empty;
    group->alternative_may_be_empty = true;
}

static void pattern_join_alternatives(KnRegExpCompiler *compiler, const PatternGroup *group) {
    kn_re_flip_if_backward(compiler, group->alternative);
    for (uint32_t jump = group->last_jump, previous; jump != 0; jump = previous) {
        previous = compiler->code[jump + 1];
        compiler->code[jump + 1] = (uint16_t)(compiler->code_length - jump);
    }
}

/* After the ')'. */
static void pattern_close_group(KnRegExpCompiler *compiler, PatternGroup *group,
                                uint32_t next_group) {
    KnRegExpTerm term = {
        .start = group->start,
        .first_group = group->first_group,
        .group_count = next_group - group->first_group,
        .may_be_empty = group->may_be_empty || group->alternative_may_be_empty,
    };
    bool repeatable = true;
    pattern_join_alternatives(compiler, group);
    if (group->kind == PATTERN_CAPTURE) {
        kn_re_emit_save(compiler, group->first_group * 2u + !compiler->backward);
    } else if (group->kind != PATTERN_PLAIN) {
        KnUnit *look = compiler->code + group->start;
        kn_re_emit(compiler, KN_RE_LOOK_END, KN_RE_OPERAND(look[0]), 0);
        look[1] = (uint16_t)(compiler->code_length - group->start);
        term.may_be_empty = true;
        repeatable = group->kind == PATTERN_LOOKAHEAD && !pattern_is_unicode(compiler);
    }
    compiler->backward = group->backward_outside;
    pattern_end_term(compiler, group - 1, &term, repeatable);
}

KN_COLD void kn_re_parse(KnRegExpCompiler *compiler, void *groups) {
    pattern_find_groups(compiler);
    PatternGroup *outermost = groups, *group = outermost;
    *group = (PatternGroup){.kind = PATTERN_PLAIN};
    uint32_t next_group = 1;
    while (!compiler->error && compiler->index < compiler->source.length) {
        if (pattern_accept(compiler, '(')) {
            if (kn_re_has_room(compiler, KN_RE_GROUPS_AREA, (uint32_t)(group - outermost + 2) * 4))
                pattern_open_group(compiler, ++group, &next_group);
        } else if (pattern_accept(compiler, '|')) {
            pattern_next_alternative(compiler, group);
        } else if (pattern_peek(compiler, 0) != ')') {
            pattern_simple_term(compiler, group);
        } else if (group == outermost) {
            kn_re_fail(compiler, "a ) closes no group");
        } else {
            compiler->index++;
            pattern_close_group(compiler, group--, next_group);
        }
    }
    if (compiler->error)
        return;
    if (group != outermost) {
        compiler->index = group->source_index;
        kn_re_fail(compiler, "a ( is not closed");
        return;
    }
    pattern_join_alternatives(compiler, group);
    kn_re_emit(compiler, KN_RE_MATCH, 0, 0);
}
