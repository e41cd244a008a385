/* Character sets: building them for a program, and testing a code point against one. */
#include "../engine/convert.h"
#include "regexp_compiler.h"

#define SET_WIDE_CLASSES (KN_SET_WIDE_SPACES | KN_SET_WIDE_OTHERS)
#define SET_MAX_RANGES 4096
#define SET_LONG_S 0x17f
#define SET_KELVIN 0x212a

void kn_bitmap_add(uint32_t *bits, uint32_t low, uint32_t high) {
    for (; low <= high && low < 256; low = (low | 31) + 1) {
        uint32_t up_to_high = high >= (low | 31) ? UINT32_MAX : (2u << (high & 31)) - 1;
        bits[low >> 5] |= up_to_high & UINT32_MAX << (low & 31);
    }
}

bool kn_bitmap_bounds(const uint32_t *bits, uint32_t *low, uint32_t *high) {
    uint32_t first = 0, last = 7;
    while (bits[first] == 0) {
        if (++first == 8)
            return false;
    }
    while (bits[last] == 0)
        last--;
    *low = first * 32 + (uint32_t)__builtin_ctz(bits[first]);
    *high = last * 32 + 31 - (uint32_t)__builtin_clz(bits[last]);
    return true;
}

/* ---- Testing ---- */

