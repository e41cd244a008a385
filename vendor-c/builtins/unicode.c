/* Readers of the tables that internal/unicodegen writes. That package describes their formats. */
#include "unicode.h"

#include "generated/unicode_generated.h"

#define UNICODE_COUNT(table) ((uint32_t)(sizeof(table) / sizeof(table)[0]))

uint32_t kn_next_code_point(const KnText *text, uint32_t *index) {
    uint32_t unit = kn_text_at(*text, (*index)++);
    if (kn_is_lead_surrogate(unit) && kn_splits_pair(text, *index))
        return kn_join_surrogates(unit, text->units[(*index)++]);
    return unit;
}

uint32_t kn_previous_code_point(const KnText *text, uint32_t *index) {
    uint32_t unit = kn_text_at(*text, --*index);
    if (kn_is_trail_surrogate(unit) && kn_splits_pair(text, *index))
        return kn_join_surrogates(text->units[--*index], unit);
    return unit;
}

int32_t kn_hex_digits_at(const KnText *text, uint32_t index, uint32_t count) {
    if (index + count > text->length)
        return -1;
    uint32_t value = 0;
    while (count--) {
        uint32_t unit = kn_text_at(*text, index++);
        if (unit - '0' < 10)
            value = value * 16 + unit - '0';
        else if ((unit | 0x20) - 'a' < 6)
            value = value * 16 + (unit | 0x20) - 'a' + 10;
        else
            return -1;
    }
    return (int32_t)value;
}

