/* Allocation and collection. A function that returns a JSValue fails with JS_EXCEPTION. */
#ifndef KN_HEAP_H
#define KN_HEAP_H

#include "value.h"

/* Collects, then makes room for `bytes`. Returns false if there is none, and throws nothing. */
bool kn_make_room(JSContext *ctx, uint32_t bytes);
JSValue kn_allocate_slow(JSContext *ctx, uint32_t bytes);

/* True if `bytes` can be allocated with no collection, so with nothing moving. */
KN_INLINE bool kn_has_room(const JSContext *ctx, uint32_t bytes) {
    return bytes <= ctx->heap_limit - ctx->heap_top;
}

/* Allocates after kn_has_room or kn_make_room. */
KN_INLINE JSValue kn_take(JSContext *ctx, uint32_t bytes) {
    KnAddress cell = ctx->heap_top;
    ctx->heap_top = cell + bytes;
    return cell + 1;
}

/* `bytes` is a multiple of 4. The cell must be filled in before the next allocation. */
KN_INLINE JSValue kn_allocate(JSContext *ctx, uint32_t bytes) {
    return KN_LIKELY(kn_has_room(ctx, bytes)) ? kn_take(ctx, bytes) : kn_allocate_slow(ctx, bytes);
}

/* Makes sure that kn_take(bytes) may follow, and keeps the listed variables only if it has to
 * collect. Evaluates to false after throwing. */
#define KN_RESERVE(bytes, ...)                                                                     \
    (KN_LIKELY(kn_has_room(ctx, bytes)) || __extension__({                                         \
         KN_KEEP(__VA_ARGS__);                                                                     \
         kn_reserve_slow(ctx, bytes);                                                              \
     }))
bool kn_reserve_slow(JSContext *ctx, uint32_t bytes);

/* For a cell of `bytes` that will be filled from the `size` bytes at `source`. If those lie in the
 * heap, it makes room now, and returns where they have moved to, or NULL after throwing. */
const void *kn_reserve_for_copy(JSContext *ctx, uint32_t bytes, const void *source, uint32_t size);

/* Copies upwards. Most runs are too short to be worth the call to memcpy that a compiler would put
 * in place of a plain loop. */
KN_INLINE void kn_copy_values(JSValue *target, const JSValue *source, uint32_t count) {
    for (const JSValue *end = source + count; source != end;) {
        *target++ = *source++;
        __asm__("" : "+r"(target));
    }
}

/* `count` values, each KN_HOLE. */
JSValue kn_new_values(JSContext *ctx, uint32_t count);
/* A copy of a KN_VALUES cell with another count. New items are KN_HOLE. */
JSValue kn_resize_values(JSContext *ctx, JSValue values, uint32_t count);
/* At least `size` bytes, not cleared. */
JSValue kn_new_bytes(JSContext *ctx, uint32_t size);

/* In bytes. Just after a collection, the heap's cells follow each other without gaps. */
uint32_t kn_cell_size(const JSContext *ctx, JSValue cell);

/* A memo that the next collection forgets. `first` is a reference to a cell that is no shape.
 * kn_recall returns KN_HOLE on a miss. */
JSValue kn_recall(JSContext *ctx, JSValue first, JSValue second);
void kn_remember(JSContext *ctx, JSValue first, JSValue second, JSValue value);

#endif
