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

uint32_t kn_identifier_properties(uint32_t code_point) {
    return unicode_span_bits(unicode_identifier_spans, code_point);
}

/* ---- Normalisation ---- */

#define UNICODE_COMBINES_BACK 0x100

static uint32_t unicode_mark_bits(uint32_t code_point) {
    if (code_point < unicode_marks[0] >> 9)
        return 0;
    return unicode_marks[unicode_rank(unicode_marks, UNICODE_COUNT(unicode_marks), 9, code_point) -
                         1];
}

uint32_t kn_combining_class(uint32_t code_point) {
    return unicode_mark_bits(code_point) & 0xff;
}

uint32_t kn_decompose(uint32_t code_point, bool compatible, uint32_t parts[KN_MAX_DECOMPOSITION]) {
    uint32_t rank = unicode_rank(unicode_blocks, UNICODE_COUNT(unicode_blocks), 14, code_point);
    if (rank == 0 || rank == UNICODE_COUNT(unicode_blocks))
        return 0;
    const uint8_t *cursor = unicode_decompositions + (unicode_blocks[rank - 1] & 0x3fff);
    const uint8_t *end = unicode_decompositions + (unicode_blocks[rank] & 0x3fff);
    uint32_t next = unicode_blocks[rank - 1] >> 14, previous_count = 0;
    while (cursor < end) {
        uint32_t head = *cursor++, count = head & 0x1f;
        uint32_t first = next + (head & 0x20 ? unicode_varint(&cursor) : 0);
        if (code_point < first)
            break;
        next = first + 1 + (head & 0x40 ? unicode_varint(&cursor) : 0);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t base = i < previous_count ? parts[i] : i > 0 ? parts[i - 1] : 0;
            uint32_t change = unicode_varint(&cursor);
            parts[i] = change & 1 ? base - (change >> 1) : base + (change >> 1);
        }
        if (code_point < next) {
            parts[0] += code_point - first;
            return (head & 0x80) && !compatible ? 0 : count;
        }
        previous_count = count;
    }
    return 0;
}

uint32_t kn_compose(uint32_t first, uint32_t second) {
    if (!(unicode_mark_bits(second) & UNICODE_COMBINES_BACK))
        return 0;
    uint32_t low = 0, high = UNICODE_COUNT(unicode_composites);
    while (low < high) {
        uint32_t middle = (low + high) / 2, parts[KN_MAX_DECOMPOSITION];
        uint32_t composite =
            unicode_composites[middle] + (middle < UNICODE_BASIC_COMPOSITES ? 0u : 0x10000u);
        kn_decompose(composite, false, parts);
        if (parts[0] == first && parts[1] == second)
            return composite;
        if (parts[1] != second ? parts[1] < second : parts[0] < first)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

#endif