/* How many entries of a sorted table have at most `key` above their low `shift` bits. */
static uint32_t unicode_rank(const uint32_t *table, uint32_t count, uint32_t shift, uint32_t key) {
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = (low + count) / 2;
        if (table[middle] >> shift <= key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static uint32_t unicode_varint(const uint8_t **cursor) {
    uint32_t value = 0, byte;
    do {
        byte = *(*cursor)++;
        value = value << 7 | (byte & 0x7f);
    } while (byte & 0x80);
    return value;
}

static uint32_t unicode_span_bits(const uint8_t *spans, uint32_t code_point) {
    for (;;) {
        uint32_t span = unicode_varint(&spans);
        if (code_point < span >> 2)
            return span & 3;
        code_point -= span >> 2;
    }
}

/* ---- Case ---- */

static uint32_t unicode_simple_case(uint32_t code_point, bool upper) {
    const uint32_t *runs = upper ? unicode_upper_runs : unicode_lower_runs;
    const uint16_t *deltas = upper ? unicode_upper_deltas : unicode_lower_deltas;
    uint32_t count = upper ? UNICODE_COUNT(unicode_upper_runs) : UNICODE_COUNT(unicode_lower_runs);
    uint32_t rank = unicode_rank(runs, count, 11, code_point);
    if (rank == 0)
        return code_point;
    uint32_t run = runs[rank - 1], offset = code_point - (run >> 11);
    bool skipped = run & offset & 1;
    if (offset > (run >> 1 & 0x3ff) || skipped)
        return code_point;
    return (code_point & ~0xffffu) | (uint16_t)(code_point + deltas[rank - 1]);
}

uint32_t kn_map_case(uint32_t code_point, bool upper, uint32_t mapped[KN_MAX_CASE_EXPANSION]) {
    if (upper) {
        uint32_t rank = unicode_rank(unicode_expansion_heads,
                                     UNICODE_COUNT(unicode_expansion_heads), 16, code_point);
        if (rank > 0 && unicode_expansion_heads[rank - 1] >> 16 == code_point) {
            mapped[0] = unicode_expansion_heads[rank - 1] & 0xffff;
            mapped[1] = unicode_expansion_tails[rank - 1] >> 16;
            mapped[2] = unicode_expansion_tails[rank - 1] & 0xffff;
            return mapped[2] ? 3 : 2;
        }
    } else if (code_point == 0x130) {
        /* The only expansion in lower case: a dotted capital I keeps its dot. */
        mapped[0] = 'i';
        mapped[1] = 0x307;
        return 2;
    }
    mapped[0] = unicode_simple_case(code_point, upper);
    return 1;
}

uint32_t kn_next_case_variant(uint32_t code_point) {
    uint32_t rank = unicode_rank(unicode_variants, UNICODE_COUNT(unicode_variants), 16, code_point);
    if (rank > 0 && unicode_variants[rank - 1] >> 16 == code_point)
        return unicode_variants[rank - 1] & 0xffff;
    uint32_t lower = unicode_simple_case(code_point, false);
    return lower != code_point ? lower : unicode_simple_case(code_point, true);
}

uint32_t kn_case_properties(uint32_t code_point) {
    return unicode_span_bits(unicode_case_spans, code_point);
}

#ifndef KILN_NO_UNICODE

typedef struct {
    const uint8_t *bytes;
    uint32_t position;
} UnicodeBits;

/* The next bits, of which at least 25 are right. */
static uint32_t unicode_peek(const UnicodeBits *bits) {
    const uint8_t *at = bits->bytes + bits->position / 8;
    return (at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24) >> bits->position % 8;
}

static uint32_t unicode_number(UnicodeBits *bits) {
    uint32_t next = unicode_peek(bits), width = next >> 1 & 15, top = 1u << width;
    bits->position++;
    if (!(next & 1))
        return 0;
    if (width == 15) {
        width = 20;
        top = 0;
    }
    bits->position += 4 + width;
    return top | (next >> 5 & ((1u << width) - 1));
}

static bool unicode_bit(UnicodeBits *bits) {
    bool bit = unicode_peek(bits) & 1;
    bits->position++;
    return bit;
}

uint32_t kn_identifier_properties(uint32_t code_point) {
    UnicodeBits bits = {unicode_identifier_spans, 0};
    for (uint32_t level = 0;; level = (level + 1 + unicode_bit(&bits)) % 3) {
        uint32_t length = unicode_number(&bits);
        if (code_point < length)
            return level == 2 ? KN_ID_START | KN_ID_CONTINUE : level * KN_ID_CONTINUE;
        code_point -= length;
    }
}

/* ---- Tables of ranges ---- */

/* The entry for code points `first` to just before `end`, within a block. */
typedef struct {
    UnicodeBits bits;
    uint32_t first, end, form, entries_read;
    uint32_t *parts;
} UnicodeRange;

/* No entry starts this late. */
#define UNICODE_END_OF_TABLE 0xfffff
#define UNICODE_PART_COUNT(form) ((form) >> 2)

static void unicode_open_block(UnicodeRange *range, const uint8_t *blocks, uint32_t index_entry) {
    range->bits = (UnicodeBits){blocks + (index_entry & 0x3fff), 0};
    range->end = index_entry >> 14;
    range->form = range->entries_read = 0;
}

static bool unicode_next_range(UnicodeRange *range) {
    if (range->entries_read++ == UNICODE_ENTRIES_PER_BLOCK)
        return false;
    uint32_t inherited = UNICODE_PART_COUNT(range->form), *parts = range->parts;
    range->first = range->end++;
    if (unicode_bit(&range->bits)) {
        range->first += unicode_number(&range->bits);
        range->end = range->first + unicode_number(&range->bits) + 1;
        uint32_t form = unicode_number(&range->bits);
        range->form = form ? form : range->form;
        if (range->first >= UNICODE_END_OF_TABLE)
            return false;
    }
    for (uint32_t i = 0; i < UNICODE_PART_COUNT(range->form); i++) {
        uint32_t base = i < inherited ? parts[i] : i > 0 ? parts[i - 1] : 0;
        uint32_t change = unicode_number(&range->bits);
        parts[i] = change & 1 ? base - (change >> 1) : base + (change >> 1);
    }
    return true;
}

static bool unicode_find_range(const uint32_t *index, uint32_t count, const uint8_t *blocks,
                               uint32_t code_point, UnicodeRange *range) {
    uint32_t rank = unicode_rank(index, count, 14, code_point);
    if (rank == 0 || rank == count)
        return false;
    unicode_open_block(range, blocks, index[rank - 1]);
    while (unicode_next_range(range)) {
        if (code_point < range->end)
            return code_point >= range->first;
    }
    return false;
}

#define UNICODE_FIND_RANGE(table, ...)                                                             \
    unicode_find_range(table##_index, UNICODE_COUNT(table##_index), table, __VA_ARGS__)

/* ---- Normalisation ---- */

/* In the form of a decomposition. */
#define UNICODE_COMPATIBLE 1
#define UNICODE_COMPOSITE 2

uint32_t kn_combining_class(uint32_t code_point) {
    uint32_t parts[2];
    UnicodeRange range;
    range.parts = parts;
    return UNICODE_FIND_RANGE(unicode_marks, code_point, &range) ? parts[0] : 0;
}

uint32_t kn_decompose(uint32_t code_point, bool compatible, uint32_t parts[KN_MAX_DECOMPOSITION]) {
    UnicodeRange range;
    range.parts = parts;
    if (!UNICODE_FIND_RANGE(unicode_decompositions, code_point, &range) ||
        (range.form & UNICODE_COMPATIBLE && !compatible))
        return 0;
    parts[0] += code_point - range.first;
    return UNICODE_PART_COUNT(range.form);
}

uint32_t kn_compose(uint32_t first, uint32_t second) {
    uint32_t parts[KN_MAX_DECOMPOSITION];
    UnicodeRange range;
    range.parts = parts;
    if (!UNICODE_FIND_RANGE(unicode_marks, second, &range) || UNICODE_PART_COUNT(range.form) < 2)
        return 0;
    for (const uint8_t *block = unicode_composing_blocks + parts[1]; *block != 0xff; block++) {
        unicode_open_block(&range, unicode_decompositions, unicode_decompositions_index[*block]);
        while (unicode_next_range(&range)) {
            if (range.form & UNICODE_COMPOSITE && parts[1] == second &&
                first - parts[0] < range.end - range.first)
                return range.first + (first - parts[0]);
        }
    }
    return 0;
}

#endif
