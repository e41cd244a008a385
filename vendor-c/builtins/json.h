/* JSON's parser and its writer of plain data keep their open containers on the JavaScript stack,
 * which does not move and which the collector reads. When the budget is spent they save that part
 * of the stack in an array, and the library calls them again with it. */
#ifndef KN_JSON_H
#define KN_JSON_H

#include "../engine/frame.h"
#include "number.h"

/* How deeply JSON.stringify nests. It bounds the search for cycles. */
enum {
    KN_JSON_MAX_DEPTH = 4096
};

/* The least number of characters between two looks at the budget. Callers add the depth of the
 * stack, so that saving it never costs more than the work done since. */
#define KN_JSON_STRIDE 512

/* The two-character escapes: each letter, then what it stands for. */
#define KN_JSON_ESCAPES "\"\"\\\\n\nr\rt\tb\bf\f//"

KN_INLINE JSValue *kn_json_top(const JSContext *ctx) {
    return kn_frame(ctx, ctx->frame - KN_FRAME_HEADER_BYTES - ctx->pushed);
}

/* Makes room for `count` pushes, until the next allocation. May collect. Returns false after
 * throwing. */
KN_INLINE bool kn_json_reserve(JSContext *ctx, uint32_t count) {
    return kn_ensure_stack(ctx, ctx->frame, KN_FRAME_HEADER_BYTES + ctx->pushed + count * 4);
}

KN_INLINE void kn_json_push(JSContext *ctx, JSValue value) {
    ctx->pushed += 4;
    *kn_json_top(ctx) = value;
}

KN_INLINE void kn_json_drop(JSContext *ctx, uint32_t count) {
    ctx->pushed -= count * 4;
}

/* An array of all that was pushed since ctx->pushed was `base`. */
KN_INLINE JSValue kn_json_save(JSContext *ctx, uint32_t base) {
    return kn_new_array_from(ctx, kn_json_top(ctx), (ctx->pushed - base) / 4);
}

/* Pushes it all again, and empties the array. `saved` is a root. Returns false after throwing. */
bool kn_json_restore(JSContext *ctx, const JSValue *saved);

#endif
