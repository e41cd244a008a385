/* RegExp objects, and the operations that run in C while the standard's protocol cannot be seen. */
#ifndef KN_REGEXP_H
#define KN_REGEXP_H

#include "regexp_program.h"
#include "string_methods.h"

KN_INLINE const KnRegExpProgram *kn_regexp_program(const JSContext *ctx, JSValue regexp) {
    return KN_CELL(KnRegExpProgram, kn_fields(ctx, regexp)[KN_REGEXP_PROGRAM_FIELD]);
}

/* lastIndex cannot be deleted or become an accessor, so it stays the first property. */
KN_INLINE JSValue *kn_regexp_last_index(const JSContext *ctx, JSValue regexp) {
    regexp = kn_current(ctx, regexp);
    return kn_slot(ctx, regexp, kn_shape(ctx, regexp), 0);
}
KN_INLINE bool kn_regexp_last_index_is_writable(const JSContext *ctx, JSValue regexp) {
    return kn_shape_attributes(ctx, kn_shape(ctx, kn_current(ctx, regexp)))[0] & KN_WRITABLE;
}

/* Runs a method for any values, if no program could tell that from the standard's steps. Returns
 * KN_HOLE otherwise. `argument` is replace's replacement or split's limit. */
JSValue kn_regexp_try(JSContext *ctx, KnRegExpOperation operation, JSValue regexp, JSValue subject,
                      JSValue argument);

/* Runs an operation from an index, which may be beyond the end. It may end in a tail call to the
 * library, which finishes it. For KN_REGEXP_SPLIT, `argument` is a positive tagged integer. */
JSValue kn_regexp_run(JSContext *ctx, KnRegExpOperation operation, JSValue regexp, JSValue subject,
                      JSValue argument, uint32_t index);

/* A match that has been found. Its values are kept by its owner, and so are updated. */
typedef struct {
    JSValue regexp, subject;
    /* The KN_BYTES cell with the matcher's memory, or undefined while that is `local`. */
    JSValue memory;
    uint32_t *local;
} KnRegExpMatch;

/* Stale after any allocation. */
KN_INLINE uint32_t *kn_match_registers(const JSContext *ctx, const KnRegExpMatch *match) {
    return KN_LIKELY(match->memory == JS_UNDEFINED) ? match->local
                                                    : KN_CELL(KnBytes, match->memory)->words;
}

/* A group's text, or undefined. */
JSValue kn_match_group(JSContext *ctx, const KnRegExpMatch *match, uint32_t number);
/* What exec returns. */
JSValue kn_match_array(JSContext *ctx, const KnRegExpMatch *match);
/* What a replacer function receives, as an array. */
JSValue kn_match_arguments(JSContext *ctx, const KnRegExpMatch *match);

#endif
