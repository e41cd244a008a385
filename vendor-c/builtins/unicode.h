/* UTF-16, and look-ups in the Unicode tables. */
#ifndef KN_UNICODE_H
#define KN_UNICODE_H

#include "../engine/text.h"

#define KN_MAX_CODE_POINT 0x10ffffu

KN_INLINE bool kn_is_surrogate(uint32_t code_point) {
    return code_point >> 11 == 0xd800 >> 11;
}
KN_INLINE bool kn_is_lead_surrogate(uint32_t unit) {
    return unit >> 10 == 0xd800 >> 10;
}
KN_INLINE bool kn_is_trail_surrogate(uint32_t unit) {
    return unit >> 10 == 0xdc00 >> 10;
}
KN_INLINE uint32_t kn_join_surrogates(uint32_t lead, uint32_t trail) {
    return 0x10000 + ((lead - 0xd800) << 10) + (trail - 0xdc00);
}
/* Whether `index` lies between the halves of a surrogate pair. */
KN_INLINE bool kn_splits_pair(const KnText *text, uint32_t index) {
    return text->wide && index > 0 && index < text->length &&
           kn_is_trail_surrogate(text->units[index]) &&
           kn_is_lead_surrogate(text->units[index - 1]);
}

/* These read the code point after or before *index, which must exist, and step over it. */
uint32_t kn_next_code_point(const KnText *text, uint32_t *index);
uint32_t kn_previous_code_point(const KnText *text, uint32_t *index);

KN_INLINE bool kn_is_among(uint32_t unit, const char *signs) {
    return unit < 0x80 && memchr(signs, (int)unit, strlen(signs));
}

/* The value of `count` hexadecimal digits at `index`, or -1 if there are not that many. */
int32_t kn_hex_digits_at(const KnText *text, uint32_t index, uint32_t count);

/* ---- Case ---- */

#define KN_MAX_CASE_EXPANSION 3
/* The full mapping, without the rule for a final sigma. Returns the number of code points. */
uint32_t kn_map_case(uint32_t code_point, bool upper, uint32_t mapped[KN_MAX_CASE_EXPANSION]);
/* The code points with one simple case folding form a cycle. Returns the next one in it. */
uint32_t kn_next_case_variant(uint32_t code_point);

enum {
    KN_CASED = 1,
    KN_CASE_IGNORABLE = 2
};
uint32_t kn_case_properties(uint32_t code_point);

#ifndef KILN_NO_UNICODE

enum {
    KN_ID_START = 1,
    KN_ID_CONTINUE = 2
};
uint32_t kn_identifier_properties(uint32_t code_point);

/* ---- Normalisation. The tables leave out Hangul syllables, which are arithmetic. ---- */

#define KN_MAX_DECOMPOSITION 18
uint32_t kn_combining_class(uint32_t code_point);
/* One step of decomposition. Returns the number of parts, or 0 if there is none. */
uint32_t kn_decompose(uint32_t code_point, bool compatible, uint32_t parts[KN_MAX_DECOMPOSITION]);
/* The primary composite, or 0. */
uint32_t kn_compose(uint32_t first, uint32_t second);

#endif

#endif