/* The index of the first range that ends at or after a code point. */
static uint32_t set_find_range(const KnCharacterSet *set, uint32_t code_point) {
    uint32_t low = 0, high = set->range_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (set->ranges[middle][1] < code_point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Before inversion. */
static bool set_holds(const KnCharacterSet *set, uint32_t code_point) {
    if (code_point < 256)
        return kn_bitmap_has(set->bits, code_point) != (set->flags & KN_SET_INVERTED);
    if ((set->flags & SET_WIDE_CLASSES) &&
        set->flags & (kn_is_space(code_point) ? KN_SET_WIDE_SPACES : KN_SET_WIDE_OTHERS))
        return true;
    uint32_t index = set_find_range(set, code_point);
    return index < set->range_count && set->ranges[index][0] <= code_point;
}

/* The standard's Canonicalize, without the u flag. */
static uint32_t set_legacy_canonical(uint32_t unit) {
    uint32_t upper[KN_MAX_CASE_EXPANSION];
    bool single = kn_map_case(unit, true, upper) == 1;
    return single && (unit < 0x80 || upper[0] >= 0x80) ? upper[0] : unit;
}

bool kn_case_variant_matches(uint32_t code_point, uint32_t flags,
                             bool (*test)(const void *subject, uint32_t variant),
                             const void *subject) {
    for (uint32_t variant = code_point; (variant = kn_next_case_variant(variant)) != code_point;) {
        if (test(subject, variant) &&
            (flags & KN_REGEXP_UNICODE ||
             set_legacy_canonical(variant) == set_legacy_canonical(code_point)))
            return true;
    }
    return false;
}

static bool set_holds_variant(const void *set, uint32_t variant) {
    return set_holds(set, variant);
}

bool kn_set_matches(const KnCharacterSet *set, uint32_t code_point, uint32_t flags) {
    bool found = set_holds(set, code_point) ||
                 (flags & KN_REGEXP_IGNORE_CASE &&
                  kn_case_variant_matches(code_point, flags, set_holds_variant, set));
    return found != (set->flags & KN_SET_INVERTED);
}

/* ---- Building ---- */

static uint32_t set_words(uint32_t range_count) {
    return (uint32_t)sizeof(KnCharacterSet) / 4 + range_count * 2;
}

KnCharacterSet *kn_re_begin_set(KnRegExpCompiler *compiler) {
    if (!kn_re_has_room(compiler, KN_RE_SETS_AREA, compiler->set_words + set_words(0)))
        return NULL;
    KnCharacterSet *set =
        (KnCharacterSet *)((uint8_t *)compiler->program + compiler->set_words * 4);
    *set = (KnCharacterSet){.flags = 0};
    return set;
}

/* Sorts the ranges, which were added in any order, and joins those that touch. */
static void set_tidy_ranges(KnRegExpCompiler *compiler, KnCharacterSet *set) {
    uint32_t count = set->range_count, kept = 0;
    /* Shell's sort. Odd gaps make even and odd places meet before the last pass. */
    for (uint32_t gap = count; gap > 1;) {
        gap = gap / 3 | 1;
        for (uint32_t i = gap; i < count; i++) {
            uint32_t low = set->ranges[i][0], high = set->ranges[i][1], place = i;
            for (; place >= gap && set->ranges[place - gap][0] > low; place -= gap) {
                set->ranges[place][0] = set->ranges[place - gap][0];
                set->ranges[place][1] = set->ranges[place - gap][1];
            }
            set->ranges[place][0] = low;
            set->ranges[place][1] = high;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t low = set->ranges[i][0], high = set->ranges[i][1];
        if (kept == 0 || low > set->ranges[kept - 1][1] + 1) {
            set->ranges[kept][0] = low;
            set->ranges[kept++][1] = high;
        } else if (high > set->ranges[kept - 1][1]) {
            set->ranges[kept - 1][1] = high;
        }
    }
    set->range_count = (uint16_t)kept;
    if (kept > SET_MAX_RANGES)
        kn_re_fail(compiler, "a class has more than 4096 ranges");
}

KN_COLD void kn_re_add_range(KnRegExpCompiler *compiler, KnCharacterSet *set, uint32_t low,
                             uint32_t high) {
    if (compiler->error)
        return;
    kn_bitmap_add(set->bits, low, high);
    if (high < 256)
        return;
    if (set->range_count == 2 * SET_MAX_RANGES)
        set_tidy_ranges(compiler, set);
    if (!kn_re_has_room(compiler, KN_RE_SETS_AREA,
                        compiler->set_words + set_words(set->range_count + 1u)))
        return;
    set->ranges[set->range_count][0] = low < 256 ? 256 : low;
    set->ranges[set->range_count++][1] = high;
}

KN_COLD void kn_re_add_class(KnRegExpCompiler *compiler, KnCharacterSet *set, uint32_t letter) {
    static const uint32_t digits[8] = {0, 0x03ff0000};
    static const uint32_t words[8] = {0, 0x03ff0000, 0x87fffffe, 0x07fffffe};
    static const uint32_t spaces[8] = {0x3e00, 1, [0xa0 / 32] = 1};
    if (compiler->error)
        return;
    bool negated = letter < 'a';
    const uint32_t *bits = (letter | 0x20) == 'd'   ? digits
                           : (letter | 0x20) == 'w' ? words
                                                    : spaces;
    for (int i = 0; i < 8; i++)
        set->bits[i] |= negated ? ~bits[i] : bits[i];
    const uint32_t folding = KN_REGEXP_IGNORE_CASE | KN_REGEXP_UNICODE;
    if (bits == spaces) {
        set->flags |= negated ? KN_SET_WIDE_OTHERS : KN_SET_WIDE_SPACES;
    } else if (letter == 'W' && (compiler->flags & folding) == folding) {
        /* These two fold to ASCII letters, which makes them word characters. */
        kn_re_add_range(compiler, set, 256, SET_LONG_S - 1);
        kn_re_add_range(compiler, set, SET_LONG_S + 1, SET_KELVIN - 1);
        kn_re_add_range(compiler, set, SET_KELVIN + 1, KN_MAX_CODE_POINT);
    } else if (negated) {
        set->flags |= SET_WIDE_CLASSES;
    }
}

static bool set_is_latin1(const KnCharacterSet *set) {
    return set->range_count == 0 && !(set->flags & SET_WIDE_CLASSES);
}

/* Adds the Latin-1 variants of what the set holds. It is not yet inverted. */
static void set_close_over_case(KnCharacterSet *set, uint32_t flags) {
    static const uint8_t with_wide_variants[] = {'k', 's', 0xb5, 0xdf, 0xe5, 0xff};
    for (size_t i = 0; set->range_count > 0 && i < sizeof with_wide_variants; i++) {
        if (kn_set_matches(set, with_wide_variants[i], flags))
            kn_bitmap_add(set->bits, with_wide_variants[i], with_wide_variants[i]);
    }
    /* The two cases of a letter have the same bit in neighbouring words. */
    uint32_t ascii = (set->bits[2] | set->bits[3]) & 0x07fffffe;
    uint32_t accented = (set->bits[6] | set->bits[7]) & 0x7f7fffff;
    set->bits[2] |= ascii;
    set->bits[3] |= ascii;
    set->bits[6] |= accented;
    set->bits[7] |= accented;
}

uint32_t kn_re_share_set(KnRegExpCompiler *compiler, const KnCharacterSet *set) {
    uint32_t offset = sizeof(KnRegExpProgram) / 4, words = set_words(set->range_count);
    for (const KnCharacterSet *known; (known = kn_regexp_set(compiler->program, offset)) != set;) {
        if (known->range_count == set->range_count && known->bits[1] == set->bits[1] &&
            memcmp(known, set, words * 4) == 0)
            return offset;
        offset += set_words(known->range_count);
    }
    compiler->set_words += words;
    return offset;
}

KN_COLD uint32_t kn_re_finish_set(KnRegExpCompiler *compiler, KnCharacterSet *set) {
    if (compiler->error)
        return 0;
    set_tidy_ranges(compiler, set);
    uint16_t inverted = set->flags & KN_SET_INVERTED;
    if (compiler->flags & KN_REGEXP_IGNORE_CASE) {
        set->flags ^= inverted;
        set_close_over_case(set, compiler->flags);
        set->flags ^= inverted;
    }
    for (int i = 0; inverted && i < 8; i++)
        set->bits[i] = ~set->bits[i];
    return kn_re_share_set(compiler, set);
}

/* Emits a set that is one run of units, or all but one. Returns false for any other. */
static bool set_emit_range(KnRegExpCompiler *compiler, const KnCharacterSet *set) {
    bool negated = (set->flags & SET_WIDE_CLASSES) == SET_WIDE_CLASSES;
    if (!negated && !set_is_latin1(set))
        return false;
    uint32_t bits[8], run[8] = {0}, low = 1, high = 0;
    for (int i = 0; i < 8; i++)
        bits[i] = negated ? ~set->bits[i] : set->bits[i];
    kn_bitmap_bounds(bits, &low, &high);
    kn_bitmap_add(run, low, high);
    for (int i = 0; i < 8; i++) {
        if (bits[i] != run[i])
            return false;
    }
    if (compiler->flags & KN_REGEXP_IGNORE_CASE && high >= 'A')
        return false;
    if (negated == (set->flags & KN_SET_INVERTED)) {
        if (low > high)
            return false;
        kn_re_emit(compiler, low == high ? KN_RE_CHAR : KN_RE_RANGE, low, high - low);
        return true;
    }
    /* A range takes one unit, but under the u flag a complement must take a whole pair. */
    if (compiler->flags & KN_REGEXP_UNICODE)
        return false;
    kn_re_emit(compiler, KN_RE_RANGE, high + 1, low - high - 2);
    return true;
}

KN_COLD void kn_re_emit_set(KnRegExpCompiler *compiler, KnCharacterSet *set) {
    if (!compiler->error && !set_emit_range(compiler, set))
        kn_re_emit(compiler, KN_RE_SET, 0, kn_re_finish_set(compiler, set));
}
