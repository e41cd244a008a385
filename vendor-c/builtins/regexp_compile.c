/* Runs the regular expression compiler in a cell, which then shrinks to be the program. */
#include "regexp_compiler.h"

#define COMPILE_HEADER_WORDS ((uint32_t)sizeof(KnRegExpProgram) / 4)
#define COMPILE_QUOTED_UNITS 48

/* In words. Offsets into the first three are 16 bits; an open group takes four words. */
static const uint16_t compile_area_limits[KN_RE_AREA_COUNT] = {0xffff, 0x3fff, 0x3fff, 4 * 1001};

void kn_re_fail(KnRegExpCompiler *compiler, const char *error) {
    if (compiler->error)
        return;
    compiler->error = error;
    compiler->error_index = compiler->index;
}

bool kn_re_has_room(KnRegExpCompiler *compiler, KnRegExpArea area, uint32_t words) {
    if (words > compiler->capacity[area] && !compiler->error) {
        kn_re_fail(compiler, area == KN_RE_GROUPS_AREA ? "groups nest more than 1000 deep"
                                                       : "the pattern is too large");
        if (words <= compile_area_limits[area])
            compiler->full_area = area;
    }
    return !compiler->error;
}

static KN_COLD JSValue compile_throw(JSContext *ctx, const KnRegExpCompiler *compiler) {
    char quoted[COMPILE_QUOTED_UNITS];
    uint32_t length = 0;
    for (; length < compiler->source.length && length < sizeof quoted; length++) {
        uint32_t unit = kn_text_at(compiler->source, length);
        quoted[length] = unit >= ' ' && unit <= '~' ? (char)unit : '?';
    }
    return JS_ThrowSyntaxError(ctx, "invalid regular expression /%.*s%s/: %s, at index %d",
                               (int)length, quoted, length < compiler->source.length ? "..." : "",
                               compiler->error, (int)compiler->error_index);
}

/* Closes the gaps between the areas. */
static void compile_pack(KnRegExpCompiler *compiler) {
    KnRegExpProgram *program = compiler->program;
    program->flags = (uint8_t)compiler->flags;
    program->register_count = (uint16_t)compiler->register_count;
    program->code = (uint16_t)compiler->set_words;
    KnUnit *code = (KnUnit *)program + compiler->set_words * 2;
    uint32_t length = compiler->code_length;
    memmove(code, compiler->code, length * 2);
    if (compiler->names_length > 0) {
        program->names = (uint16_t)length;
        memmove(code + length, compiler->names, compiler->names_length * 2);
        length += compiler->names_length;
        code[length++] = 0;
    }
    program->header = KN_HEADER(KN_BYTES, compiler->set_words - 1 + (length + 1) / 2);
}

/* Guesses the room that a pattern needs. A long class makes much set and little code. */
static void compile_estimate(KnText source, uint32_t capacity[KN_RE_AREA_COUNT]) {
    uint32_t classes = 0, ranges = 0, outside = 0, previous = 0;
    bool in_class = false;
    for (uint32_t i = 0; i < source.length; i++) {
        uint32_t unit = kn_text_at(source, i);
        if (unit == '\\' && i + 1 < source.length) {
            unit = kn_text_at(source, ++i) == 'u' ? 256 : 0;
        } else if (unit == '[' || unit == ']') {
            classes += unit == '[' && !in_class;
            in_class = unit == '[';
        }
        ranges += in_class && unit > 255 && !kn_is_trail_surrogate(unit) && previous != '-';
        outside += !in_class;
        previous = unit;
    }
    /* Classes are often repeated, and equal ones are stored once. */
    capacity[KN_RE_SETS_AREA] =
        36 + (classes < 4 ? classes : 4) * 9 + (ranges < 1024 ? ranges : 1024) * 2;
    capacity[KN_RE_CODE_AREA] = 8 + classes + outside + outside / 4;
    capacity[KN_RE_NAMES_AREA] = 0;
    capacity[KN_RE_GROUPS_AREA] = 16;
}

KN_COLD JSValue kn_regexp_compile(JSContext *ctx, JSValue source, uint32_t flags) {
    KN_KEEP(&source);
    uint32_t capacity[KN_RE_AREA_COUNT];
    compile_estimate(kn_text(ctx, source), capacity);
    for (;;) {
        KnRegExpCompiler compiler = {
            .flags = flags, .full_area = KN_RE_AREA_COUNT, .set_words = COMPILE_HEADER_WORDS};
        uint32_t offsets[KN_RE_AREA_COUNT + 1] = {0};
        for (int area = 0; area < KN_RE_AREA_COUNT; area++) {
            uint32_t limit = compile_area_limits[area];
            compiler.capacity[area] = capacity[area] < limit ? capacity[area] : limit;
            offsets[area + 1] = offsets[area] + compiler.capacity[area];
        }
        JSValue cell = kn_new_bytes(ctx, (offsets[KN_RE_AREA_COUNT] - 1) * 4);
        if (JS_IsException(cell))
            return cell;
        KnUnit *units = KN_CELL(KnUnit, cell);
        compiler.source = kn_text(ctx, source);
        compiler.program = KN_CELL(KnRegExpProgram, cell);
        compiler.code = units + offsets[KN_RE_CODE_AREA] * 2;
        compiler.names = units + offsets[KN_RE_NAMES_AREA] * 2;
        *compiler.program = (KnRegExpProgram){.header = compiler.program->header};

        kn_re_parse(&compiler, units + offsets[KN_RE_GROUPS_AREA] * 2);
        if (!compiler.error)
            kn_re_optimize(&compiler);
        kn_charge(ctx, compiler.index * 2);
        if (!compiler.error) {
            compile_pack(&compiler);
            return cell;
        }
        if (compiler.full_area == KN_RE_AREA_COUNT)
            return compile_throw(ctx, &compiler);
        capacity[compiler.full_area] += capacity[compiler.full_area] + 16;
    }
}
