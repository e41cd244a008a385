/* String.prototype.normalize. */
#include "string_methods.h"
#include "unicode.h"

#ifdef KILN_NO_UNICODE

static KN_COLD JSValue normalize_by_tables(JSContext *ctx, JSValue string KN_UNUSED,
                                           uint32_t form KN_UNUSED) {
    return JS_ThrowTypeError(ctx, "normalize and localeCompare need the Unicode tables for this "
                                  "text, which KILN_NO_UNICODE has left out");
}

#else

enum {
    HANGUL_SYLLABLE = 0xac00,
    HANGUL_LEAD = 0x1100,
    HANGUL_VOWEL = 0x1161,
    /* Tail 0 stands for none. */
    HANGUL_TAIL = 0x11a7,
    HANGUL_LEADS = 19,
    HANGUL_VOWELS = 21,
    HANGUL_TAILS = 28,
    HANGUL_SYLLABLES = HANGUL_LEADS * HANGUL_VOWELS * HANGUL_TAILS,
};

/* Work is done on words that hold a code point, and its combining class in the top byte. */
#define NORMALIZE_CLASS(word) ((word) >> 24)
#define NORMALIZE_CODE_POINT(word) ((word)&0xffffff)

static uint32_t normalize_split(uint32_t code_point, bool compatible, uint32_t *parts) {
    uint32_t syllable = code_point - HANGUL_SYLLABLE;
    if (syllable >= HANGUL_SYLLABLES)
        return kn_decompose(code_point, compatible, parts);
    parts[0] = HANGUL_LEAD + syllable / (HANGUL_VOWELS * HANGUL_TAILS);
    parts[1] = HANGUL_VOWEL + syllable / HANGUL_TAILS % HANGUL_VOWELS;
    parts[2] = HANGUL_TAIL + syllable % HANGUL_TAILS;
    return parts[2] == HANGUL_TAIL ? 2 : 3;
}

static uint32_t normalize_join(uint32_t first, uint32_t second) {
    uint32_t lead = first - HANGUL_LEAD, vowel = second - HANGUL_VOWEL;
    uint32_t syllable = first - HANGUL_SYLLABLE, tail = second - HANGUL_TAIL;
    if (lead < HANGUL_LEADS && vowel < HANGUL_VOWELS)
        return HANGUL_SYLLABLE + (lead * HANGUL_VOWELS + vowel) * HANGUL_TAILS;
    if (syllable < HANGUL_SYLLABLES && syllable % HANGUL_TAILS == 0 && tail - 1 < HANGUL_TAILS - 1)
        return first + tail;
    return kn_compose(first, second);
}

/* Returns the length of the full decomposition, and writes it unless `words` is NULL. */
static uint32_t normalize_decompose(const KnText *text, bool compatible, uint32_t *words) {
    /* No code point's full decomposition is longer than this stack. */
    uint32_t pending[KN_MAX_DECOMPOSITION], depth = 0, count = 0;
    for (uint32_t index = 0; depth > 0 || index < text->length;) {
        uint32_t code_point = depth > 0 ? pending[--depth] : kn_next_code_point(text, &index);
        uint32_t parts[KN_MAX_DECOMPOSITION];
        uint32_t part_count = normalize_split(code_point, compatible, parts);
        if (part_count == 0 && words)
            words[count] = code_point | kn_combining_class(code_point) << 24;
        count += part_count == 0;
        while (part_count > 0)
            pending[depth++] = parts[--part_count];
    }
    return count;
}

/* Appends a run of marks in order of class. There are few classes, so one pass for each that occurs
 * is linear and stable. */
static void normalize_sort_marks(uint32_t *target, const uint32_t *marks, uint32_t count) {
    for (uint32_t wanted = 0, next; wanted <= 0xff; wanted = next) {
        next = 0x100;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t found = NORMALIZE_CLASS(marks[i]);
            if (found == wanted)
                *target++ = marks[i];
            else if (found > wanted && found < next)
                next = found;
        }
    }
}

/* Puts marks in canonical order. Returns 0, or -1 after a throw. */
static int normalize_reorder(JSContext *ctx, const JSValue *cell, uint32_t count) {
    for (uint32_t start = 0, end; start < count; start = end + 1) {
        const uint32_t *words = KN_CELL(KnBytes, *cell)->words;
        bool ordered = true;
        for (end = start; end < count && NORMALIZE_CLASS(words[end]); end++) {
            if (end > start && NORMALIZE_CLASS(words[end]) < NORMALIZE_CLASS(words[end - 1]))
                ordered = false;
        }
        if (ordered)
            continue;
        JSValue copy = kn_new_bytes(ctx, (end - start) * 4);
        if (JS_IsException(copy))
            return -1;
        uint32_t *marks = KN_CELL(KnBytes, *cell)->words + start;
        memcpy(kn_bytes(ctx, copy), marks, (end - start) * 4);
        normalize_sort_marks(marks, KN_CELL(KnBytes, copy)->words, end - start);
    }
    return 0;
}

/* Composes in place, and returns the new count. */
static uint32_t normalize_compose(uint32_t *words, uint32_t count) {
    uint32_t *starter = NULL, *kept = words;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = words[i];
        if (starter && (starter == kept - 1 || NORMALIZE_CLASS(kept[-1]) < NORMALIZE_CLASS(word))) {
            uint32_t composite = normalize_join(*starter, NORMALIZE_CODE_POINT(word));
            if (composite) {
                *starter = composite;
                continue;
            }
        }
        if (NORMALIZE_CLASS(word) == 0)
            starter = kept;
        *kept++ = word;
    }
    return (uint32_t)(kept - words);
}

static KN_COLD JSValue normalize_by_tables(JSContext *ctx, JSValue string, uint32_t form) {
    JSValue cell = JS_UNDEFINED;
    KN_KEEP(&string, &cell);
    KnText text = kn_text(ctx, string);
    uint32_t count = normalize_decompose(&text, form & KN_FORM_COMPATIBLE, NULL);
    kn_charge(ctx, count * 4);
    if (count > KN_MAX_COUNT)
        return kn_throw_too_long(ctx);
    cell = kn_new_bytes(ctx, count * 4);
    if (JS_IsException(cell))
        return cell;
    text = kn_text(ctx, string);
    normalize_decompose(&text, form & KN_FORM_COMPATIBLE, KN_CELL(KnBytes, cell)->words);
    if (normalize_reorder(ctx, &cell, count))
        return JS_EXCEPTION;
    if (form & KN_FORM_COMPOSED)
        count = normalize_compose(KN_CELL(KnBytes, cell)->words, count);
    KN_BUILDER(builder);
    for (uint32_t i = 0; i < count; i++)
        kn_append_code_point(ctx, &builder, NORMALIZE_CODE_POINT(KN_CELL(KnBytes, cell)->words[i]));
    return kn_builder_finish(ctx, &builder);
}

#endif

JSValue kn_normalize(JSContext *ctx, JSValue string, uint32_t form) {
    uint32_t first_affected = form & KN_FORM_COMPATIBLE ? 0xa0
                              : form & KN_FORM_COMPOSED ? 0x300
                                                        : 0xc0;
    KnText text = kn_text(ctx, string);
    kn_charge_units(ctx, text.length);
    for (uint32_t i = 0; i < text.length; i++) {
        if (kn_text_at(text, i) >= first_affected)
            return normalize_by_tables(ctx, string, form);
    }
    return string;
}

KN_COLD KN_NATIVE(js_string_normalize) {
    if (kn_this_string(ctx, this_val))
        return JS_EXCEPTION;
    if (argv[0] == JS_UNDEFINED)
        return kn_normalize(ctx, *this_val, KN_FORM_COMPOSED);
    if (kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    /* In the order of the KN_FORM bits. */
    const JSValue names[] = {KN_ATOM(NFD), KN_ATOM(NFC), KN_ATOM(NFKD), KN_ATOM(NFKC)};
    for (uint32_t form = 0; form < 4; form++) {
        if (kn_strings_equal(ctx, argv[0], names[form]))
            return kn_normalize(ctx, *this_val, form);
    }
    return kn_throw_about(ctx, JS_CLASS_RANGE_ERROR,
                          "the normalization form must be NFC, NFD, NFKC or NFKD, not %", argv[0]);
}
